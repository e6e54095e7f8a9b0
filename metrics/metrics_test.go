package metrics_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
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

func TestNewPoint(t *testing.T) {
	got, err := metrics.NewPoint(0.5, metrics.Counts{Hits: 6, Misses: 2, FalseAlarms: 3, BackgroundSamples: 2 * hour})
	want := metrics.Point{
		Setting: 0.5, Hits: 6, Misses: 2, FalseAlarms: 3, BackgroundSeconds: 7200,
		MissRate: 0.25, MissRateInterval: stats.Wilson(2, 8), FalseAlarmsPerHour: 1.5, FalseAlarmInterval: stats.Poisson(3, 2),
	}
	if err != nil || got != want {
		t.Errorf("got %+v, %v, want %+v", got, err, want)
	}
	if _, err := metrics.NewPoint(0, metrics.Counts{Hits: 1}); err == nil {
		t.Error("a point was made without background")
	}
	got, err = metrics.NewPoint(0, metrics.Counts{BackgroundSamples: 1})
	if text, _ := json.Marshal(got); err != nil || !strings.Contains(string(text), `"miss_rate":null`) {
		t.Errorf("without keywords: %s, %v", text, err)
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
	return metrics.Curve{Engine: engine, Condition: "clean", Points: points}.At([]float64{0.1, 0.5, 1}, float64(background)/16000)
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
		"ties":                    {30 * hour, [][2]int{{10, 0}, {10, 0}, {10, 1}, {10, 9}, {10, 20}}, "2 2 3"},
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
	got, err := metrics.Decode[metrics.Results](stored)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v: %s", err, diff)
	}
	for in, want := range map[string]string{`{"curves":7,"format":2}`: "newer", `{}`: "not written by", `{"format":1,`: "unexpected end"} {
		if _, err := metrics.Decode[metrics.Results]([]byte(in)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", in, err, want)
		}
	}
}
