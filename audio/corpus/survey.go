package corpus

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// surveyBlock is a quarter of a second, which tells nearly all clips apart.
const surveyBlock = audio.SampleRate / 4

// An identity is the same for clips that decode to the same samples, whatever their
// names and formats. It is short because millions must fit a Pi's memory.
type identity [12]byte

// A finding is what the survey learnt of a clip.
type finding struct {
	identity identity
	// soundless is true of a clip that is digital silence throughout.
	soundless bool
	// repeated is true if another clip has the same identity.
	repeated bool
}

// survey identifies clips. It decodes the opening of each, and the whole of only
// those that open alike, so that it costs a small part of decoding them all.
func survey(ctx context.Context, clips []piece) ([]finding, error) {
	findings := make([]finding, len(clips))
	for _, whole := range []bool{false, true} {
		err := inParallel(ctx, len(clips), func(i int) (err error) {
			if !whole || findings[i].repeated && !findings[i].soundless {
				findings[i], err = clips[i].identify(ctx, whole)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		markRepeats(findings)
	}
	return findings, nil
}

// inParallel calls do with each number below n, on all cores, and returns the first error.
func inParallel(ctx context.Context, n int, do func(i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() error {
			for i := first; i < n && groupCtx.Err() == nil; i += workers {
				if err := do(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

func markRepeats(findings []finding) {
	order := make([]int32, len(findings))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return slices.Compare(findings[a].identity[:], findings[b].identity[:]) })
	for k := 1; k < len(order); k++ {
		if a, b := &findings[order[k-1]], &findings[order[k]]; a.identity == b.identity {
			a.repeated, b.repeated = true, true
		}
	}
}

// identify fails only for a fault of the machine. A clip that cannot be read, which
// rendering reports, or that has no sound, is known by its place on disk.
func (p piece) identify(ctx context.Context, whole bool) (finding, error) {
	id, sound, err := p.digest(ctx, whole)
	if fault.Is(err) {
		return finding{}, fault.Stop(p.file(), err)
	}
	if err == nil && sound {
		return finding{identity: id}, nil
	}
	from, length := p.clip.Part()
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d %d", p.place(), from, length))
	return finding{identity: identity(sum[:]), soundless: err == nil}, nil
}

// place is where the clip's file is, with links followed.
func (p piece) place() string {
	if p.set.Root == "" {
		return fmt.Sprintf("%p/%s", p.set, p.clip.Path)
	}
	name := filepath.Join(p.set.Root, p.clip.Path)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// digest hashes the clip whole, or up to the end of its first block with sound.
func (p piece) digest(ctx context.Context, whole bool) (id identity, sound bool, err error) {
	dec, err := p.set.Open(*p.clip)
	if err != nil {
		return id, false, err
	}
	defer dec.Close()
	hash := sha256.New()
	var silence pcm.SilenceFinder
	var block []int16
	for samples := 0; whole || !silence.Loud(); samples += len(block) {
		if err := ctx.Err(); err != nil {
			return id, false, err
		}
		if block, err = audio.Append(block[:0], dec, surveyBlock); err != nil {
			return id, false, err
		}
		if len(block) == 0 && samples == 0 {
			return id, false, dataset.ErrNoAudio
		}
		if len(block) == 0 {
			break
		}
		hash.Write(pcm.Bytes(block))
		silence.Add(block)
	}
	_, soundless := silence.Finish()
	return identity(hash.Sum(nil)), !soundless, nil
}
