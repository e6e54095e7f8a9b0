package openwakeword

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

const exampleManifest = `{"type": "openWakeWord", "wake_word": "Mine", "model": "head.onnx", "openWakeWord": {"probability_cutoff": 0.7}}`

func TestManifest(t *testing.T) {
	head := saved(t, "head.onnx", encodeONNX(written(13, small)))
	path := filepath.Join(filepath.Dir(head), "mine.json")
	for text, want := range map[string]float64{exampleManifest: 0.7, `{"type": "openWakeWord", "model": "head.onnx"}`: 0.5} {
		must.OK(t, os.WriteFile(path, []byte(text), 0o644))
		info, err := described(t, "model="+path)
		must.OK(t, err)
		if info.DefaultSetting != want || !slices.Contains(info.Sweep, want) || !slices.Contains(info.Paths, head) || !slices.Contains(info.Paths, path) {
			t.Errorf("%s: got %+v", text, info)
		}
	}
}

func TestManifestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		exampleManifest: "head.onnx: no such file",
		strings.Replace(exampleManifest, "0.7", "70", 1):            "probability_cutoff is 70",
		strings.Replace(exampleManifest, "0.7", `"high"`, 1):        "probability_cutoff cannot be a JSON string",
		strings.Replace(exampleManifest, "head.onnx", "my.json", 1): "model must name a head",
		`{"micro": {}}`:       "try microwakeword:model=",
		`{"type": "precise"}`: `type is "precise"`,
		`{"type": `:           "not a JSON manifest",
	} {
		if _, err := described(t, "model="+saved(t, "my.json", []byte(text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte(exampleManifest))
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := parseManifest(data); err == nil && (m.model == "" || m.threshold <= 0 || m.threshold > 1) {
			t.Errorf("accepted %+v", m)
		}
	})
}
