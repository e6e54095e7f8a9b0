package score

import (
	"slices"
	"sort"

	"github.com/piwwbench/piwwbench/internal/rng"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

const (
	redraws = 2000
	// sureLead is the share of the redraws that a leader must win. It is more than 97.5% because a redraw
	// cannot give a false alarm to a setting that had none, and so understates how settings move.
	sureLead = 0.995
	// mostGroups keeps the work from growing with the recordings. Further speakers are pooled with the first ones.
	mostGroups = 500
)

// A bootstrap repeats a benchmark on corpora that are drawn from its own: speakers for the keywords,
// and sources for the background. Every engine gets the same draws.
type bootstrap struct {
	// clips is each group's number, and weights says for each redraw how often each group is in it.
	clips   []float64
	weights [][]uint8
	// salts seed each redraw's background.
	salts   []uint64
	engines map[string]redrawn
}

// redrawn is how one engine fared.
type redrawn struct {
	// misses are those at the advised setting, by group. totals has the misses of each redraw, at the setting chosen in it.
	misses, totals []float64
}

func newBootstrap(seed uint64, s speakers) *bootstrap {
	b := &bootstrap{clips: pooled(s.clips), engines: map[string]redrawn{}}
	random := rng.New(seed, "bootstrap")
	for range redraws {
		weights := make([]uint8, len(b.clips))
		for range weights {
			weights[random.Below(int64(len(weights)))]++
		}
		b.weights = append(b.weights, weights)
		b.salts = append(b.salts, uint64(random.Below(1<<62)))
	}
	return b
}

func pooled(bySpeaker []float64) []float64 {
	groups := make([]float64, min(len(bySpeaker), mostGroups))
	for i, v := range bySpeaker {
		groups[i%mostGroups] += v
	}
	return groups
}

// A contender is a setting that some redraw might choose.
type contender struct {
	misses []float64
	// alarms and allowed are by condition. allowed is the most false alarms that assure the target, or -1.
	alarms  [][]sourceAlarms
	allowed []int
}

type sourceAlarms struct {
	source
	count int
}

// newContender reports false for a setting that is too far over the target for any redraw.
func newContender(t trial, target float64) (c contender, ok bool) {
	for _, cell := range t.cells {
		a := cell.alarms()
		if cell.StoppedAt > 0 || float64(a.Count) > 2*target*a.Hours+10*max(1, a.Dispersion) {
			return c, false
		}
		c.allowed = append(c.allowed, sort.Search(int(target*a.Hours)+1, func(k int) bool { a.Count = k; return a.Upper() > target })-1)
		var alarms []sourceAlarms
		for from, count := range cell.sources {
			alarms = append(alarms, sourceAlarms{from, count})
		}
		c.alarms = append(c.alarms, alarms)
	}
	c.misses = pooled(t.missesBySpeaker())
	return c, true
}

// add redraws one engine.
func (b *bootstrap) add(engine string, s sweep, target float64) {
	var contenders []contender
	for _, t := range s {
		if c, ok := newContender(t, target); ok {
			contenders = append(contenders, c)
		}
	}
	advised, _ := s.choose(target)
	result := redrawn{misses: pooled(s[advised].missesBySpeaker())}
	for i, weights := range b.weights {
		misses := result.misses
		if len(contenders) > 0 {
			misses = chooseAgain(contenders, b.salts[i]).misses
		}
		var total float64
		for group, weight := range weights {
			total += float64(weight) * misses[group]
		}
		result.totals = append(result.totals, total)
	}
	b.engines[engine] = result
}

// chooseAgain is [sweep.choose] on a redrawn background.
func chooseAgain(contenders []contender, salt uint64) (nearest contender) {
	fewest := -1
	for _, c := range slices.Backward(contenders) {
		worst, assured := 0, true
		for n, alarms := range c.alarms {
			var count int
			for _, a := range alarms {
				count += a.count * a.timesDrawn(salt)
			}
			worst = max(worst, count)
			assured = assured && count <= c.allowed[n]
		}
		if assured || worst == 0 {
			return c
		}
		if fewest < 0 || worst < fewest {
			fewest = worst
			nearest = c
		}
	}
	return nearest
}

// poissonSteps is the distribution function of a Poisson count with a mean of 1.
var poissonSteps = [...]float64{0.367879, 0.735759, 0.919699, 0.981012, 0.996340, 0.999406, 0.999917}

// timesDrawn is how often a source is in a redraw. It is a hash (SplitMix64's), so no list of the sources is needed.
func (s source) timesDrawn(salt uint64) (times int) {
	x := uint64(s) + salt
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	uniform := float64(int64((x^x>>31)>>11)) / (1 << 53)
	for times < len(poissonSteps) && uniform > poissonSteps[times] {
		times++
	}
	return times
}

// contrasts sets the first engine against each other, and each against the next.
func (b *bootstrap) contrasts(ranked []metrics.Advice) (contrasts []metrics.Contrast) {
	for i := 1; i < len(ranked) && !ranked[i].OverTarget; i++ {
		contrasts = append(contrasts, b.contrast(ranked[0].Engine, ranked[i].Engine))
		if i > 1 {
			contrasts = append(contrasts, b.contrast(ranked[i-1].Engine, ranked[i].Engine))
		}
	}
	return contrasts
}

func (b *bootstrap) contrast(better, worse string) metrics.Contrast {
	x, y := b.engines[better], b.engines[worse]
	var wins int
	for i := range x.totals {
		// Sums of fractions that are equal may differ in their last bits.
		if x.totals[i] < y.totals[i]-1e-6 {
			wins++
		}
	}
	differences := make([]float64, len(b.clips))
	for i := range differences {
		differences[i] = y.misses[i] - x.misses[i]
	}
	c := metrics.Contrast{Better: better, Worse: worse, Leads: float64(wins) / redraws, P: stats.Paired(differences, b.clips)}
	c.Separated = c.Leads >= sureLead && c.P < stats.Level
	return c
}
