package deploy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
)

// The knobs, as keys of an engine's spec.
const (
	Window       = "window"
	VAD          = "vad"
	VADWindow    = "vad_window"
	VADModel     = "vad_model"
	TriggerLevel = "trigger_level"
	Refractory   = "refractory"
	Debounce     = "debounce"
)

// A knob that is a number has a range. VAD also takes "on" and "off".
var ranges = map[string]struct {
	least, most float64
	whole       bool
}{
	Window: {1, 100, true}, VADWindow: {1, 100, true}, TriggerLevel: {1, 100, true},
	VAD: {0, 1, false}, Refractory: {0, 60, false}, Debounce: {0, 60, false},
}

var knobHelp = map[string]string{
	Window:       "how many outputs are averaged (default: the manifest's)",
	VAD:          "let a voice detector veto: off (default), on, or its threshold",
	VADWindow:    "how many of the voice detector's outputs are averaged (default: its manifest's)",
	VADModel:     "your own voice detector's file",
	TriggerLevel: "how many scores over the threshold make a detection (default 1)",
	Refractory:   "seconds of pause after a detection (default 2)",
	Debounce:     "seconds in which a further detection is dropped (default 0)",
}

// Knobs declares an engine's, for its definition.
func Knobs(engine string) (options []engines.Option) {
	targets := map[string][]string{}
	for _, h := range hosts {
		for _, name := range h.knobs {
			if h.engine == engine {
				targets[name] = append(targets[name], h.target)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		help := fmt.Sprintf("with --deploy %s: %s", strings.Join(targets[name], " or "), knobHelp[name])
		options = append(options, engines.Option{Name: name, Help: help, Path: name == VADModel, Incidental: true})
	}
	return options
}

// knobs are the options of a spec that has been checked, and has one value for each.
type knobs map[string]string

func (k knobs) number(name string, fallback float64) float64 {
	if v, err := strconv.ParseFloat(k[name], 64); err == nil {
		return v
	}
	return fallback
}

// listensForVoice is false at a threshold of 0, which is how openWakeWord turns its detector off.
func (k knobs) listensForVoice() bool { return k[VAD] == "on" || k.number(VAD, 0) > 0 }

// maxVariants is the most combinations of one spec's knobs.
const maxVariants = 100

// A Variant is a spec with one value for each knob.
type Variant struct {
	engines.Spec
	// Suffix names the values that tell it from the spec's other variants, as in " window=10".
	Suffix string
}

// Variants gives a spec for each combination of the values that its knobs list. It
// refuses a knob that the target does not have, unless the target cannot run the engine at all.
func Variants(target string, spec engines.Spec) ([]Variant, error) {
	variants := []Variant{{Spec: spec}}
	for _, o := range Knobs(spec.Name) {
		list, given := spec.Options[o.Name]
		if !given {
			continue
		}
		if h, err := hostOf(target, spec.Name); target == "" || err == nil && !slices.Contains(h.knobs, o.Name) {
			usage, _, _ := strings.Cut(o.Help, ":")
			return nil, fmt.Errorf("%w: %s= goes %s", engines.ErrOption, o.Name, usage)
		}
		if o.Path {
			continue
		}
		values, err := valuesOf(o.Name, list)
		if err != nil {
			return nil, err
		}
		if len(variants)*len(values) > maxVariants {
			return nil, fmt.Errorf("%w: its lists make more than the limit of %d combinations", engines.ErrOption, maxVariants)
		}
		variants = vary(variants, o.Name, values)
	}
	anyVoice := slices.ContainsFunc(variants, func(v Variant) bool { return knobs(v.Options).listensForVoice() })
	if !anyVoice && spec.Options[VADModel]+spec.Options[VADWindow] != "" {
		return nil, fmt.Errorf("%w: %s= and %s= go with %s=on", engines.ErrOption, VADModel, VADWindow, VAD)
	}
	return variants, nil
}

func vary(variants []Variant, name string, values []string) (all []Variant) {
	for _, v := range variants {
		for _, value := range values {
			next := v
			next.Options = maps.Clone(v.Options)
			next.Options[name] = value
			if len(values) > 1 {
				next.Suffix += " " + name + "=" + value
			}
			all = append(all, next)
		}
	}
	return all
}

// valuesOf reads a list with slashes, and gives each value once, in its plain form.
func valuesOf(name, list string) (values []string, err error) {
	r := ranges[name]
	for text := range strings.SplitSeq(list, "/") {
		text = strings.ToLower(strings.TrimSpace(text))
		v, err := strconv.ParseFloat(text, 64)
		switch {
		case name == VAD && (text == "on" || text == "true"):
			text = "on"
		case name == VAD && (text == "off" || text == "false"):
			text = "off"
		case err == nil && v >= r.least && v <= r.most && (!r.whole || v == math.Trunc(v)):
			text = strconv.FormatFloat(v, 'g', -1, 64)
		default:
			kind := map[bool]string{true: "a whole number", false: "a number"}[r.whole]
			return nil, fmt.Errorf("%w: %s=%s: use %s from %g to %g", engines.ErrOption, name, text, kind, r.least, r.most)
		}
		if !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	return values, nil
}
