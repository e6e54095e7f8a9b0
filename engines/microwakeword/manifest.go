package microwakeword

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/piwwbench/piwwbench/internal/plain"
)

const (
	maxWindow = 100
	// maxStep is the front end's window: a longer step would skip audio.
	maxStep = 30
)

// A manifest says how to run a model.
type manifest struct {
	// model is the TensorFlow Lite file, relative to the manifest.
	model  string
	cutoff float64
	// window is the number of outputs that are averaged.
	window int
	// step is the milliseconds between feature rows.
	step int
}

// assumed stands in for a missing manifest. These are the values of most version 2 models.
var assumed = manifest{cutoff: 0.97, window: 5, step: 10}

func parseManifest(data []byte) (manifest, error) {
	var file struct {
		Type    string
		Model   string
		Version json.Number
		Micro   *struct {
			Cutoff   json.Number `json:"probability_cutoff"`
			Window   json.Number `json:"sliding_window_size"`
			WindowV1 json.Number `json:"sliding_window_average_size"`
			Step     json.Number `json:"feature_step_size"`
		}
	}
	data, err := plain.Decode(data)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &mismatch) && mismatch.Field != "":
		return manifest{}, fmt.Errorf("%s cannot be a JSON %s", strings.ToLower(mismatch.Field), mismatch.Value)
	case err != nil && bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")):
		return manifest{}, errors.New("a web page, not a manifest: download the raw file")
	case err != nil:
		return manifest{}, fmt.Errorf("not a JSON manifest: %w", err)
	case file.Type != "" && file.Type != "micro":
		return manifest{}, fmt.Errorf(`type is %.40q, not "micro"`, file.Type)
	case file.Micro == nil:
		return manifest{}, errors.New("micro is missing: not a microWakeWord manifest")
	}
	micro := file.Micro
	version, err := whole("version", file.Version, 2)
	if err != nil {
		return manifest{}, err
	}
	windowField := "micro.sliding_window_size"
	if version == 1 {
		windowField, micro.Step = "micro.sliding_window_average_size", cmp.Or(micro.Step, "20")
	}
	m := manifest{model: file.Model}
	if m.cutoff, err = micro.Cutoff.Float64(); err != nil || m.cutoff <= 0 || m.cutoff > 1 {
		return m, fmt.Errorf("micro.probability_cutoff is %.40s; it must be above 0 and at most 1", cmp.Or(micro.Cutoff, "missing"))
	}
	if m.window, err = whole(windowField, cmp.Or(micro.Window, micro.WindowV1), maxWindow); err != nil {
		return m, err
	}
	m.step, err = whole("micro.feature_step_size", micro.Step, maxStep)
	return m, err
}

func whole(field string, text json.Number, most int) (int, error) {
	v, err := text.Float64()
	if err != nil || v < 1 || v > float64(most) || v != float64(int(v)) {
		return 0, fmt.Errorf("%s is %.40s; it must be a whole number from 1 to %d", field, cmp.Or(text, "missing"), most)
	}
	return int(v), nil
}
