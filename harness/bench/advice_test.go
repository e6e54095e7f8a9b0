package bench_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func TestTheBackgroundAloneDecidesTheSetting(t *testing.T) {
	opts := options(t, "fake")
	opts.Corpus.Background = apart(t, clicks{1: 0.36}, clicks{1: 0.1}, clicks{1: 0.3})
	// Twice as loud, the loudest click is at 0.72, so refining between 0.8 and 0.6 ends at 0.75.
	opts.Conditions, opts.Refine = []string{"level:db=6.02", "command"}, true
	var want metrics.Advice
	for _, positives := range [][]clicks{positives, {{1: 0.99}}, nil} {
		for _, sweep := range []bench.Sweep{bench.SweepFull, bench.SweepTargeted} {
			opts.Sweep, opts.Out, opts.Corpus.Positives = sweep, t.TempDir(), nil
			if positives != nil {
				opts.Corpus.Positives = folder(t, positives...)
			}
			got := run(t, opts, -1).Advice[0]
			if sweep == bench.SweepFull {
				want = got
			}
			if diff := cmp.Diff(want, got); diff != "" || got.Setting != 0.75 || (got.MissRate == nil) != (positives == nil) || got.Default.Worst().FalseAlarms != 2 {
				t.Errorf("%s with %d recordings: %+v %s", sweep, len(positives), got, diff)
			}
		}
	}
}

func TestARunWithoutRecordingsClaimsNoMissRate(t *testing.T) {
	opts := options(t, "fake", "fake:scores=true")
	opts.Corpus.Positives, opts.Profile, opts.Playable, opts.Listeners = nil, false, 5, []string{"simple"}
	run(t, opts, -1)
	for _, name := range []string{store.ResultsFile, store.PageFile} {
		if text := string(must.Read(t, opts.Out, name)); strings.Contains(text, `"miss_rate": 0`) || strings.Contains(text, "0.0%") || strings.Contains(text, "NaN") {
			t.Errorf("%s has a miss rate", name)
		}
	}
	if rows := string(must.Read(t, opts.Out, "fake_clean.csv")); !strings.Contains(rows, "\n0.8,0,,0,0,0,12,,,") {
		t.Error(rows)
	}
	if r, err := bench.Rescore(opts.Out, []float64{3000}); err != nil || r.Advice[0].Setting != 0.2 {
		t.Errorf("at another target: %+v, %v", r.Advice, err)
	}
	if c, err := score.Compare(opts.Out, opts.Out, score.CompareOptions{}); err != nil || !c.Passed {
		t.Errorf("comparing gave %+v, %v", c, err)
	}
}

func TestTheDefaultIsMeasuredOutsideTheCurve(t *testing.T) {
	opts := options(t, "fake", "fake:scores=true,setting=0.8", "fake:label=given,version=2,setting=0.8")
	opts.Refine, opts.MaxSettings = true, 2
	r := run(t, opts, 2*(3+1+1))
	for _, a := range r.AdviceAt(r.RankedAt) {
		if measured := a.Engine != "given"; (a.Default != nil) != measured || measured && (a.Default.Setting != 0.5 || *a.Default.MissRate != 0.4) {
			t.Errorf("%s has the default %+v", a.Engine, a.Default)
		}
	}
	if n := len(r.CurveOf("fake", "clean").Points); n != 2 {
		t.Errorf("the curve has %d points", n)
	}
	// The advice outlives the firings.
	must.OK(t, os.Remove(filepath.Join(opts.Out, store.JournalFile)))
	again, err := bench.Rescore(opts.Out, nil)
	must.OK(t, err)
	if diff := cmp.Diff(r.Advice, again.Advice); diff != "" {
		t.Error(diff)
	}
}

// A false alarm in one condition moves the setting in all, and so costs misses where there was none.
func TestCompareJudgesTheAdvisedSetting(t *testing.T) {
	opts := options(t, "fake")
	opts.Corpus.Background, opts.Conditions = folder(t, clicks{1: 0.36}), []string{"level:db=6.02"}
	run(t, opts, -1)
	for condition, want := range map[string]float64{"": 0.8, "clean": 0.4} {
		c, err := score.Compare(opts.Out, opts.Out, score.CompareOptions{Conditions: strings.Fields(condition)})
		must.OK(t, err)
		if p := c.Pairs[0]; p.Condition != "clean" || p.Old.Setting != want || p.New.Setting != want {
			t.Errorf("%q: %+v", condition, p)
		}
	}
}
