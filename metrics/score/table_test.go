package score_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/stats"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// handMade stores three segments, of keywords, background and near misses, and one engine's firings in them.
func handMade(t *testing.T) (*metrics.Results, *store.Journal) {
	t.Helper()
	segments := []struct {
		labels corpus.Labels
		pass   store.Record
	}{{
		corpus.Labels{
			Keywords: []corpus.Span{
				{File: "hit", Speaker: "ann", Start: 1 * second, End: 4 * second, WordEnd: 2 * second},
				{File: "faint", Start: 5 * second, End: 8 * second},
				{File: "late", Start: 9 * second, End: 11 * second},
			},
			Scenes:  map[int]string{0: "cafe", 1: "cafe"},
			Columns: map[int]map[string]string{0: {"speaker": "ann"}, 1: {"speaker": "bo"}},
			Samples: 12 * second,
		},
		store.Record{Firings: []int64{1.75 * second, 6 * second, 11*second + 1}, Scores: []float64{0.9, 0.3, 0.9}, Lags: []float64{0.125, 0, 0}},
	}, {
		corpus.Labels{
			Background: []corpus.Span{
				{File: "talk", Speaker: "cy", Dataset: 1, End: 10 * second, Silent: 1 * second},
				{File: "talk", Speaker: "cy", Dataset: 1, Start: 10 * second, End: 19 * second, Offset: 60 * second},
				{File: "fan", Dataset: 2, Start: 19 * second, End: 55 * second},
			},
			Samples: 55 * second,
		},
		// The second firing is within the hold-off.
		store.Record{Firings: []int64{2 * second, 2.5 * second, 12 * second, 30 * second}, Scores: []float64{0.9, 0.9, 0.9, 0.3}},
	}, {
		corpus.Labels{
			Negatives: []corpus.Span{{File: "alex", Speaker: "di", End: 3 * second}, {File: "lexus", Start: 4 * second, End: 7 * second}},
			Columns:   map[int]map[string]string{0: {"phrase": "alex"}, 1: {"phrase": "a lexus"}},
			Samples:   7 * second,
		},
		store.Record{Firings: []int64{7 * second}, Scores: []float64{0.9}},
	}}
	s := open(t, t.TempDir())
	for i, segment := range segments {
		place := store.Place{Condition: "clean", Segment: i}
		segment.pass.Pass = place.By("id", 0)
		must.OK(t, s.SaveLabels(place, &segment.labels))
		must.OK(t, s.Append(&segment.pass))
	}
	return &metrics.Results{
		Options:    metrics.Options{TailSeconds: 1, Targets: []float64{150}},
		Corpus:     metrics.Corpus{Segments: 3, Datasets: []metrics.Dataset{{Role: "background", Name: "radio"}, {Role: "background", Name: "room"}}},
		Conditions: []metrics.Condition{{Name: "clean"}},
		Engines:    []metrics.Engine{{Engine: "e", ID: "id", Scores: true}},
	}, s.Journal
}

func TestTableHasARowForEachClip(t *testing.T) {
	got := make([][]string, 2)
	detectors := score.NewSeries(at("e", 0.2, 0.5), "clean").Detectors
	must.OK(t, score.NewTable(handMade(t)).Scan("clean", detectors, func(i int, p *score.Page) {
		for _, o := range p.Outcomes {
			got[i] = append(got[i], fmt.Sprintf("%s %s by %q, %g s: %d", o.Role, o.File, o.Speaker, audio.Seconds(o.Samples), len(o.Detections)))
		}
	}))
	want := [][]string{{
		`positives hit by "ann", 2 s: 1`, `positives faint by "bo", 2 s: 1`, `positives late by "", 1 s: 0`,
		`background talk by "cy", 18 s: 2`, `background fan by "", 36 s: 1`,
		`negatives alex by "di", 2 s: 0`, `negatives lexus by "", 2 s: 1`,
	}, {
		`positives hit by "ann", 2 s: 1`, `positives faint by "bo", 2 s: 0`, `positives late by "", 1 s: 0`,
		`background talk by "cy", 18 s: 2`, `background fan by "", 36 s: 0`,
		`negatives alex by "di", 2 s: 0`, `negatives lexus by "", 2 s: 1`,
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDetailIsOfTheRankedPoint(t *testing.T) {
	r, journal := handMade(t)
	// The setting 0.2 has 200 false alarms an hour, and 0.5 has 133.
	must.OK(t, score.Fill(r, journal, score.FullSeries([]metrics.Sweep{at("e", 0.5, 0.2)}, r.Conditions)))
	share := metrics.NewShare
	want := &metrics.Detail{
		Setting: 0.5, WithinTarget: true,
		// The engine fires a quarter of a second before the word ends, and its answer takes an eighth.
		Delay:             &metrics.Delay{Hits: 1, P10: -0.125, Median: -0.125, P90: -0.125},
		MissesByScene:     []metrics.Share{share("", 1, 1), share("cafe", 1, 2)},
		MissesByColumn:    []metrics.Breakdown{{Column: "speaker", Groups: []metrics.Share{share("", 1, 1), share("ann", 0, 1), share("bo", 1, 1)}}},
		NegativesAccepted: new(share("", 1, 2)),
		AcceptedByPhrase:  []metrics.Share{share("a lexus", 1, 1), share("alex", 0, 1)},
		AcceptedByColumn:  []metrics.Breakdown{{Column: "phrase", Groups: []metrics.Share{share("a lexus", 1, 1), share("alex", 0, 1)}}},
		FalseAlarmsByDataset: []metrics.Alarms{
			{Dataset: "radio", Count: 2, Seconds: 18, PerHour: 400, Interval: stats.Poisson(2, 0.005)},
			{Dataset: "room", Seconds: 36, Interval: stats.Poisson(0, 0.01)},
		},
		Missed: []metrics.Event{{File: "faint", Start: 5 * second, End: 7 * second}, {File: "late", Start: 9 * second, End: 10 * second}},
		FalseAlarms: []metrics.Event{
			{File: "talk", Seconds: 2, Segment: 1, End: 2.5 * second},
			{File: "talk", Seconds: 62, Segment: 1, Start: 9.5 * second, End: 12.5 * second},
		},
		Accepted: []metrics.Event{{File: "lexus", Segment: 2, Start: 4 * second, End: 6 * second}},
	}
	if diff := cmp.Diff(want, r.Curves[0].Detail); diff != "" {
		t.Error(diff)
	}
}

func TestAStoppedSettingIsScoredOnUtterancesOnly(t *testing.T) {
	r, journal := handMade(t)
	series := score.NewSeries(at("e", 0.5, 0.2), "clean")
	series.Detectors[1].StoppedAt = 1
	must.OK(t, score.Fill(r, journal, []score.Series{series}))
	want := []metrics.NotStarted{{Setting: 0.2, Hits: 2, Misses: 1}}
	if c := r.Curves[0]; len(c.Points) != 1 || !slices.Equal(c.NotStarted, want) {
		t.Errorf("got %+v", c)
	}
}

func TestAMissingPassGivesNoFigures(t *testing.T) {
	r, journal := handMade(t)
	r.Corpus.Segments++
	err := score.Fill(r, journal, score.FullSeries([]metrics.Sweep{at("e", 0.5)}, r.Conditions))
	if err == nil || !strings.Contains(err.Error(), "lacks segment 4 (clean)") {
		t.Errorf("got %v", err)
	}
}

func TestRetargetRanksAgain(t *testing.T) {
	clips := clipSet{keywords: alike(6, 0.5), background: []float64{0.5, 0.1}}
	f, err := store.OpenFinished(clips.finish(t, at("strict", 0.8), at("lax", 0.4)))
	must.OK(t, err)
	defer f.Close()
	if f.Curves[0].Engine != "strict" {
		t.Errorf("only one is within the first targets: %+v", f.Results)
	}
	must.OK(t, score.Retarget(f, []float64{450}))
	must.OK(t, score.Advise(f.Results, f.Journal))
	if c := f.Contrasts; f.Curves[0].Engine != "lax" || len(f.Advice) != 2 || f.Advice[0].Target != 450 || c[0].Better != "lax" || !c[0].Separated {
		t.Errorf("got %+v", f.Results)
	}
}
