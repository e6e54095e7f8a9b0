package report_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

func tableOf(t *testing.T, r *metrics.Results) string {
	t.Helper()
	var b bytes.Buffer
	must.OK(t, report.Table(&b, r))
	return b.String()
}

func TestTheAnswerSaysHowSureTheLeadIs(t *testing.T) {
	for want, level := range map[string]string{
		"Its lead is more than chance.":                                       "cd",
		"The data cannot separate it from b or d, so its lead may be chance.": "ab ad",
	} {
		r := results(t, "d", "c", "b", "a")
		for pair := range strings.FieldsSeq("ab ac bc ad cd") {
			r.Contrasts = append(r.Contrasts, metrics.Contrast{Better: pair[:1], Worse: pair[1:], Separated: !strings.Contains(level, pair)})
		}
		for _, text := range []string{tableOf(t, r), pageOf(t, r)} {
			wantIn(t, text, "Use a at setting 1e-5.", "miss the word 17.0% of the time", "about 0.5 times in an hour of sound like the background, and perhaps 1.33.", want)
		}
	}
}

func TestAModelThatTheDeviceCannotLoadGivesWay(t *testing.T) {
	r := results(t, "b", "a")
	for i, a := range r.Advice {
		r.Advice[i].Config = "the lines of " + a.Engine
		r.Advice[i].NeedsConversion = a.Engine == "a"
	}
	for _, text := range []string{tableOf(t, r), pageOf(t, r)} {
		wantIn(t, text, "Use b at", "the lines of b", "a ranks first, with 19.0% missed, but the device cannot load it")
	}
}

func TestMeasuredRoomsAreCounted(t *testing.T) {
	r := results(t, "a")
	r.Corpus.Rooms = 2
	wantIn(t, tableOf(t, r), "in 9 clips, with 2 measured rooms.")
}

func TestWhenEveryEngineIsOverTheTarget(t *testing.T) {
	r := results(t, "a", "b")
	r.Options.Targets = []float64{0.01}
	r.RankedAt = 0.01
	wantIn(t, tableOf(t, advised(t, r)), "No engine stays within 0.01 false alarms per hour. The nearest is b at setting 1e-5.", "over the target")
}

func TestAnEngineThatHeardNothingIsNotAdvised(t *testing.T) {
	r := results(t, "a")
	r.Advice[0].MissRate = new(1.0)
	r.Advice[0].Config = "probability_cutoff"
	r.RankedAt = r.Advice[0].Target
	r.Advice[0].OverTarget = false
	text := tableOf(t, r)
	wantIn(t, text, "No engine heard any of the recordings")
	if strings.Contains(text, "Use a") || strings.Contains(text, "probability_cutoff") {
		t.Error(text)
	}
}

func TestAnEngineThatMissesMostIsNotAdvised(t *testing.T) {
	r := results(t, "a")
	for _, a := range r.Advice {
		a.Conditions[0].MissRate = new(0.6)
	}
	text := tableOf(t, r)
	wantIn(t, text, "The best is a at setting 1e-5, but it hears under half", "Check that the models")
	if strings.Contains(text, "Use a") {
		t.Error(text)
	}
}

func TestModelsThatDidNotRunShareTheirReason(t *testing.T) {
	r := results(t, "a")
	r.Absent = []metrics.Problem{{Engine: "b", Reason: "too old"}, {Engine: "c", Reason: "too new"}, {Engine: "d", Reason: "too old"}}
	for _, text := range []string{tableOf(t, r), pageOf(t, r)} {
		wantIn(t, text, "Not run: b and d: too old", "Not run: c: too new")
	}
}

func TestOneSettingIsNotCalledAChoice(t *testing.T) {
	r := results(t, "a")
	r.Curves[0].Points = r.Curves[0].Points[:1]
	text := tableOf(t, advised(t, r))
	wantIn(t, text, "Only one setting was measured for a")
	if strings.Contains(text, "fewest false alarms") || strings.Contains(text, "most sensitive") {
		t.Error(text)
	}
}

func TestTheAdviceHasItsDetail(t *testing.T) {
	r := withDetail(results(t, "a"), metrics.Detail{TooSlow: 1.5, Delay: &metrics.Delay{Median: 0.25}, NegativesAccepted: new(metrics.NewShare("", 1, 4))})
	r.Engines[0].DefaultSetting = new(1e-10)
	wantIn(t, tableOf(t, advised(t, r)), "0.25 s (cannot keep up)  25.0% accepted\n", "a cannot keep up: it needs 1.50 s",
		"default setting\nENGINE  SETTING  MISSED  95% INTERVAL  FALSE ALARMS/H\na       1e-10    10.0%")
	r.Engines[0].DefaultSetting = new(0.5)
	wantIn(t, tableOf(t, advised(t, r)), "The default setting was not measured for a (0.5)")
}

func TestTheDefaultSettingHasItsNearMisses(t *testing.T) {
	r := withDetail(results(t, "a"), metrics.Detail{NegativesAccepted: new(metrics.NewShare("", 1, 8))})
	r.Corpus.Negatives = 10
	r.Curves[0].Points[1].NegativesAccepted = new(3)
	r.Engines[0].DefaultSetting = new(1e-10)
	wantIn(t, tableOf(t, advised(t, r)), "  NEAR MISSES\na       1e-10 ", "  37.5% accepted\n")
}

func TestFiftyModelsShareTheirCaveats(t *testing.T) {
	r := results(t, "a")
	r.Profile = &metrics.Profile{}
	first := r.Curves[0]
	r.Engines, r.Curves = nil, nil
	for i := range 50 {
		first.Engine = fmt.Sprint("m", i)
		e := metrics.Engine{Engine: first.Engine, Note: "run by other code"}
		r.Engines = append(r.Engines, e)
		r.Curves = append(r.Curves, first)
		r.Profile.Engines = append(r.Profile.Engines, metrics.Cost{Engine: e, CPUPercent: 1, Warnings: []string{fmt.Sprintf("other work kept %d cores busy", i)}})
	}
	advised(t, r)
	for _, text := range []string{tableOf(t, r), pageOf(t, r)} {
		for _, caveat := range []string{"run by other code", "cores busy", "No setting assures", "The sweep ends", "cannot assure", "No condition has a room"} {
			if n := strings.Count(text, caveat); n != 1 {
				t.Errorf("%q is said %d times", caveat, n)
			}
		}
		wantIn(t, text, "m0, m1, m2 and 47 others", "m49")
	}
}

func TestARunInARoomHasNoNoteOnRooms(t *testing.T) {
	r := results(t, "a")
	r.Conditions[0].Name, r.Curves[0].Condition = "room+talker", "room+talker"
	if text := tableOf(t, advised(t, r)); strings.Contains(text, "No condition has a room") {
		t.Error(text)
	}
}
