//go:build acceptance

package system

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// The reference counts were taken from the engines' C interfaces by a separate program.
func TestAcceptanceABenchmarkHasTheReferenceCounts(t *testing.T) {
	r := decode[metrics.Results](t, native(t).run(t, "bench", "--json", "--keyword", "alexa", "--out", t.TempDir(),
		"--positives", testenv.Data(t, "data/keywords/alexa"), "--background", testenv.Data(t, "data/speech"),
		"--engine", "pocketsphinx:setting=1/1e-10/1e-20", "snowboy:setting=0.5/0.6/0.8", "porcupine:setting=0.5/0.9"))[0]
	if r.Corpus.Keywords != 329 || r.Corpus.BackgroundClips != 351 {
		t.Errorf("corpus: %+v", r.Corpus)
	}
	point := func(engine string, setting float64) metrics.Point {
		for _, c := range r.CurvesIn("clean") {
			if i := slices.IndexFunc(c.Points, func(p metrics.Point) bool { return p.Setting == setting }); c.Engine == engine && i >= 0 {
				return c.Points[i]
			}
		}
		t.Fatalf("%s has no point at %g", engine, setting)
		return metrics.Point{}
	}
	type reference struct {
		engine    string
		setting   float64
		low, high int
	}
	for _, want := range []reference{{"pocketsphinx", 1e-10, 284, 292}, {"snowboy", 0.5, 293, 301}, {"porcupine", 0.5, 309, 313}} {
		hits := point(want.engine, want.setting).Hits
		t.Logf("%s at %g: %d hits", want.engine, want.setting, hits)
		if hits < want.low-8 || hits > want.high+8 {
			t.Errorf("not within 8 of %d to %d", want.low, want.high)
		}
	}
	for _, want := range []struct {
		engine  string
		setting float64
		count   int
	}{
		{"pocketsphinx", 1, 5}, {"pocketsphinx", 1e-10, 15}, {"pocketsphinx", 1e-20, 45},
		{"snowboy", 0.6, 2}, {"snowboy", 0.8, 36}, {"porcupine", 0.5, 0}, {"porcupine", 0.9, 0},
	} {
		got, in := point(want.engine, want.setting).FalseAlarms, stats.Poisson(want.count, 1)
		t.Logf("%s at %g: %d false alarms", want.engine, want.setting, got)
		if float64(got) < in.Low || float64(got) > in.High {
			t.Errorf("outside %.1f to %.1f", in.Low, in.High)
		}
	}
}
