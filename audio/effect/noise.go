package effect

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/rng"
)

const (
	snrFrame = 512
	// noiseDraws is how often each noise file is tried for a stretch that is not silent.
	noiseDraws = 32
)

func init() {
	register(definition{
		name: "noise",
		// The SNR is the energy of a clip's loudest frame over that of the noise under it, in decibels.
		params:   []param{{name: "snr", fallback: 10, min: -40, max: 60}},
		describe: describeNoise,
		start: func(v values, s *Segment) (func(*Block) error, error) {
			if len(s.Noise) == 0 {
				return nil, dataset.Unusable(dataset.Noise, nil, nil)
			}
			n := &noise{segment: s, snr: v["snr"], bad: map[Clip]bool{}}
			return n.add, nil
		},
	})
}

func describeNoise(v values, d *Description) {
	snr, level := v["snr"], "as loud as"
	if snr > 0 {
		level = fmt.Sprintf("%g dB quieter than", snr)
	} else if snr < 0 {
		level = fmt.Sprintf("%g dB louder than", -snr)
	}
	d.Phrases = append(d.Phrases, "with noise mixed in, "+level+" the voice")
	d.SNR = &snr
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

// A level is the energy of a stretch's loudest whole frame, or of all of a shorter one, and that of the whole.
type level struct {
	peak  int64
	total float64
}

func peakOf(samples []int16) (peak int64) {
	for frame := range slices.Chunk(samples, snrFrame) {
		if len(frame) == min(snrFrame, len(samples)) {
			peak = max(peak, pcm.Energy(frame))
		}
	}
	return peak
}

// centre takes the DC offset out of samples, and returns the level of samples[from:to].
// An offset that moves that level by under 0.1 dB stays, since stored runs depend on the samples.
func centre(samples []int16, from, to int) level {
	const negligible = 50 // times less energy than the loudest frame has
	part := samples[from:to]
	peak := peakOf(part)
	if offset := pcm.Offset(samples); negligible*int64(offset)*int64(offset)*int64(min(snrFrame, len(part))) > peak {
		pcm.Subtract(samples, offset)
		peak = peakOf(part)
	}
	total := pcm.LevelOf(part).Energy()
	if total == 0 {
		return level{}
	}
	return level{peak, total}
}

// mix adds noise to samples in place and returns the resulting SNR by RMS
// level. The levels are of the stretch that sets the gain, and neither may be silent.
//
// The gain is rounded to float32 and each product explicitly, so that every
// architecture produces the same samples.
func mix(samples, noise []int16, signal, under level, snr float64) float64 {
	ratio := float64(signal.peak) / float64(under.peak)
	gain := float32(math.Sqrt(ratio) * math.Pow(10, -snr/20))
	rmsSNR := 10*math.Log10(signal.total/under.total) - 20*math.Log10(float64(gain))

	noise = noise[:len(samples)]
	peak := float32(math.MaxInt16)
	for i, s := range samples {
		if v := float32(s) + float32(gain*float32(noise[i])); v > peak {
			peak = v
		} else if -v > peak {
			peak = -v
		}
	}
	scale := math.MaxInt16 / peak
	for i, s := range samples {
		samples[i] = pcm.Quantize(scale * (float32(s) + float32(gain*float32(noise[i]))))
	}
	return rmsSNR
}
