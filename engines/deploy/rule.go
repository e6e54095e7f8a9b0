package deploy

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// Configure gives the configuration in which a target runs a model, and that of its voice detector if it has one.
// The error wraps engines.ErrCannotRun for an engine that the target has no rule for.
func Configure(target, engine string, given engines.Config) (model engines.Config, voice *engines.Config, err error) {
	h, err := hostOf(target, engine)
	if err != nil {
		return model, nil, err
	}
	model = given
	model.Unsmoothed = true
	model.Options = map[string]string{}
	maps.Copy(model.Options, given.Options)
	for name, value := range h.options {
		if other := given.Options[name]; other != "" && other != value {
			return model, nil, fmt.Errorf("%w: %s=%s: %s has %s=%s", engines.ErrOption, name, other, h.upstream, name, value)
		}
		model.Options[name] = value
	}
	if !knobs(given.Options).listensForVoice() {
		return model, nil, nil
	}
	voice = &engines.Config{Keyword: given.Keyword, Home: given.Home, Unsmoothed: true, Voice: true, Options: map[string]string{}}
	for _, name := range []string{VADModel, "quantiser", "library"} {
		if value := model.Options[name]; value != "" {
			voice.Options[name] = value
		}
	}
	return model, voice, nil
}

// pymicroRow is the number of samples from one of pymicro-wakeword's feature rows to the next, whatever the manifest says.
const pymicroRow = 160

// Rule gives a target's rule for a model that has been described, and its voice detector if it has one.
// It changes the model's sweep and default setting to those of the target.
func Rule(target string, spec engines.Spec, model, voice *engines.Info) (*trigger.Deployed, error) {
	h, err := hostOf(target, spec.Name)
	if err != nil {
		return nil, err
	}
	k := knobs(spec.Options)
	r := &trigger.Deployed{Target: target, Upstream: h.upstream, Step: int64(model.FrameLength)}
	if n := model.Network; n != nil {
		if target != ESPHome && n.Step != int64(n.Rows)*pymicroRow {
			return nil, fmt.Errorf("%w: %s runs only models that take features every 10 ms, as version 2 does", engines.ErrCannotRun, h.upstream)
		}
		r.Step = n.Step
		r.Window = int(k.number(Window, float64(n.Window)))
		r.Scale = n.Scale
	}
	if target == ESPHome {
		if model.Network.Floats {
			return nil, fmt.Errorf("%w: the model needs the operator DEQUANTIZE, which %s lacks", engines.ErrCannotRun, h.upstream)
		}
		r.Rows = model.Network.Rows
		model.Sweep = expressible(model.Sweep, model.DefaultSetting)
	}
	model.Sweep = slices.DeleteFunc(slices.Clone(model.Sweep), func(setting float64) bool { return setting < h.lowest })
	h.rule(r, k)
	if hasManifest := hasExtension(k["model"], ".json"); h.threshold > 0 && !hasManifest {
		model.DefaultSetting = h.threshold
	}
	if voice == nil {
		return r, nil
	}
	r.Voice = &trigger.Voice{Model: k[VADModel], Threshold: k.number(VAD, voice.DefaultSetting)}
	if n := voice.Network; n != nil {
		if n.Step != r.Step || n.Rows != r.Rows {
			return nil, fmt.Errorf("%w: the model and the voice detector take their features at different steps, as versions 1 and 2 do", engines.ErrCannotRun)
		}
		r.Voice.Window = int(k.number(VADWindow, float64(n.Window)))
	}
	return r, nil
}

// expressible keeps one cutoff for each 8-bit value that a falling sweep has, in as few digits as give that value.
func expressible(sweep []float64, usual float64) []float64 {
	cutoffs := map[int]float64{}
	for _, setting := range sweep {
		// No sum of outputs exceeds 255 for each.
		level := min(254, trigger.Quantize(setting))
		cutoffs[level] = math.Floor(float64(level)/255*1000+1) / 1000
	}
	cutoffs[trigger.Quantize(usual)] = usual
	sweep = slices.Sorted(maps.Values(cutoffs))
	slices.Reverse(sweep)
	return sweep
}
