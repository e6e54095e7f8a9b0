package corpus

import (
	"context"
	"iter"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

// clips yields every piece that the plan uses, with its role.
func (p *Plan) clips(yield func(dataset.Role, piece) bool) {
	for _, s := range append(p.mixedIn(), p.segments...) {
		for _, c := range s.pieces {
			if !yield(s.role, c) {
				return
			}
		}
	}
}

// Files yields the name that labels give each clip of the plan, some more than once.
func (p *Plan) Files() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, c := range p.clips {
			if !yield(c.file()) {
				return
			}
		}
	}
}

// Mended tries again the files that an earlier run skipped, and returns one that can now be used, or "".
func (p *Plan) Mended(ctx context.Context, skipped map[string]bool) (string, error) {
	usable := map[string]bool{}
	for _, s := range p.Sifted() {
		if skipped[s.File] {
			usable[s.File] = false
		}
	}
	var block []int16
	for role, c := range p.clips {
		name := c.file()
		if !skipped[name] {
			// A listing skips a labelled recording whole.
			name = c.recordingName()
		}
		if was, tried := usable[name]; !skipped[name] || tried && !was {
			continue
		}
		var err error
		if role.HasTakes() {
			_, err = c.set.Load(*c.clip, MaxKeyword)
		} else {
			err = c.blocks(&block, func([]int16) error { return ctx.Err() })
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		if fault.Is(err) {
			return "", fault.Stop(name, err)
		}
		usable[name] = err == nil
	}
	for name, ok := range usable {
		if ok {
			return name, nil
		}
	}
	return "", nil
}
