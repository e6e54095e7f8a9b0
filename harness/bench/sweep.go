package bench

import (
	"errors"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/harness/bench/internal/search"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A Sweep says how much of the background each setting is run on.
type Sweep string

const (
	// SweepFull runs every setting on all of it.
	SweepFull Sweep = "full"
	// SweepTargeted gives the same miss rate at every target for less work. A setting stops once it
	// has too many false alarms for the highest target, and does not start if it cannot beat another.
	SweepTargeted Sweep = "targeted"
)

// halvings makes a sweep four times as fine at each target.
const halvings = 2

func (o *Options) canTarget() bool {
	return o.Shard.Count == 0 && o.Room == nil && len(o.Listeners) == 0
}

func (o *Options) checkSweep() error {
	switch o.Sweep {
	case "", SweepFull:
		o.Sweep = SweepFull
	case SweepTargeted:
		if !o.canTarget() {
			return errors.New("a targeted sweep cannot be sharded, acoustic or through listeners: those need every setting on all their audio")
		}
	default:
		return fmt.Errorf("there is no sweep %q: choose %s or %s", o.Sweep, SweepFull, SweepTargeted)
	}
	return nil
}

// A chain is an entrant in one condition, and how far its search has come.
type chain struct {
	*entrant
	run *run
	// outside is the condition whose background and near misses it shares.
	condition, outside effect.Condition
	// targeted and refined are false for an entrant whose passes are known from the start.
	targeted, refined bool
	state             search.State
	misses            map[float64]int
	alarms            map[float64]*alarmCount
	// err is the first failure to read the journal.
	err error
}

// An alarmCount is a setting's false alarms in the background segments before next.
type alarmCount struct {
	next, count int
	samples     int64
}

func (r *run) newChain(e *entrant, condition effect.Condition) *chain {
	o, single := r.opts, e.scores || e.listener != ""
	return &chain{
		entrant: e, run: r, condition: condition, outside: condition.OutsideKeywords(), misses: map[float64]int{}, alarms: map[float64]*alarmCount{},
		targeted: !single && o.Sweep == SweepTargeted,
		// A shard cannot know where the targets lie, and a room would have to play everything again.
		refined: !single && o.Refine && len(e.Spec.Settings) == 0 && o.MaxSettings == 0 && o.Shard.Count == 0 && o.Room == nil,
	}
}

// placeOf is [store.PlaceOf] without the parsing, since it is asked for every chain at every place.
func (c *chain) placeOf(segment int) store.Place {
	if segment < c.run.background.first {
		return store.Place{Condition: c.condition.String(), Segment: segment}
	}
	return store.Place{Condition: c.outside.String(), Segment: segment}
}

// advance takes the search as far as the journal allows.
func (c *chain) advance() error {
	if !c.targeted && !c.refined {
		c.state = search.State{Settings: c.passes, Done: true}
		return nil
	}
	s := search.Search{Settings: c.settings, Targets: c.run.opts.Targets}
	if c.refined {
		s.Halvings = halvings
	}
	c.state = s.Run(c)
	return c.err
}

// wants reports whether a segment is to be heard at one of the state's settings.
func (c *chain) wants(segment int, setting float64) bool {
	if !c.targeted || c.run.plan.Role(segment) != dataset.Background {
		return true
	}
	if !slices.Contains(c.state.Started, setting) {
		return false
	}
	a := c.count(setting)
	return segment < a.next || !c.beyond(a)
}

// tally adds a stored pass to t, and reports whether there is one.
func (c *chain) tally(segment int, setting float64, t *score.Tally) bool {
	at := c.placeOf(segment)
	_, labelled := c.run.store.Find(store.Pass{Place: at}, false)
	if _, stored := c.run.store.Find(at.By(c.id, setting), false); !stored || !labelled || c.err != nil {
		return false
	}
	c.err = c.run.table(segment).Scan(at.Condition, []score.Detector{{ID: c.id, Setting: setting}}, func(_ int, p *score.Page) { t.Count(p) })
	return c.err == nil
}

// Misses implements search.Evidence.
func (c *chain) Misses(setting float64) (int, bool) {
	if misses, known := c.misses[setting]; known {
		return misses, true
	}
	var t score.Tally
	for segment := range c.run.background.first {
		if !c.tally(segment, setting, &t) {
			return 0, false
		}
	}
	c.misses[setting] = t.Misses
	return t.Misses, true
}

// count goes through the segments in order, so that passes that ran ahead of a stop change nothing.
func (c *chain) count(setting float64) *alarmCount {
	a := c.alarms[setting]
	if a == nil {
		a = &alarmCount{next: c.run.background.first}
		c.alarms[setting] = a
	}
	for ; a.next < c.run.background.end && !c.beyond(a); a.next++ {
		var t score.Tally
		if !c.tally(a.next, setting, &t) {
			break
		}
		a.count += t.FalseAlarms
		a.samples += t.BackgroundSamples
	}
	return a
}

// beyond reports whether a count is too high for every target, even if the rest of the background adds nothing.
func (c *chain) beyond(a *alarmCount) bool {
	return c.targeted && metrics.PerHour(a.count, c.run.background.samples) > slices.Max(c.run.opts.Targets)
}

// Rate implements search.Evidence.
func (c *chain) Rate(setting float64) (float64, bool) {
	a := c.count(setting)
	return metrics.PerHour(a.count, a.samples), a.next == c.run.background.end || c.beyond(a)
}

// series says what is scored of a finished chain.
func (c *chain) series() score.Series {
	sweep := c.sweep()
	if c.targeted || c.refined {
		sweep.Settings = c.state.Settings
	}
	series := score.NewSeries(sweep, c.condition.String())
	for i, d := range series.Detectors {
		if c.targeted && !slices.Contains(c.state.Started, d.Setting) {
			series.Detectors[i].StoppedAt = c.run.background.first
		} else if c.targeted && c.count(d.Setting).next < c.run.background.end {
			series.Detectors[i].StoppedAt = c.count(d.Setting).next
		}
	}
	return series
}
