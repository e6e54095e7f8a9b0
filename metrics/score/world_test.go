package score_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
)

// A heardClip has, for each engine, the scores of its firings.
type heardClip struct {
	score.Outcome
	scores map[string][]float64
}

// memoryTable is a table of outcomes with one page for each condition.
type memoryTable map[string][]heardClip

func (m memoryTable) Scan(condition string, detectors []score.Detector, visit func(int, *score.Page)) error {
	page := &score.Page{}
	var scores [][]float64
	for _, c := range m[condition] {
		page.Outcomes = append(page.Outcomes, c.Outcome)
	}
	for i, d := range detectors {
		if i == 0 || d.ID != detectors[i-1].ID {
			scores = scores[:0]
			for _, c := range m[condition] {
				scores = append(scores, c.scores[d.ID])
			}
		}
		for row := range page.Outcomes {
			o := &page.Outcomes[row]
			o.Detections = o.Detections[:0]
			for _, s := range scores[row] {
				if s >= d.Setting {
					o.Detections = append(o.Detections, score.Detection{})
				}
			}
		}
		visit(i, page)
	}
	return nil
}

// advise scores engines whose ids are their labels. The settings descend.
func (m memoryTable) advise(t testing.TB, conditions []string, targets, settings []float64, engines ...string) *metrics.Results {
	t.Helper()
	r := &metrics.Results{Options: metrics.Options{Targets: targets}}
	for _, c := range m[conditions[0]] {
		if c.Role == dataset.Background {
			r.Corpus.BackgroundSeconds += float64(c.Samples) / second
		}
	}
	for _, name := range conditions {
		r.Conditions = append(r.Conditions, metrics.Condition{Name: name})
	}
	var sweeps []metrics.Sweep
	for _, label := range engines {
		r.Engines = append(r.Engines, metrics.Engine{Engine: label, ID: label, Scores: true, DefaultSetting: new(0.55)})
		sweeps = append(sweeps, metrics.Sweep{Engine: label, ID: label, Scores: true, Settings: settings})
	}
	must.OK(t, score.ScoreOutcomes(r, m, score.FullSeries(sweeps, r.Conditions)))
	return r
}

// A world has two equal engines with known true rates. Background scores are exponential, and keywords' are normal.
type world struct {
	hours      float64
	recordings int
	// speakers makes takes by one speaker alike, some background speakers far more troublesome than others, and alarms come in bursts.
	speakers bool
}

// worldSettings take the rate of false alarms from 0.02 to 20 per hour.
var worldSettings = func() (settings []float64) {
	for s := 7.0; s >= 0; s -= 0.25 {
		settings = append(settings, s)
	}
	return settings
}()

const keywordMean, keywordSpread = 6.0, 2.0

// trueAlarms puts a setting just over each target, which is the hardest case.
func trueAlarms(setting float64) float64 { return 20.2 * math.Exp(-setting) }

func trueMisses(setting float64) float64 {
	return distuv.Normal{Mu: keywordMean, Sigma: keywordSpread}.CDF(setting)
}

func (w world) draw(random *rand.Rand) memoryTable {
	var clips []heardClip
	engines := []string{"a", "b"}
	// Each speaker has the square root of the takes, and 40% of the variance.
	takes, share := int(math.Sqrt(float64(w.recordings))), 0.4
	voice := map[string]float64{}
	for i := range w.recordings {
		c := heardClip{score.Outcome{Role: dataset.Positives}, map[string][]float64{}}
		for _, e := range engines {
			z := random.NormFloat64()
			if w.speakers {
				c.Speaker = fmt.Sprint(i / takes)
				if i%takes == 0 {
					voice[e] = random.NormFloat64()
				}
				z = math.Sqrt(share)*voice[e] + math.Sqrt(1-share)*z
			}
			c.scores[e] = []float64{keywordMean + keywordSpread*z}
		}
		clips = append(clips, c)
	}
	people := int(40 * math.Sqrt(w.hours))
	for i := range people {
		c := heardClip{score.Outcome{Role: dataset.Background, Speaker: fmt.Sprint(i), Samples: int64(w.hours * 3600 * second / float64(people))}, map[string][]float64{}}
		for _, e := range engines {
			expected, bursts := trueAlarms(0)*w.hours/float64(people), 0.0
			if w.speakers {
				bursts = 0.15
				expected *= distuv.Gamma{Alpha: 0.5, Beta: 0.5, Src: random}.Rand() / (1 + bursts)
			}
			for range int(distuv.Poisson{Lambda: expected + 1e-12, Src: random}.Rand()) {
				c.scores[e] = append(c.scores[e], random.ExpFloat64())
				if random.Float64() < bursts {
					c.scores[e] = append(c.scores[e], c.scores[e][len(c.scores[e])-1])
				}
			}
		}
		clips = append(clips, c)
	}
	return memoryTable{"clean": clips}
}

// errorRates are shares of runs, and broken of those with an assured setting.
type errorRates struct{ broken, uncovered, different float64 }

// simulate counts each run once for each engine and target, but for the verdict.
func (w world) simulate(t testing.TB, runs int) (e errorRates) {
	random := rand.New(rand.NewPCG(uint64(w.hours), uint64(w.recordings)))
	targets := []float64{1, 2.7}
	var assured float64
	each := 1 / float64(runs*2*len(targets))
	for range runs {
		r := w.draw(random).advise(t, []string{"clean"}, targets, worldSettings, "a", "b")
		for _, a := range r.Advice {
			if a.Assured {
				assured++
			}
			if a.Assured && trueAlarms(a.Setting) > a.Target {
				e.broken++
			}
			if truth := trueMisses(a.Setting); truth < a.MissRateInterval.Low || truth > a.MissRateInterval.High {
				e.uncovered += each
			}
		}
		if len(r.Contrasts) > 0 && r.Contrasts[0].Separated {
			e.different += 1 / float64(runs)
		}
	}
	e.broken /= max(1, assured)
	return e
}

func (e errorRates) check(t *testing.T, name string) {
	t.Helper()
	t.Logf("%s: %.1f%% broke the target, %.1f%% were covered, %.1f%% were called different", name, 100*e.broken, 100*(1-e.uncovered), 100*e.different)
	if e.broken > 0.12 || e.uncovered > 0.07 || e.different > 0.07 {
		t.Errorf("%s: want at most 12%%, at least 93%% and at most 7%%", name)
	}
}

// The acceptance tests run every size of world, many more times.
func TestAdviceHoldsInSimulatedWorlds(t *testing.T) {
	for _, w := range []world{{1, 5, false}, {1, 200, false}, {3, 50, true}, {30, 200, true}} {
		w.simulate(t, 100).check(t, fmt.Sprintf("%+v", w))
	}
}
