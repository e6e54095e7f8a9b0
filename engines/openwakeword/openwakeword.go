// Package openwakeword registers openWakeWord. It runs upstream's ONNX files
// natively, or on ONNX Runtime as upstream does.
package openwakeword

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
)

const (
	name = "openwakeword"
	// version is the release of upstream whose streaming this package follows.
	version = "0.6.0"
	// leastThreshold is the lowest setting.
	leastThreshold = 1e-6
)

func init() {
	engines.Register(engines.Definition{
		Name:    name,
		Licence: "models CC BY-NC-SA 4.0, for non-commercial use only (David Scripka)",
		Setting: engines.Setting{Help: "least score; smaller is more sensitive", Min: leastThreshold, Max: 1},
		Options: append([]engines.Option{
			{Name: "model", Path: true, Help: "a head (.onnx or .tflite), or its manifest (.json)"},
			{Name: "runtime", Help: "native (the default), or onnx to run on ONNX Runtime as upstream does"},
			{Name: "class", Help: "which output is the keyword's, from 0, for a head with several"},
			{Name: "frontend", Help: "whose features the head gets: openwakeword or livekit (default: auto, which tells from the head's file)"},
			{Name: "melspectrogram", Path: true, Help: "melspectrogram.onnx (default: beside the head, or the installed one)"},
			{Name: "embedding", Path: true, Help: "embedding_model.onnx (default: beside the head, or the installed one)"},
			{Name: "library", Path: true, Help: "your own libonnxruntime.so, 1.23 or later"},
		}, deploy.Knobs(name)...),
		ModelTypes:   []string{".json", ".onnx", ".tflite"},
		Describe:     describe,
		Open:         open,
		OpenTogether: openTogether,
		Inventory:    inventory,
	})
}

func inventory(dir string) (engines.Inventory, error) {
	_, err := describe(engines.Config{Keyword: "alexa", Home: dir})
	return engines.Inventory{Version: version, Keywords: installed(dir).Keywords(), AnyKeyword: "model=FILE"}, err
}

func describe(c engines.Config) (engines.Info, error) {
	if c.Voice {
		return describeSilero(c)
	}
	s, err := configure(c)
	if err != nil {
		return engines.Info{}, err
	}
	class, hashes, err := s.try()
	if err != nil {
		return engines.Info{}, err
	}
	info := engines.Info{
		Version: version, FrameLength: features.Step, Scores: true, Sweep: sweep(s.threshold), DefaultSetting: s.threshold,
		Runtime: "native",
		Options: map[string]string{"kernel": s.kernel.Name},
		Note:    "run by piwwbench's own incremental code, so its CPU and memory are not upstream's, which are several times higher: runtime=onnx measures those",
	}
	if s.runtimeVersion != "" {
		info.Runtime, info.Options = "onnxruntime", map[string]string{"onnxruntime": s.runtimeVersion}
		info.Note = "run as upstream runs it, on ONNX Runtime with one thread, but without upstream's Python"
		if s.nativeHead() {
			info.Options["head"] = "native"
			info.Note += "; its TensorFlow Lite head, a small part of the work, runs natively"
		}
	}
	if s.class != "" {
		info.Options["class"] = strconv.Itoa(class)
	}
	// openWakeWord's own front end goes unnamed, so that results stored without this option stay valid.
	if s.livekit {
		info.Options["frontend"] = livekit
		info.Note += "; it gets its features as in livekit-wakeword " + livekitVersion
	} else {
		info.Memory = 25 * features.Step // a head sees 16 embeddings, and each of those 0.76 s
	}
	info.Paths = slices.Sorted(maps.Values(s.files))
	info.Files = hashes
	// Heads share an embedding that comes from the same files on the same runtime and front end.
	info.Shares = fmt.Sprint(frontOf(hashes), s.livekit)
	return info, nil
}

func open(c engines.Config, _ float64) (engines.Engine, error) {
	if c.Voice {
		return openSilero(c)
	}
	s, err := configure(c)
	if err != nil {
		return nil, err
	}
	return openStream(s)
}

// sweep runs from 0.9999992 to 0.011 in even steps of the logit, because scores crowd near 1. It includes the default setting.
func sweep(threshold float64) []float64 {
	settings := []float64{threshold}
	for logit := 14.0; logit >= -4.5; logit -= 0.25 {
		// Two significant digits of the distance to the nearer end keep the settings readable.
		scale := math.Pow(10, 1-math.Floor(math.Log10(1/(1+math.Exp(math.Abs(logit))))))
		settings = append(settings, math.Round(scale/(1+math.Exp(-logit)))/scale)
	}
	slices.Sort(settings)
	slices.Reverse(settings)
	return slices.Compact(settings)
}
