package corpus

import (
	"errors"
	"fmt"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// ErrUnusable is wrapped by errors that say a dataset has nothing to measure with.
var ErrUnusable = errors.New("no usable")

var errSoundless = errors.New("it is digital silence, which adds no hours")

func unusable(role string, sets []*dataset.Dataset, skipped []dataset.Skipped) error {
	if len(sets) == 0 {
		return fmt.Errorf("%w %s: no dataset was given", ErrUnusable, role)
	}
	names := make([]string, len(sets))
	for i, set := range sets {
		names[i] = set.Name
	}
	reason := "found no audio files"
	var most int
	for _, set := range sets {
		for _, left := range set.LeftOut {
			if left.Clips > most {
				most, reason = left.Clips, fmt.Sprintf("every clip was left out, %d of them for this reason: %s", left.Clips, left.Reason)
			}
		}
		if len(set.Skipped) > 0 && len(skipped) == 0 {
			skipped = set.Skipped
		}
	}
	if len(skipped) > 0 {
		reason = fmt.Sprintf("every clip was skipped, such as %s (%s)", skipped[0].File, skipped[0].Reason)
	}
	return fmt.Errorf("%w %s in %s: %s", ErrUnusable, role, strings.Join(names, ", "), reason)
}

// Check decodes clips until it has found usable positives, background and
// noise, so that a hopeless run fails before any engine starts.
func (p *Plan) Check() error {
	if err := p.checkPositives(); err != nil {
		return err
	}
	if err := p.checkBackground(); err != nil {
		return err
	}
	if len(p.noise) == 0 {
		return nil
	}
	probe := make([]int16, warmUpLength)
	probe[0] = 1
	_, err := (&noise{plan: p, cut: map[string]bool{}}).add("check", probe, 0, len(probe))
	return err
}

func (p *Plan) checkPositives() error {
	return anyUsable("positives", p.opts.Positives, p.keywords, func(k piece) error {
		_, err := k.set.Load(*k.clip, MaxKeyword)
		return err
	})
}

func (p *Plan) checkBackground() error {
	var block []int16
	return anyUsable("background", p.opts.Background, p.background, func(b piece) error {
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

func anyUsable(role string, sets []*dataset.Dataset, pieces []piece, try func(piece) error) error {
	var skipped []dataset.Skipped
	for _, p := range pieces {
		err := try(p)
		if err == nil || fault.Is(err) {
			return fault.Stop(p.file(), err)
		}
		skipped = append(skipped, dataset.Skipped{File: p.file(), Reason: err.Error()})
	}
	return unusable(role, sets, skipped)
}
