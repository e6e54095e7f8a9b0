package bench

import (
	"slices"
	"sort"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/harness/bench/internal/search"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/stats"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A chain is an entrant, and how far its search has come. It is the search's evidence.
type chain struct {
	*entrant
	run *run
	// targeted and refined are false for an entrant whose passes are known from the start.
	targeted, refined bool
	// nested is true in a targeted sweep of an engine that has Info.Nested.
	nested bool
	// measuresDefault is true if the engine's own setting is run on all the audio, whatever the search wants.
	measuresDefault bool
	state           search.State
	misses          map[search.Cell]int
	alarms          map[backgroundKey]*alarmCount
	// err is the first failure to read the journal.
	err error
}

// A backgroundKey is a setting on the background that some conditions may share.
type backgroundKey struct {
	condition string
	setting   float64
}

// An alarmCount is a setting's false alarms in the first background segments.
type alarmCount struct {
	// totals has the count so far after each segment.
	totals   []int
	tally    score.Tally
	clusters score.Clusters
}

func (r *run) newChain(e *entrant) *chain {
	o := r.opts
	searches := !e.scores && e.listener == ""
	// A shard cannot know where the targets lie, and a room would have to play everything again.
	mayAdd := searches && o.Refine && len(e.Spec.Settings) == 0 && o.Shard.Count == 0 && o.Room == nil
	return &chain{
		entrant:         e,
		run:             r,
		targeted:        searches && o.Sweep == SweepTargeted,
		nested:          searches && o.Sweep == SweepTargeted && e.Info.Nested,
		refined:         mayAdd && o.MaxSettings == 0,
		measuresDefault: mayAdd || searches && slices.Contains(e.settings, e.Info.DefaultSetting),
		misses:          map[search.Cell]int{},
		alarms:          map[backgroundKey]*alarmCount{},
	}
}

// advance takes the search as far as the journal allows.
func (c *chain) advance() error {
	if !c.targeted && !c.refined {
		c.state = search.State{Settings: c.passes, Kept: c.passes, Done: true}
		return nil
	}
	r := c.run
	s := search.Search{Settings: c.settings, Conditions: len(r.conditions), Targets: r.opts.Targets, NoKeywords: r.background.first == 0, Nested: c.nested}
	for _, target := range s.Targets {
		s.Allowed = append(s.Allowed, c.allowed(target))
	}
	if c.refined {
		s.Halvings = halvings
	}
	c.state = s.Run(c)
	return c.err
}

// allowed is the most false alarms in the whole background that are within a target. A full sweep stops for none.
func (c *chain) allowed(target float64) int {
	if !c.targeted {
		return search.NoLimit
	}
	samples := c.run.background.samples
	return sort.Search(int(target*audio.Seconds(samples)/3600)+2, func(count int) bool { return metrics.PerHour(count, samples) > target }) - 1
}

// wanted lists the settings that some place is to be heard at.
func (c *chain) wanted() []float64 {
	if c.measuresDefault && !slices.Contains(c.state.Settings, c.Info.DefaultSetting) {
		return append(slices.Clone(c.state.Settings), c.Info.DefaultSetting)
	}
	return c.state.Settings
}

// limit is the number of false alarms beyond which a cell stops, if it is started at all.
func (c *chain) limit(cell search.Cell) (limit int, started bool) {
	limit, started = c.state.Limits[cell]
	// A nested engine's default waits its turn, because the more sensitive settings may leave it nothing to do.
	if !c.targeted || c.isDefault(cell.Setting) && (!c.nested || started || c.state.Done) {
		return search.NoLimit, true
	}
	return limit, started
}

func (c *chain) isDefault(setting float64) bool {
	return c.measuresDefault && setting == c.Info.DefaultSetting
}

// keeps reports whether a setting hears the recordings.
func (c *chain) keeps(setting float64) bool {
	return c.isDefault(setting) || slices.Contains(c.state.Kept, setting)
}

// find looks for a pass in the journal. A full sweep takes nothing on trust.
func (c *chain) find(p store.Pass) (store.Line, bool) {
	l, stored := c.run.store.Find(p, c.scores)
	return l, stored && (c.nested || !l.Implied)
}

// wants reports whether a place is to be heard at one of the wanted settings.
func (c *chain) wants(at store.Place, setting float64) bool {
	if !c.targeted || c.run.plan.Role(at.Segment) != dataset.Background {
		return c.keeps(setting)
	}
	for condition, outside := range c.run.outside {
		cell := search.Cell{Condition: condition, Setting: setting}
		if limit, started := c.limit(cell); started && outside == at.Condition && at.Segment < c.end(cell, limit) {
			return true
		}
	}
	return false
}

// end is the segment before which a cell stops, as far as is known.
func (c *chain) end(cell search.Cell, limit int) int {
	totals := c.count(cell, limit).totals
	if over := sort.Search(len(totals), func(i int) bool { return totals[i] > limit }); over < len(totals) {
		return c.run.background.first + over + 1
	}
	return c.run.background.end
}

// scan visits a stored pass, and reports whether there is one.
func (c *chain) scan(at store.Place, setting float64, visit func(*score.Page)) bool {
	_, labelled := c.run.store.Find(store.Pass{Place: at}, false)
	if _, stored := c.find(at.By(c.id, setting)); !stored || !labelled || c.err != nil {
		return false
	}
	c.err = c.run.table(at.Segment).Scan(at.Condition, []score.Detector{{ID: c.id, Setting: setting}}, func(_ int, p *score.Page) { visit(p) })
	return c.err == nil
}

// Misses implements search.Evidence.
func (c *chain) Misses(cell search.Cell) (int, bool) {
	if misses, known := c.misses[cell]; known {
		return misses, true
	}
	var t score.Tally
	for segment := range c.run.background.first {
		if !c.scan(c.run.placeOf(c.run.conditions[cell.Condition], segment), cell.Setting, t.Count) {
			return 0, false
		}
	}
	c.misses[cell] = t.Misses
	return t.Misses, true
}

// count goes through the segments in order, so that passes that ran ahead of a stop change nothing.
func (c *chain) count(cell search.Cell, limit int) *alarmCount {
	key := backgroundKey{c.run.outside[cell.Condition], cell.Setting}
	a := c.alarms[key]
	if a == nil {
		a = &alarmCount{}
		c.alarms[key] = a
	}
	for segment := c.run.background.first + len(a.totals); segment < c.run.background.end && a.tally.FalseAlarms <= limit; segment++ {
		stored := c.scan(store.Place{Condition: key.condition, Segment: segment}, key.setting, func(p *score.Page) {
			a.tally.Count(p)
			a.clusters.Count(p)
		})
		if !stored {
			break
		}
		a.totals = append(a.totals, a.tally.FalseAlarms)
	}
	return a
}

// Alarms implements search.Evidence.
func (c *chain) Alarms(cell search.Cell, limit int) (stats.Alarms, bool) {
	r := c.run
	a := c.count(cell, limit)
	alarms := stats.Alarms{Count: a.tally.FalseAlarms, Hours: audio.Seconds(a.tally.BackgroundSamples) / 3600}
	if len(a.totals) < r.background.end-r.background.first {
		return alarms, alarms.Count > limit
	}
	if r.background.spread == nil && c.err == nil {
		r.background.spread = new(score.Spread)
		*r.background.spread, c.err = score.SpreadOf(r.table(slices.Collect(r.segments())...), r.outside[cell.Condition])
	}
	if c.err != nil {
		return alarms, false
	}
	alarms.Dispersion = a.clusters.Dispersion(*r.background.spread)
	return alarms, true
}

// series says what is scored of a finished chain in each condition.
func (c *chain) series() (all []score.Series) {
	sweep := c.sweep()
	if c.targeted || c.refined {
		sweep.Settings = slices.DeleteFunc(slices.Clone(c.state.Settings), func(setting float64) bool { return !c.keeps(setting) })
	}
	for n, condition := range c.run.conditions {
		series := score.NewSeries(sweep, condition.String())
		for i := 0; c.targeted && i < len(series.Detectors); i++ {
			d := &series.Detectors[i]
			cell := search.Cell{Condition: n, Setting: d.Setting}
			if limit, started := c.limit(cell); !started {
				d.NotStarted = true
			} else if end := c.end(cell, limit); end < c.run.background.end {
				d.StoppedAt = end
			}
		}
		all = append(all, series)
	}
	return all
}
