package deploy

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

func TestVariants(t *testing.T) {
	for _, c := range []struct {
		target, engine string
		options        map[string]string
		want           string
	}{
		{ESPHome, micro, nil, `[""]`},
		{ESPHome, micro, map[string]string{Window: "3/ 5/5.0", VAD: "off/ON", VADModel: "a/b.json"}, `[" vad=off window=3" " vad=off window=5" " vad=on window=3" " vad=on window=5"]`},
		{Wyoming, open, map[string]string{TriggerLevel: "2", Refractory: "0.50/1"}, `[" refractory=0.5" " refractory=1"]`},
		{ESPHome, open, map[string]string{Debounce: "1"}, `[""]`},
		{"", micro, map[string]string{Window: "3"}, "window= goes with --deploy esphome or wyoming or linux-voice-assistant"},
		{Wyoming1, open, map[string]string{Refractory: "1"}, "refractory= goes with --deploy wyoming or linux"},
		{ESPHome, micro, map[string]string{Window: "2.5"}, "use a whole number from 1 to 100"},
		{ESPHome, micro, map[string]string{VAD: "NaN"}, "use a number from 0 to 1"},
		{ESPHome, micro, map[string]string{VADWindow: "3"}, "go with vad=on"},
		{ESPHome, micro, map[string]string{VAD: "0.1/0.2/0.3/0.4/0.5", VADWindow: "1/2/3/4/5", Window: "1/2/3/4/5"}, "limit of 100"},
	} {
		variants, err := Variants(c.target, engines.Spec{Name: c.engine, Options: c.options})
		var suffixes []string
		for _, v := range variants {
			suffixes = append(suffixes, v.Suffix)
		}
		if got := fmt.Sprintf("%q %v", suffixes, err); !strings.Contains(got, c.want) || err != nil && !errors.Is(err, engines.ErrOption) {
			t.Errorf("%v gave %s, want %s", c.options, got, c.want)
		}
	}
}

func FuzzKnob(f *testing.F) {
	f.Add("on/0.5/ off")
	f.Fuzz(func(t *testing.T, list string) {
		for name := range ranges {
			values, err := valuesOf(name, list)
			if again, _ := valuesOf(name, strings.Join(values, "/")); err == nil && fmt.Sprint(again) != fmt.Sprint(values) {
				t.Errorf("%s=%s gave %v, and then %v", name, list, values, again)
			}
		}
	})
}

func TestESPHomeGetsOneCutoffForEachLevel(t *testing.T) {
	info := engines.Info{DefaultSetting: 0.97, Network: &engines.Network{Step: 480, Rows: 3, Window: 5}}
	for i := 1000; i >= 0; i-- {
		info.Sweep = append(info.Sweep, float64(i)/1000)
	}
	_, err := Rule(ESPHome, engines.Spec{Name: micro}, &info, nil)
	must.OK(t, err)
	for i, cutoff := range info.Sweep {
		if trigger.Quantize(cutoff) != 254-i || len(fmt.Sprint(cutoff)) > 5 || (254-i == 247) != (cutoff == 0.97) {
			t.Fatalf("cutoff %d is %v", i, cutoff)
		}
	}
}

func TestDebounceIsInWholeStepsUpToThirty(t *testing.T) {
	for seconds, steps := range map[string]int64{"0": 0, "0.08": 2, "1": 14, "10": 31} {
		r, err := Rule(OpenWakeWord, engines.Spec{Name: open, Options: map[string]string{Debounce: seconds}}, &engines.Info{FrameLength: 1280}, nil)
		must.OK(t, err)
		if r.HoldOff != 1280*steps {
			t.Errorf("%s s holds off for %d samples", seconds, r.HoldOff)
		}
	}
}
