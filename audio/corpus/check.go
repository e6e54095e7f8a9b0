package corpus

import (
	"errors"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

var errSoundless = errors.New("it is digital silence, which adds no hours")

// Check decodes clips until it has found usable positives, background, talkers and
// noise, so that a hopeless run fails before any engine starts.
func (p *Plan) Check() error {
	if err := p.checkPositives(); err != nil {
		return err
	}
	if err := p.checkBackground(); err != nil {
		return err
	}
	if len(p.talkers) > 0 {
		if err := anySound(dataset.Talkers, p.opts.Talkers, p.talkers); err != nil {
			return err
		}
	}
	if len(p.noise) == 0 {
		return nil
	}
	apply, err := effect.Noisy(0).Start(&effect.Segment{Seed: p.opts.Seed, Noise: p.noiseClips()})
	if err != nil {
		return err
	}
	probe := make([]int16, warmUpLength)
	probe[0] = 1
	return apply(&effect.Block{Place: "check", Samples: probe, To: len(probe)})
}

func (p *Plan) checkPositives() error {
	if len(p.opts.Positives) == 0 {
		return nil
	}
	return anyUsable(dataset.Positives, p.opts.Positives, p.keywords, func(k piece) error {
		_, err := k.set.Load(*k.clip, MaxKeyword)
		return err
	})
}

func (p *Plan) checkBackground() error {
	return anySound(dataset.Background, p.opts.Background, p.background)
}

func anySound(role dataset.Role, sets []*dataset.Dataset, pieces []piece) error {
	var block []int16
	return anyUsable(role, sets, pieces, func(b piece) error {
		var silence pcm.SilenceFinder
		if err := b.blocks(&block, func(block []int16) error { silence.Add(block); return nil }); err != nil {
			return err
		}
		if _, soundless := silence.Finish(); soundless {
			return errSoundless
		}
		return nil
	})
}

func anyUsable(role dataset.Role, sets []*dataset.Dataset, pieces []piece, try func(piece) error) error {
	var skipped []dataset.Skipped
	for _, p := range pieces {
		err := try(p)
		if err == nil || fault.Is(err) {
			return fault.Stop(p.file(), err)
		}
		skipped = append(skipped, dataset.Skipped{File: p.file(), Reason: err.Error()})
	}
	return dataset.Unusable(role, sets, skipped)
}
