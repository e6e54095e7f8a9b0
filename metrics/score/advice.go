package score

import (
	"cmp"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
	"github.com/piwwbench/piwwbench/metrics/store"
)

const noFiringsWarning = "The run's firings are not at hand, so the advice takes all clips as independent, and its bounds may be too narrow."

// Advise gives results that have their curves the advice for each engine and target, and the contrasts between
// the engines. Without a journal it goes by the curves' counts alone.
func Advise(r *metrics.Results, j *store.Journal) error {
	if j == nil {
		r.Warn(noFiringsWarning)
		return advise(r, nil)
	}
	return advise(r, NewTable(r, j))
}

func advise(r *metrics.Results, outcomes Scanner) error {
	r.Advice = []metrics.Advice{}
	r.Contrasts = nil
	if len(r.Curves) == 0 {
		return nil
	}
	var conditions []string
	for _, c := range r.Conditions {
		conditions = append(conditions, c.Name)
	}
	a, err := newAdviser(r, outcomes, conditions)
	if err != nil {
		return err
	}
	var redraws *bootstrap
	if outcomes != nil && len(r.Engines) > 1 && len(a.speakers.clips) > 0 {
		redraws = newBootstrap(r.Options.Seed, a.speakers)
	}
	// One engine at a time keeps the memory that of one.
	for _, e := range r.Engines {
		s, err := a.sweepOf(e)
		if err != nil {
			return err
		}
		usual := a.defaultOf(e, s)
		for _, target := range r.Options.Targets {
			advice := a.adviceOf(s, target)
			advice.Engine = e.Engine
			advice.Default = usual
			r.Advice = append(r.Advice, advice)
		}
		if redraws != nil {
			redraws.add(e.Engine, s, r.RankedAt)
		}
	}
	rankAdvice(r)
	if redraws != nil {
		r.Contrasts = redraws.contrasts(r.AdviceAt(r.RankedAt))
	}
	return nil
}

// An adviser knows a run's corpus in some of its conditions.
type adviser struct {
	results *metrics.Results
	// outcomes is nil when the firings are not at hand.
	outcomes   Scanner
	conditions []string
	speakers   speakers
	spread     Spread
}

func newAdviser(r *metrics.Results, outcomes Scanner, conditions []string) (a *adviser, err error) {
	a = &adviser{results: r, outcomes: outcomes, conditions: conditions}
	if outcomes == nil {
		return a, nil
	}
	if a.speakers, err = speakersOf(outcomes, conditions[0]); err != nil {
		return nil, err
	}
	a.spread, err = SpreadOf(outcomes, conditions[0])
	return a, err
}

func (a *adviser) sweepOf(e metrics.Engine) (sweep, error) {
	var curves []metrics.Curve
	for _, condition := range a.conditions {
		curves = append(curves, a.results.CurveOf(e.Engine, condition))
	}
	s, err := newSweep(e.Engine, curves)
	if err != nil {
		return nil, err
	}
	return s, a.read(s, Detector{ID: e.ID, Scores: e.Scores, Rule: e.Rule})
}

// read adds to the cells what their counts do not tell: who was missed, and how the false alarms cluster.
func (a *adviser) read(s sweep, engine Detector) error {
	for n := 0; a.outcomes != nil && n < len(a.conditions); n++ {
		detectors := make([]Detector, len(s))
		for i, t := range s {
			detectors[i] = engine
			detectors[i].Setting = t.setting
			detectors[i].NotStarted = !t.cells[n].whole()
			t.cells[n].misses = make([]float64, len(a.speakers.clips))
		}
		clusters := make([]Clusters, len(s))
		keywords := make([]int, len(s))
		err := a.outcomes.Scan(a.conditions[n], detectors, func(i int, p *Page) {
			clusters[i].Count(p)
			for o := range p.Of(dataset.Positives) {
				if !o.Woke() && keywords[i] < len(a.speakers.of) {
					s[i].cells[n].misses[a.speakers.of[keywords[i]]]++
				}
				keywords[i]++
			}
		})
		if err != nil {
			return err
		}
		for i, t := range s {
			t.cells[n].dispersion = clusters[i].Dispersion(a.spread)
			t.cells[n].sources = clusters[i].bySource
		}
	}
	return nil
}

// defaultOf returns nil unless the run has the engine's own setting on all its audio.
func (a *adviser) defaultOf(e metrics.Engine, s sweep) *metrics.Forecast {
	if e.DefaultSetting == nil {
		return nil
	}
	for _, t := range s {
		if t.setting == *e.DefaultSetting && !slices.ContainsFunc(t.cells, func(c cell) bool { return !c.whole() }) {
			return new(a.forecast(t))
		}
	}
	// The journal may have it outside the curves. If it does not, scanning fails.
	d := Detector{ID: e.ID, Scores: e.Scores, Rule: e.Rule, Setting: *e.DefaultSetting}
	t := trial{setting: d.Setting}
	for n := 0; a.outcomes != nil && n < len(a.conditions); n++ {
		if points, err := pointsOf(a.outcomes, a.conditions[n], []Detector{d}); err == nil {
			t.cells = append(t.cells, cell{Point: points[0]})
		}
	}
	if len(t.cells) < len(a.conditions) || a.read(sweep{t}, d) != nil {
		return nil
	}
	return new(a.forecast(t))
}

func (a *adviser) adviceOf(s sweep, target float64) metrics.Advice {
	i, assured := s.choose(target)
	advice := metrics.Advice{Target: target, Forecast: a.forecast(s[i]), Assured: assured, OverTarget: s[i].overTarget(target)}
	if needed := stats.HoursToAssure(target); a.results.Corpus.BackgroundSeconds/3600 < needed {
		advice.HoursNeeded = needed
	}
	switch {
	case len(s) == 1:
	case i == len(s)-1:
		advice.EndOfSweep = metrics.MostSensitive
	case i == 0:
		advice.EndOfSweep = metrics.LeastSensitive
	}
	if j := slices.IndexFunc(s, func(t trial) bool { return t.missed() <= s[i].missed() }); j < i && advice.MissRate != nil {
		advice.AsGood = new(s[j].setting)
	}
	return advice
}

func (a *adviser) forecast(t trial) metrics.Forecast {
	f := metrics.Forecast{Setting: t.setting, FalseAlarmsUpper: t.upper()}
	f.MissRate, f.MissRateInterval = a.missRate(t)
	for n, c := range t.cells {
		in := metrics.ConditionForecast{Condition: a.conditions[n], FalseAlarms: c.FalseAlarms, FalseAlarmsPerHour: c.FalseAlarmsPerHour, Inferred: c.inferred}
		in.MissRate, in.MissRateInterval = a.missRate(trial{cells: t.cells[n : n+1]})
		f.Conditions = append(f.Conditions, in)
	}
	return f
}

// missRate is the mean over a trial's cells. They have the same clips, so they are worth no more than one cell's.
func (a *adviser) missRate(t trial) (*float64, *stats.Interval) {
	keywords := t.cells[0].Hits + t.cells[0].Misses
	if keywords == 0 {
		return nil, nil
	}
	rate := float64(t.missed()) / float64(keywords*len(t.cells))
	if a.outcomes == nil {
		return &rate, new(stats.Clustered([]float64{rate * float64(keywords)}, []float64{float64(keywords)}))
	}
	return &rate, new(stats.Clustered(t.missesBySpeaker(), a.speakers.clips))
}

// missesBySpeaker is the mean over the conditions.
func (t trial) missesBySpeaker() []float64 {
	means := make([]float64, len(t.cells[0].misses))
	for i := range means {
		for _, c := range t.cells {
			means[i] += c.misses[i]
		}
		means[i] /= float64(len(t.cells))
	}
	return means
}

// rankAdvice sorts by target and rank. An engine that wakes all the time misses nothing, so those over the target come last.
func rankAdvice(r *metrics.Results) {
	advice := r.Advice
	key := func(a metrics.Advice) (merit float64) {
		if a.OverTarget {
			merit = 2
		}
		return merit + *cmp.Or(a.MissRate, new(0.0))
	}
	// Most targets cannot load an ONNX head, so on a tie its TensorFlow Lite twin is the answer.
	twinned := map[string]int{}
	for _, e := range r.Engines {
		if e.Model != nil && e.Model.TFLite != "" {
			twinned[e.Engine] = 1
		}
	}
	slices.SortStableFunc(advice, func(a, b metrics.Advice) int {
		return cmp.Or(cmp.Compare(a.Target, b.Target), cmp.Compare(key(a), key(b)), twinned[a.Engine]-twinned[b.Engine])
	})
	var first int
	for i, a := range advice {
		if a.Target != advice[first].Target {
			first = i
		}
		switch {
		case a.MissRate == nil:
		case i > first && key(a) == key(advice[i-1]):
			advice[i].Rank = advice[i-1].Rank
		default:
			advice[i].Rank = i - first + 1
		}
	}
}
