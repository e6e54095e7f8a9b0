package options_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/template"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestBenchPassesEverythingOn(t *testing.T) {
	p, b, n := t.TempDir(), t.TempDir(), t.TempDir()
	got, err := options.Bench{
		Keyword: "word", Positives: []string{p}, Background: []string{b, b}, Noise: []string{n}, SNRs: []float64{5},
		Engines: []string{"template:setting=0.5"}, MaxSettings: 3, Targets: []float64{2}, Seed: 7, Tail: time.Second, Jobs: 4, EngineTimeout: time.Hour,
		Sweep: "targeted", Shard: "2/3", Playable: 9,
	}.Options()
	want := bench.Options{
		Keyword: "word", Corpus: corpus.Options{Seed: 7, Tail: time.Second}, SNRs: []float64{5},
		Engines: []engines.Spec{{Name: "template", Settings: []float64{0.5}}}, MaxSettings: 3, Targets: []float64{2}, Jobs: 4,
		Worker: worker.Options{Timeout: time.Hour}, Profile: true,
		Sweep: bench.SweepTargeted, Refine: true, Shard: metrics.Shard{Index: 2, Count: 3}, Playable: 9, MaxUnusable: new(0.05),
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreUnexported(worker.Options{}), cmpopts.IgnoreFields(corpus.Options{}, "Positives", "Background", "Noise")); err != nil || diff != "" {
		t.Fatalf("%v\n%s", err, diff)
	}
	if c := got.Corpus; c.Positives[0].Name != p || c.Background[1].Name != b || c.Noise[0].Name != n {
		t.Errorf("got %+v", c)
	}
}

func TestBenchDefaultsToTheSample(t *testing.T) {
	noise := t.TempDir()
	got, err := options.Bench{Keyword: "Alexa", Noise: []string{noise}, Seed: 7}.Options()
	if c := got.Corpus; err != nil || got.Keyword != "alexa" || !c.Positives[0].Synthetic || c.Noise[0].Name != noise || c.Seed != 7 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBenchRefuses(t *testing.T) {
	dir := []string{t.TempDir()}
	for want, b := range map[string]options.Bench{
		`the embedded sample says "alexa"`: {Keyword: "jarvis"},
		"background is needed":             {Keyword: "word", Positives: dir},
		"a keyword is needed":              {Positives: dir, Background: dir},
		"noise: nowhere: no such file":     {Noise: []string{"nowhere"}},
		"unknown engine":                   {Engines: []string{"kaldi"}},
	} {
		if _, err := b.Options(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBenchHasTheDefaultsOfTheHarness(t *testing.T) {
	want := bench.DefaultOptions()
	want.Targets = nil // which Run fills in
	got, err := options.Bench{Playable: want.Playable}.Options()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(want, "Keyword", "Corpus", "Worker")); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}
