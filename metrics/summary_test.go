package metrics_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/metrics"
)

// keywordRun has one setting for each engine, given as its misses and false alarms.
func keywordRun(t *testing.T, keyword string, clips int, hours int64, engines map[string][2]int, targets ...float64) *metrics.Results {
	t.Helper()
	r := &metrics.Results{Keyword: keyword, Options: metrics.Options{Targets: targets}}
	for label, counts := range engines {
		p, err := metrics.NewPoint(0.5, metrics.Counts{Hits: clips - counts[0], Misses: counts[0], FalseAlarms: counts[1], BackgroundSamples: hours * 3600 * 16000})
		if err != nil {
			t.Fatal(err)
		}
		r.Curves = append(r.Curves, metrics.Curve{Engine: label, Condition: "clean", Points: []metrics.Point{p}}.At(targets, p.BackgroundSeconds))
	}
	return r
}

func TestSummarize(t *testing.T) {
	s, err := metrics.Summarize([]*metrics.Results{
		keywordRun(t, "alexa", 1000, 40, map[string][2]int{"both": {100, 0}, "lacking": {0, 0}, "noisy": {0, 0}}, 0.1, 0.5, 1),
		keywordRun(t, "jarvis", 10, 4, map[string][2]int{"both": {5, 0}, "noisy": {0, 99}}, 0.1, 1),
	}, []string{"a", "j"})
	if err != nil {
		t.Fatal(err)
	}
	if len(s.Targets) != 2 || s.RankedAt != 1 || len(s.Notes) != 1 || !strings.Contains(s.Notes[0], "0.5 false alarms per hour is left out: j") {
		t.Errorf("targets %v, ranked at %g, notes %q", s.Targets, s.RankedAt, s.Notes)
	}
	best := s.Averages[0]
	if best.Engine != "both" || best.Rank != 1 || math.Abs(*best.Means[1].MissRate-0.3) > 1e-12 {
		t.Errorf("the best is %+v, want both with the unweighted mean 0.3", best)
	}
	if !best.Means[0].Flagged || best.Means[1].Flagged {
		t.Error("one short background must flag 0.1, and only that")
	}
	for _, a := range s.Averages[1:] {
		m := a.Means[1]
		if a.Rank != 0 || m.MissRate != nil || !m.Keywords[0].Reached() || (m.Keywords[1] == nil) != (a.Engine == "lacking") {
			t.Errorf("%s has rank %d and %+v", a.Engine, a.Rank, m)
		}
	}
}

func TestSummarizeRefuses(t *testing.T) {
	one := map[string][2]int{"e": {1, 0}}
	noisy := keywordRun(t, "jarvis", 10, 4, one, 1)
	noisy.Curves[0].Condition = "noisy-10db"
	deployed := keywordRun(t, "jarvis", 10, 4, one, 1)
	deployed.Options.Deploy = "esphome"
	for want, second := range map[string]*metrics.Results{
		"both runs of":           keywordRun(t, "Alexa", 10, 4, one, 1),
		"no false-alarm target":  keywordRun(t, "jarvis", 10, 4, one, 2),
		"b has no results":       keywordRun(t, "jarvis", 10, 4, nil, 1),
		"no condition in common": noisy,
		"the same --deploy":      deployed,
	} {
		_, err := metrics.Summarize([]*metrics.Results{keywordRun(t, "alexa", 10, 4, one, 1), second}, []string{"a", "b"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMeanIntervalCoversTheTruth(t *testing.T) {
	const trials = 1000
	random := rand.New(rand.NewPCG(1, 2))
	names, clips, rates := []string{"a", "b", "c"}, []int{300, 100, 40}, []float64{0.02, 0.05, 0.2}
	covered := 0
	for range trials {
		var runs []*metrics.Results
		for i, name := range names {
			misses := 0
			for range clips[i] {
				if random.Float64() < rates[i] {
					misses++
				}
			}
			runs = append(runs, keywordRun(t, name, clips[i], 4, map[string][2]int{"e": {misses, 0}}, 1))
		}
		s, err := metrics.Summarize(runs, names)
		if err != nil {
			t.Fatal(err)
		}
		if in := s.Averages[0].Means[0].Interval; in.Low <= 0.09 && 0.09 <= in.High {
			covered++
		}
	}
	if covered < 925 || covered > 975 {
		t.Errorf("%d of %d intervals hold the true mean, want about 95%%", covered, trials)
	}
}
