package corpus

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// ErrDamaged is wrapped by the error for a dataset of which too much cannot be used.
var ErrDamaged = errors.New("too much of a dataset is unusable")

// A Damage counts the files of each dataset that cannot be used. Datasets of one
// name and role count together, as the files of a shell's pattern do.
type Damage struct {
	plan    *Plan
	limit   float64
	tallies map[group]*tally
}

type group struct {
	role dataset.Role
	name string
}

type tally struct {
	name  string
	total int
	// listed are what listing skipped, where all the bad rows of a table have its name.
	listed []dataset.Skipped
	// decoded gives the reason for each clip that failed to decode, however often.
	decoded map[string]string
}

// Damage starts a count that allows a share of each dataset to be unusable. It
// opens every keyword and near miss, and enough of the other clips to stop a
// hopeless run at once. What only decoding shows is for [Damage.Add].
func (p *Plan) Damage(limit float64) (*Damage, error) {
	d := &Damage{plan: p, limit: limit, tallies: map[group]*tally{}}
	if limit >= 1 {
		return d, nil
	}
	for role, sets := range p.opts.Roles {
		if role == dataset.Rooms {
			continue // the plan has read them all
		}
		for _, set := range *sets {
			t := d.tally(role, set)
			t.total += len(set.Clips) + len(set.Skipped)
			t.listed = append(t.listed, set.Skipped...)
		}
		for _, set := range *sets {
			if err := d.probe(role, set); err != nil {
				return nil, err
			}
		}
	}
	return d, nil
}

func (d *Damage) tally(role dataset.Role, set *dataset.Dataset) *tally {
	g := group{role, set.Name}
	if d.tallies[g] == nil {
		d.tallies[g] = &tally{name: set.Name, decoded: map[string]string{}}
	}
	return d.tallies[g]
}

func (d *Damage) probe(role dataset.Role, set *dataset.Dataset) error {
	t := d.tally(role, set)
	var failed float64
	try := func(c dataset.Clip) error {
		err := tryClip(set, c, role.HasTakes())
		if err != nil {
			t.decoded[set.File(c)], failed = err.Error(), failed+1
		}
		return fault.Stop(set.File(c), err)
	}
	const sample = 200
	if !role.HasTakes() && len(set.Clips) > sample {
		for i := range int64(sample) {
			if err := try(set.Clips[i*int64(len(set.Clips))/sample]); err != nil {
				return err
			}
		}
		if failed/sample <= d.limit {
			return d.check(t)
		}
	}
	// A small dataset is tried to its end, so that the error gives the whole count.
	for i := 0; i < len(set.Clips) && (len(set.Clips) <= 10*sample || d.check(t) == nil); i++ {
		if err := try(set.Clips[i]); err != nil {
			return err
		}
	}
	return d.check(t)
}

// tryClip decodes an utterance whole, and of any other clip the header.
func tryClip(set *dataset.Dataset, c dataset.Clip, utterance bool) error {
	if utterance {
		_, err := set.Load(c, MaxKeyword)
		return err
	}
	dec, err := set.Open(c)
	if err == nil {
		_ = dec.Close()
	}
	return err
}

// Add counts what rendering a segment had to skip, of its own clips, the noise and the talkers.
func (d *Damage) Add(index int, skipped []dataset.Skipped) error {
	if d.limit >= 1 {
		return nil
	}
	sources := append([]segment{d.plan.segments[index]}, d.plan.mixedIn()...)
	for _, s := range skipped {
		for _, source := range sources {
			at := slices.IndexFunc(source.pieces, func(p piece) bool { return p.file() == s.File })
			if at < 0 {
				continue
			}
			t := d.tally(source.role, source.pieces[at].set)
			t.decoded[s.File] = s.Reason
			if err := d.check(t); err != nil {
				return err
			}
			break
		}
	}
	return nil
}

// mixedIn is the audio that effects add to any segment.
func (p *Plan) mixedIn() []segment {
	return []segment{{role: dataset.Noise, pieces: p.noise}, {role: dataset.Talkers, pieces: p.talkers}}
}

func (d *Damage) check(t *tally) error {
	bad := len(t.listed) + len(t.decoded)
	if float64(bad) <= d.limit*float64(t.total)+1e-9 {
		return nil
	}
	const shown = 3
	first := slices.Clone(t.listed[:min(shown, len(t.listed))])
	for _, file := range slices.Sorted(maps.Keys(t.decoded))[:min(shown-len(first), len(t.decoded))] {
		first = append(first, dataset.Skipped{File: file, Reason: t.decoded[file]})
	}
	var examples string
	for _, s := range first {
		examples += fmt.Sprintf("\n  %s: %s", plain.Text(s.File), plain.Text(s.Reason))
	}
	return fmt.Errorf("%w: at least %d of the %d files in %s, where the limit is %g%%:%s", ErrDamaged, bad, t.total, plain.Text(t.name), 100*d.limit, examples)
}
