package metrics_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/piwwbench/piwwbench/metrics"
)

const second, hour = 16000, 3600 * 16000

func TestDetections(t *testing.T) {
	for name, test := range map[string]struct{ firings, want []int64 }{
		"none":                       {},
		"at time zero":               {[]int64{0, 1}, []int64{0}},
		"exactly a second":           {[]int64{5, 16004, 16005}, []int64{5, 16005}},
		"2.00 2.08 2.96 3.04 5.00 s": {[]int64{32000, 33280, 47360, 48640, 80000}, []int64{32000, 48640, 80000}},
	} {
		if diff := cmp.Diff(test.want, metrics.Detections(test.firings)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestScore(t *testing.T) {
	truth := metrics.Truth{
		Keywords:   []metrics.Window{{Start: 10, End: 20}, {Start: 30, End: 40}},
		Background: []metrics.Window{{Start: 50, End: 60}, {Start: 60, End: 75}},
	}
	for name, test := range map[string]struct {
		detections        []int64
		hits, falseAlarms int
	}{
		"deaf":                     {nil, 0, 0},
		"unscored time":            {[]int64{5, 21, 45, 76}, 0, 0},
		"at the starts":            {[]int64{10, 30, 50}, 0, 0},
		"at the ends":              {[]int64{20, 40, 75}, 2, 1},
		"twice in a window":        {[]int64{11, 19}, 1, 0},
		"twice in background":      {[]int64{51, 52}, 0, 2},
		"between background clips": {[]int64{60}, 0, 1},
	} {
		want := metrics.Counts{Hits: test.hits, Misses: 2 - test.hits, FalseAlarms: test.falseAlarms, BackgroundSamples: 25}
		if got := truth.Score(test.detections); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func property(t *testing.T, check func(*rapid.T)) {
	t.Helper()
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, check)
}

// times ascend on a coarse grid, so that they often meet boundaries.
func times(t *rapid.T, label string) (out []int64) {
	var at int64
	for _, step := range rapid.SliceOfN(rapid.Int64Range(1, 8), 1, 40).Draw(t, label) {
		at += step * second / 4
		out = append(out, at)
	}
	return out
}

func TestDetectionProperties(t *testing.T) {
	property(t, func(t *rapid.T) {
		firings := times(t, "firings")
		detections := metrics.Detections(firings)
		for _, f := range firings {
			held := slices.ContainsFunc(detections, func(d int64) bool { return d < f && f-d < second })
			if slices.Contains(detections, f) == held {
				t.Fatalf("firing %d: held off is %v, but the detections are %v", f, held, detections)
			}
		}
		if fewer := metrics.Detections(slices.Delete(firings, len(firings)/2, len(firings)/2+1)); len(fewer) > len(detections) {
			t.Fatal("fewer firings gave more detections")
		}
	})
}

func TestScoreEqualsCountingWindowByWindow(t *testing.T) {
	property(t, func(t *rapid.T) {
		detections, edges := times(t, "detections"), times(t, "edges")
		var truth metrics.Truth
		var want metrics.Counts
		for i := 1; i < len(edges); i++ {
			w, n := metrics.Window{Start: edges[i-1], End: edges[i]}, 0
			for _, d := range detections {
				if w.Start < d && d <= w.End {
					n++
				}
			}
			switch rapid.SampledFrom([]string{"keyword", "background", "unscored"}).Draw(t, "kind") {
			case "keyword":
				truth.Keywords = append(truth.Keywords, w)
				want.Add(metrics.Counts{Hits: min(n, 1), Misses: 1 - min(n, 1)})
			case "background":
				truth.Background = append(truth.Background, w)
				want.Add(metrics.Counts{FalseAlarms: n, BackgroundSamples: w.End - w.Start})
			}
		}
		if got := truth.Score(detections); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestIntervalsMatchTables(t *testing.T) {
	for i, test := range []struct {
		got       metrics.Interval
		low, high float64
	}{
		// The well-known worked examples of the score interval without continuity correction.
		{metrics.Wilson(81, 263), 0.2553, 0.3662},
		{metrics.Wilson(15, 148), 0.0624, 0.1605},
		{metrics.Wilson(0, 20), 0, 0.1611},
		{metrics.Wilson(1, 29), 0.0061, 0.1718},
		{metrics.Wilson(29, 29), 0.8830, 1},
		// The standard table of exact 95% limits for a Poisson count.
		{metrics.Poisson(0, 1), 0, 3.6889},
		{metrics.Poisson(1, 1), 0.0253, 5.5716},
		{metrics.Poisson(2, 1), 0.2422, 7.2247},
		{metrics.Poisson(5, 1), 1.6235, 11.6683},
		{metrics.Poisson(10, 1), 4.7954, 18.3904},
		{metrics.Poisson(100, 10), 8.1364, 12.1627},
	} {
		if diff := cmp.Diff(metrics.Interval{Low: test.low, High: test.high}, test.got, cmpopts.EquateApprox(0, 5e-5)); diff != "" {
			t.Errorf("row %d: %s", i, diff)
		}
	}
}

// At either limit, a count as extreme as the one seen has a probability of 2.5%.
func TestPoissonMeetsItsDefinition(t *testing.T) {
	atMost := func(k int, mean float64) (p float64) {
		for i := range k + 1 {
			logFactorial, _ := math.Lgamma(float64(i + 1))
			p += math.Exp(float64(i)*math.Log(mean) - mean - logFactorial)
		}
		return p
	}
	for k := 1; k < 200_000; k += 1 + k/4 {
		in := metrics.Poisson(k, 1)
		if below, above := atMost(k, in.High), 1-atMost(k-1, in.Low); !(math.Abs(below-0.025) < 1e-6 && math.Abs(above-0.025) < 1e-6) {
			t.Errorf("%d events: %+v has tails of %g and %g", k, in, below, above)
		}
	}
}

func TestWilsonHoldsItsEstimateAndIsSymmetric(t *testing.T) {
	property(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 1e6).Draw(t, "n")
		k := rapid.IntRange(0, n).Draw(t, "k")
		in, p := metrics.Wilson(k, n), float64(k)/float64(n)
		if !slices.IsSorted([]float64{0, in.Low, p, in.High, 1}) || math.Abs(in.Low+metrics.Wilson(n-k, n).High-1) > 1e-12 {
			t.Fatalf("Wilson = %+v", in)
		}
	})
}

func TestNewPoint(t *testing.T) {
	got, err := metrics.NewPoint(0.5, metrics.Counts{Hits: 6, Misses: 2, FalseAlarms: 3, BackgroundSamples: 2 * hour})
	want := metrics.Point{
		Setting: 0.5, Hits: 6, Misses: 2, FalseAlarms: 3, BackgroundSeconds: 7200,
		MissRate: 0.25, MissRateInterval: metrics.Wilson(2, 8), FalseAlarmsPerHour: 1.5, FalseAlarmInterval: metrics.Poisson(3, 2),
	}
	if err != nil || got != want {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
	for _, c := range []metrics.Counts{{Hits: 1}, {BackgroundSamples: 1}} {
		if _, err := metrics.NewPoint(0, c); err == nil {
			t.Errorf("%+v made a point", c)
		}
	}
}

// curve takes pairs of misses in 100 and false alarms. Settings count from 1.
func curve(t *testing.T, engine string, background int64, counts ...[2]int) metrics.Curve {
	t.Helper()
	var points []metrics.Point
	for i, c := range counts {
		p, err := metrics.NewPoint(float64(i+1), metrics.Counts{Hits: 100 - c[0], Misses: c[0], FalseAlarms: c[1], BackgroundSamples: background})
		if err != nil {
			t.Fatal(err)
		}
		points = append(points, p)
	}
	return metrics.NewCurve(engine, "clean", points, []float64{0.1, 0.5, 1})
}

func TestTargets(t *testing.T) {
	for name, test := range map[string]struct {
		background int64
		counts     [][2]int
		want       string // the setting at each target, with * when flagged
	}{
		"exactly at each target":  {30 * hour, [][2]int{{50, 3}, {40, 4}, {30, 15}, {20, 30}, {10, 31}}, "1 3 4"},
		"one sample short":        {30*hour - 1, [][2]int{{50, 2}, {40, 3}}, "1* 2 2"},
		"not reached":             {3 * hour, [][2]int{{5, 3}, {0, 4}}, "-* -* 1"},
		"not monotonic":           {6 * hour, [][2]int{{30, 1}, {10, 0}, {20, 2}}, "2* 2 2"},
		"ties":                    {30 * hour, [][2]int{{10, 2}, {10, 1}, {10, 1}}, "2 2 2"},
		"too little for anything": {hour, [][2]int{{10, 0}}, "1* 1* 1*"},
	} {
		c := curve(t, "e", test.background, test.counts...)
		var got []string
		for _, target := range c.Targets {
			text := "-"
			if target.Reached() {
				text = fmt.Sprint(*target.Setting)
				p := c.Points[int(*target.Setting)-1]
				if *target.MissRate != p.MissRate || *target.MissRateInterval != p.MissRateInterval ||
					*target.FalseAlarmsPerHour != p.FalseAlarmsPerHour || *target.FalseAlarmsUpper != p.FalseAlarmInterval.High {
					t.Errorf("%s: target %g does not carry its point's figures", name, target.Target)
				}
			}
			if target.Flagged {
				text += "*"
			}
			if target.Flagged != (target.Warning != "") {
				t.Errorf("%s: flagged is %v with warning %q", name, target.Flagged, target.Warning)
			}
			got = append(got, text)
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", name, got, test.want)
		}
	}
}

func TestRank(t *testing.T) {
	for hours, want := range map[int64]string{
		30: "0.1: 1 steady 1 twin 3 keen 4 noisy",
		6:  "0.5: 1 keen 2 steady 2 twin 4 noisy",
		1:  "1: 1 keen 2 steady 2 twin 4 noisy",
	} {
		curves := []metrics.Curve{
			curve(t, "noisy", hours*hour, [2]int{0, 999}),
			curve(t, "keen", hours*hour, [2]int{100, 0}, [2]int{5, int(hours+1) / 2}),
			curve(t, "steady", hours*hour, [2]int{20, 0}),
			curve(t, "twin", hours*hour, [2]int{20, 0}),
		}
		got := fmt.Sprintf("%g:", metrics.Rank(curves))
		for _, c := range curves {
			got += fmt.Sprintf(" %d %s", c.Rank, c.Engine)
		}
		if got != want {
			t.Errorf("%d hours: got %q, want %q", hours, got, want)
		}
	}
}

func TestReadResults(t *testing.T) {
	want := &metrics.Results{Format: metrics.Format, Curves: []metrics.Curve{curve(t, "e", hour, [2]int{10, 1})}}
	stored, err := json.Marshal(want)
	if err != nil || !bytes.Contains(stored, []byte(`{"target":0.1,"setting":null,"miss_rate":null`)) {
		t.Fatalf("a target that is not reached must be null: %s (error %v)", stored, err)
	}
	got, err := metrics.ReadResults(bytes.NewReader(stored))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v: %s", err, diff)
	}
	for in, want := range map[string]string{`{"curves":7,"format":2}`: "newer", `{}`: "not written by", `{"format":1,`: "unexpected EOF"} {
		if _, err := metrics.ReadResults(strings.NewReader(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", in, err, want)
		}
	}
}
