package score_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A clipSet gives the score of each clip's one firing, by role. Every clip lasts four seconds.
type clipSet struct {
	keywords, background, negatives []float64
	// conditions are those beside clean.
	conditions []string
	seed       uint64
}

// quiet has clips on which any setting from 0.2 to 0.8 makes no mistake.
func quiet() clipSet { return clipSet{keywords: alike(8, 0.9), background: alike(3, 0.1)} }

func alike(n int, level float64) []float64 { return slices.Repeat([]float64{level}, n) }

// at is an engine that scores, at some settings. One without any has failed.
func at(label string, settings ...float64) metrics.Sweep {
	return metrics.Sweep{Engine: label, ID: "id", Scores: true, Settings: settings}
}

// segment lays clips end to end, and gives their firings.
func segment(levels []float64) (spans []corpus.Span, pass *store.Record) {
	pass = &store.Record{Scores: levels}
	for i := range levels {
		start := int64(i) * 4 * second
		spans = append(spans, corpus.Span{File: fmt.Sprint(i, ".wav"), Start: start, End: start + 4*second, Dataset: 1})
		pass.Firings = append(pass.Firings, start+second)
	}
	return spans, pass
}

// finish stores and scores a run, with a segment for each role, and returns its folder.
func (c clipSet) finish(t *testing.T, engines ...metrics.Sweep) string {
	t.Helper()
	dir := t.TempDir()
	s := open(t, dir)
	r := &metrics.Results{Format: metrics.Format, Options: metrics.Options{Seed: c.seed, TailSeconds: 1, Targets: []float64{0.1, 0.5, 1}}}
	roles := [][]float64{c.keywords, c.background, c.negatives}
	r.Corpus.Segments = 2 + min(1, len(c.negatives))
	for _, condition := range append([]string{"clean"}, c.conditions...) {
		r.Conditions = append(r.Conditions, metrics.Condition{Name: condition})
		for i, levels := range roles[:r.Corpus.Segments] {
			spans, pass := segment(levels)
			labels := &corpus.Labels{Samples: spans[len(spans)-1].End, Hash: fmt.Sprint(levels)}
			*[]*[]corpus.Span{&labels.Keywords, &labels.Background, &labels.Negatives}[i] = spans
			place := store.Place{Condition: condition, Segment: i}
			pass.Pass = place.By("id", 0)
			must.OK(t, s.SaveLabels(place, labels))
			must.OK(t, s.Append(pass))
			for _, e := range engines {
				if e.Listener != "" {
					must.OK(t, s.Append(&store.Record{Pass: place.By(e.ID, e.Settings[0]), Firings: pass.FiringsAt(e.Settings[0])}))
				}
			}
		}
	}
	var sweeps []metrics.Sweep
	for _, e := range engines {
		if len(e.Settings) == 0 {
			r.Failed = append(r.Failed, metrics.Problem{Engine: e.Engine, Reason: "it crashed"})
			continue
		}
		if e.Listener == "" {
			r.Engines = append(r.Engines, metrics.Engine{Engine: e.Engine, ID: e.ID, Scores: e.Scores})
		}
		sweeps = append(sweeps, e)
	}
	must.OK(t, score.Fill(r, s.Journal, score.FullSeries(sweeps, r.Conditions)))
	must.OK(t, store.WriteJSON(dir, store.ResultsFile, r))
	return dir
}

const second = audio.SampleRate

func open(t *testing.T, dir string) *store.Store {
	t.Helper()
	s, err := store.Open(dir, store.Manifest{Format: metrics.Format})
	must.OK(t, err)
	t.Cleanup(s.Close)
	return s
}
