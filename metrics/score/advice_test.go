package score_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
)

var tenths = []float64{0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3}

// corpusOf has a minute of background for each of minutes, and an alarm of each engine's scores in a clip of its own.
func corpusOf(minutes int, alarms, keywords map[string][]float64) (clips []heardClip) {
	for i := range minutes {
		clips = append(clips, heardClip{score.Outcome{Role: dataset.Background, File: fmt.Sprint(i), Samples: 60 * second}, map[string][]float64{}})
	}
	for engine, scores := range alarms {
		for i, s := range scores {
			clips[i].scores[engine] = []float64{s}
		}
	}
	for engine, scores := range keywords {
		for i, s := range scores {
			if minutes+i == len(clips) {
				clips = append(clips, heardClip{score.Outcome{Role: dataset.Positives}, map[string][]float64{}})
			}
			clips[minutes+i].scores[engine] = []float64{s}
		}
	}
	return clips
}

type scores = map[string][]float64

func TestTheAdvisedSettingIsAssuredInEveryCondition(t *testing.T) {
	// In 8 hours, four alarms assure 1 per hour (7.99 in 8), and five do not.
	keywords := scores{"a": {0.95, 0.95, 0.75, 0.52}}
	table := memoryTable{
		"clean": corpusOf(480, scores{"a": {0.85, 0.45, 0.45, 0.45, 0.35}}, keywords),
		"room":  corpusOf(480, scores{"a": {0.85, 0.65, 0.65, 0.65, 0.52}}, scores{"a": {0.95, 0.75, 0.1, 0.1}}),
	}
	r := table.advise(t, []string{"clean", "room"}, []float64{0.1, 1}, tenths, "a")
	a := r.Advice[1]
	if a.Setting != 0.6 || !a.Assured || math.Abs(a.FalseAlarmsUpper-7.9936/8) > 1e-4 || *a.MissRate != 0.375 || *a.AsGood != 0.7 || a.HoursNeeded != 0 || a.EndOfSweep != "" {
		t.Errorf("got %+v", a)
	}
	if c := a.Conditions[1]; c.Condition != "room" || *c.MissRate != 0.5 || c.FalseAlarms != 4 || c.FalseAlarmsPerHour != 0.5 {
		t.Errorf("in the room: %+v", c)
	}
	if d := a.Default; d.Setting != 0.55 || *d.MissRate != 0.375 || d.Worst().FalseAlarms != 4 {
		t.Errorf("by default: %+v", d)
	}
	if a = r.Advice[0]; a.Setting != 0.9 || a.Assured || math.Abs(a.HoursNeeded-23.03) > 0.01 || math.Abs(a.FalseAlarmsUpper-2.3026/8) > 1e-4 || a.EndOfSweep != metrics.LeastSensitive {
		t.Errorf("on too little background: %+v", a)
	}

	// The recordings play no part, and may be missing.
	for condition, clips := range table {
		table[condition] = clips[:480]
	}
	a = table.advise(t, []string{"clean", "room"}, []float64{1}, tenths, "a").Advice[0]
	if a.Setting != 0.6 || a.MissRate != nil || a.Conditions[0].MissRate != nil || a.Rank != 0 || a.AsGood != nil {
		t.Errorf("without recordings: %+v", a)
	}
}

func TestRanking(t *testing.T) {
	hears := func(n int) []float64 { return slices.Concat(alike(n, 1), alike(100-n, 0)) }
	table := memoryTable{"clean": corpusOf(60,
		scores{"one too many": {1, 1}, "always": alike(50, 1)},
		scores{"deaf": hears(3), "one too many": hears(78), "always": hears(100), "twin": hears(3)})}
	r := table.advise(t, []string{"clean"}, []float64{1}, tenths, "always", "deaf", "twin", "one too many")
	var got []string
	for _, a := range r.Advice {
		got = append(got, fmt.Sprintf("%d %s %t", a.Rank, a.Engine, a.OverTarget))
	}
	if want := "1 one too many false, 2 deaf false, 2 twin false, 4 always true"; strings.Join(got, ", ") != want {
		t.Errorf("got %s", strings.Join(got, ", "))
	}
	if c := r.Contrasts; len(c) != 3 || !c[0].Separated || c[2].Separated || c[2].Better != "deaf" {
		t.Errorf("the contrasts are %+v", c)
	}
}

func TestOnATieTheFileThatTargetsLoadComesFirst(t *testing.T) {
	table := memoryTable{"clean": corpusOf(60, nil, scores{"a.onnx": alike(9, 1), "a.tflite": alike(9, 1)})}
	r := table.advise(t, []string{"clean"}, []float64{1}, tenths, "a.onnx", "a.tflite")
	r.Engines[0].Model = &metrics.Model{Network: "/a.onnx", TFLite: "/a.tflite"}
	must.OK(t, score.Advise(r, nil))
	if first, second := r.Advice[0], r.Advice[1]; first.Engine != "a.tflite" || second.Rank != 1 {
		t.Errorf("%s is first, and the other has rank %d", first.Engine, second.Rank)
	}
}

func TestALeadThatOneFalseAlarmReversesMayBeChance(t *testing.T) {
	keywords := slices.Concat(alike(200, 0.95), alike(60, 0.65), alike(40, 0.45))
	for alarms, want := range map[int]bool{1: false, 12: true} {
		table := memoryTable{"clean": corpusOf(60, scores{"a": {0.42}, "b": alike(alarms, 0.75)}, scores{"a": keywords, "b": keywords})}
		r := table.advise(t, []string{"clean"}, []float64{1}, tenths, "a", "b")
		if c := r.Contrasts[0]; c.Better != "a" || c.P > 1e-6 || c.Separated != want {
			t.Errorf("with %d false alarms: %+v", alarms, c)
		}
	}
}

func TestClustersWiden(t *testing.T) {
	advise := func(change func(i int, c *heardClip)) metrics.Advice {
		clips := corpusOf(600, scores{"a": alike(4, 1)}, scores{"a": slices.Concat(alike(10, 0), alike(90, 1))})
		for i := range clips {
			change(i, &clips[i])
		}
		return memoryTable{"clean": clips}.advise(t, []string{"clean"}, []float64{1}, tenths, "a").Advice[0]
	}
	width := func(a metrics.Advice) float64 { return a.MissRateInterval.High - a.MissRateInterval.Low }
	apart := advise(func(int, *heardClip) {})
	oneVoice := advise(func(_ int, c *heardClip) { c.Speaker = "me" })
	mixed := advise(func(i int, c *heardClip) { c.Speaker = fmt.Sprint(i % 10) })
	bySpeaker := advise(func(i int, c *heardClip) { c.Speaker = fmt.Sprint(i / 10) })
	byRecording := advise(func(i int, c *heardClip) { c.File = fmt.Sprintf("%d.wav from %d.00 s", i/10, i) })
	if !apart.Assured || !oneVoice.Assured || !mixed.Assured || bySpeaker.Assured || byRecording.FalseAlarmsUpper != bySpeaker.FalseAlarmsUpper {
		t.Errorf("the bounds are %g, %g, %g, %g and %g", apart.FalseAlarmsUpper, oneVoice.FalseAlarmsUpper, mixed.FalseAlarmsUpper, bySpeaker.FalseAlarmsUpper, byRecording.FalseAlarmsUpper)
	}
	// Four together are worth one alarm of four times the size.
	if want := 4 * 3.8897 / 10; math.Abs(bySpeaker.FalseAlarmsUpper-want) > 1e-3 {
		t.Errorf("the bound is %g, want %g", bySpeaker.FalseAlarmsUpper, want)
	}
	if width(oneVoice) != width(apart) || width(mixed) <= width(apart) || width(bySpeaker) < 3*width(apart) {
		t.Errorf("the intervals are %g, %g, %g and %g wide", width(apart), width(oneVoice), width(mixed), width(bySpeaker))
	}
}

// An earlier release's targeted sweep searched each condition by itself.
func TestAdviceFromCurvesThatShareNoStartedSetting(t *testing.T) {
	point := func(setting float64, misses, alarms int) metrics.Point {
		p, err := metrics.NewPoint(setting, metrics.Counts{Hits: 10 - misses, Misses: misses, FalseAlarms: alarms, BackgroundSamples: 3600 * second})
		must.OK(t, err)
		return p
	}
	r := &metrics.Results{
		Options: metrics.Options{Targets: []float64{1}}, RankedAt: 1, Engines: []metrics.Engine{{Engine: "a"}},
		Corpus: metrics.Corpus{BackgroundSeconds: 3600}, Conditions: []metrics.Condition{{Name: "clean"}, {Name: "noisy-10db"}},
		Curves: []metrics.Curve{
			{Engine: "a", Condition: "clean", Points: []metrics.Point{point(0.9, 1, 0)}, NotStarted: []metrics.NotStarted{{Setting: 0.5, Hits: 6, Misses: 4}, {Setting: 0.7, Hits: 8, Misses: 2}}},
			{Engine: "a", Condition: "noisy-10db", Points: []metrics.Point{point(0.7, 4, 0), point(0.75, 3, 0), point(0.9, 2, 5)}, NotStarted: []metrics.NotStarted{{Setting: 0.5, Hits: 4, Misses: 6}}},
		},
	}
	must.OK(t, score.Advise(r, nil))
	if a := r.Advice[0]; a.Setting != 0.7 || *a.MissRate != 0.3 || !a.Conditions[0].Inferred || a.Conditions[1].Inferred || len(r.Warnings) != 1 {
		t.Errorf("got %+v, with the warnings %q", a, r.Warnings)
	}
}
