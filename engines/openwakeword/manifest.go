package openwakeword

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// defaultThreshold is upstream's, for a head whose manifest gives no other.
const defaultThreshold = 0.5

// A manifest is linux-voice-assistant's description of a head.
type manifest struct {
	// model is the head's file, relative to the manifest.
	model     string
	threshold float64
}

func isManifest(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// followManifest replaces the manifest that model= gave with the head that it names.
func (s *setup) followManifest() error {
	path := s.files["model"]
	data, err := onnx.ReadFile(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	m, err := parseManifest(data)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	head := disk.Within(filepath.Dir(path), m.model)
	if _, err := os.Stat(head); err != nil {
		return fmt.Errorf("%s: model: %w", path, err)
	}
	s.files["model"] = head
	s.files["model_manifest"] = path
	s.threshold = m.threshold
	return nil
}

func parseManifest(data []byte) (manifest, error) {
	var file struct {
		Type, Model  string
		Micro        json.RawMessage
		OpenWakeWord struct {
			Cutoff float64 `json:"probability_cutoff"`
		}
	}
	file.OpenWakeWord.Cutoff = defaultThreshold
	data, err := plain.Decode(data)
	if err != nil {
		return manifest{}, err
	}
	err = json.Unmarshal(data, &file)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return manifest{}, fmt.Errorf("%s cannot be a JSON %s", strings.ToLower(mismatch.Field), mismatch.Value)
	}
	m := manifest{model: file.Model, threshold: file.OpenWakeWord.Cutoff}
	switch {
	case err != nil:
		return m, fmt.Errorf("not a JSON manifest: %w", err)
	case file.Type == "micro" || file.Type == "" && file.Micro != nil:
		return m, errors.New("it is a microWakeWord manifest: try microwakeword:model=")
	case !strings.EqualFold(file.Type, "openWakeWord"):
		return m, fmt.Errorf(`type is %.40q, not "openWakeWord"`, file.Type)
	case m.model == "" || isManifest(m.model):
		return m, errors.New("model must name a head's .onnx or .tflite file")
	case m.threshold < leastThreshold || m.threshold > 1:
		return m, fmt.Errorf("openWakeWord.probability_cutoff is %g; it must be from %g to 1", m.threshold, leastThreshold)
	}
	return m, nil
}
