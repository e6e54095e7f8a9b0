package effect

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/internal/rng"
)

// noiseDraws is how often each noise file is tried for a stretch that is not silent.
const noiseDraws = 32

func init() {
	register(definition{
		name:     "noise",
		params:   []param{snrParam},
		uses:     Inputs{Noise: true},
		describe: func(v values) string { return "with noise mixed in, " + againstVoice(v["snr"]) },
		start: func(v values, s *Segment) func(*Block) error {
			n := &noise{segment: s, snr: v["snr"], bad: map[Clip]bool{}}
			return n.add
		},
	})
}

// noise mixes seeded stretches of the noise datasets into one segment.
type noise struct {
	segment *Segment
	snr     float64
	stretch []int16
	bad     map[Clip]bool
}

// add mixes noise into the whole block, at the level that gives its clip the SNR.
func (n *noise) add(b *Block) error {
	signal := centre(b.Samples[b.From:b.To], 0, b.To-b.From)
	if signal.peak == 0 {
		return nil
	}
	// The SNR is not part of the seed: conditions differ in level alone.
	random := rng.New(n.segment.Seed, fmt.Sprint("noise ", n.segment.Index, " ", b.Place))
	clips := n.segment.Noise
	for draw := 0; draw < noiseDraws*len(clips) && len(n.bad) < len(clips); draw++ {
		clip := clips[random.Below(int64(len(clips)))]
		if n.bad[clip] {
			continue
		}
		if err := n.read(clip, random, len(b.Samples)); err != nil {
			file := clip.Set.File(*clip.Clip)
			if fault.Is(err) {
				return fault.Stop(file, err)
			}
			n.bad[clip] = true
			n.segment.Skipped = append(n.segment.Skipped, dataset.Skipped{File: file, Reason: err.Error()})
			continue
		}
		if under := centre(n.stretch, b.From, b.To); under.peak > 0 {
			b.RMSSNR = mix(b.Samples, n.stretch, signal, under, n.snr)
			b.Mixed = true
			b.Scene = clip.scene()
			return nil
		}
	}
	if len(n.bad) < len(clips) {
		return fmt.Errorf("%w noise in %s: it is silent", dataset.ErrUnusable, clips[0].Set.Name)
	}
	var sets []*dataset.Dataset
	for _, clip := range clips {
		sets = append(sets, clip.Set)
	}
	return dataset.Unusable(dataset.Noise, slices.Compact(sets), n.segment.Skipped)
}

// scene names where noise was recorded: as its layout says, or else by its top folder, or its file.
func (c Clip) scene() string {
	if d := c.Details; d != nil && d.Columns["scene"] != "" {
		return d.Columns["scene"]
	}
	if folder, _, inFolder := strings.Cut(c.Path, "/"); inFolder && folder != ".." && folder != "" {
		return folder
	}
	return strings.TrimSuffix(path.Base(c.Path), path.Ext(c.Path))
}

// read fills the stretch from a random place in clip, and wraps around at its end.
func (n *noise) read(clip Clip, random rng.Stream, length int) error {
	dec, err := clip.Set.Open(*clip.Clip)
	if err != nil {
		return err
	}
	defer dec.Close()
	total, err := dec.Length()
	if err != nil {
		return err
	}
	n.stretch = slices.Grow(n.stretch[:0], length)
	for start := random.Below(total); len(n.stretch) < length; start = 0 {
		if err := dec.SeekSample(start); err != nil {
			return err
		}
		before := len(n.stretch)
		if n.stretch, err = audio.Append(n.stretch, dec, length-before); err != nil {
			return err
		}
		if len(n.stretch) == before {
			return dataset.ErrNoAudio
		}
	}
	if dec.Cut() {
		n.segment.Cut = append(n.segment.Cut, clip.Set.File(dataset.Clip{Path: clip.Path}))
	}
	return nil
}
