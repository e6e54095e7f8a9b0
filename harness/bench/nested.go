package bench

import (
	"context"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// Near the advised setting, most segments of background have no false alarm. For an engine
// with Info.Nested, one silent pass over a segment then answers for every less sensitive setting.

// beyond reports whether setting a is more sensitive than b.
func (c *chain) beyond(a, b float64) bool {
	sweep := c.Info.Sweep
	return a != b && (a > b) == (sweep[len(sweep)-1] > sweep[0])
}

// imply stores the passes that can only be silent, and returns the others.
func (r *run) imply(tasks []task) (left []task, err error) {
	var records []*store.Record
	for _, t := range tasks {
		covers := func(silent float64) bool { return t.chain.beyond(silent, t.Setting) }
		if t.chain.nested && slices.ContainsFunc(r.store.SilentAt(t.Place, t.Engine), covers) {
			records = append(records, &store.Record{Pass: t.Pass, Implied: true})
		} else {
			left = append(left, t)
		}
	}
	if records == nil {
		return left, nil
	}
	return left, r.store.Append(records...)
}

// scout returns a pass to run before a task's, if there is one: the sweep's next more sensitive setting, which has been
// stopped but seldom fires. Its silence serves the task, and also the settings that refining will add between the two.
func (c *chain) scout(t task, others []task) *task {
	next := slices.IndexFunc(c.settings, func(setting float64) bool { return c.beyond(setting, t.Setting) })
	if !c.nested || !c.refined || next < 0 || c.run.plan.Role(t.Segment) != dataset.Background {
		return nil
	}
	t.Setting = c.settings[next]
	_, stored := c.find(t.Pass)
	planned := slices.ContainsFunc(others, func(other task) bool { return other.Pass == t.Pass })
	count := c.alarms[backgroundKey{t.Condition, t.Setting}]
	if stored || planned || count == nil || 3*count.tally.FalseAlarms >= len(count.totals) {
		return nil
	}
	return &t
}

// performAfter is perform, unless a scout's silence spares it.
func (r *run) performAfter(ctx context.Context, scout *task, t task) error {
	if scout != nil {
		if err := r.perform(ctx, *scout); err != nil {
			return err
		}
		if left, err := r.imply([]task{t}); left == nil || err != nil {
			return err
		}
	}
	return r.perform(ctx, t)
}
