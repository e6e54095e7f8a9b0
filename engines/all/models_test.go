package all_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestAFolderOfModels(t *testing.T) {
	models, dir := testenv.Data(t, "data/models"), t.TempDir()
	for name, from := range map[string]string{
		"heads/alexa.onnx":           "openwakeword/alexa_v0.1.onnx",
		"heads/alexa.tflite":         "openwakeword/alexa_v0.1.tflite",
		"heads/a, b=c.ONNX":          "openwakeword/hey_rhasspy_v0.1.onnx",
		"heads/template.onnx":        "openwakeword/hey_jarvis_v0.1.onnx",
		"heads/embedding_model.onnx": "openwakeword/embedding_model.onnx",
		"heads/melspectrogram.onnx":  "openwakeword/melspectrogram.onnx",
		"v2/alexa.json":              "microwakeword/v2/alexa.json",
		"v2/alexa.tflite":            "microwakeword/v2/alexa.tflite",
		"v2/bare.tflite":             "microwakeword/v2/okay_nabu.tflite",
		"v2/lonely.json":             "microwakeword/v2/hey_jarvis.json",
		"v2/._alexa.tflite":          "microwakeword/v2/alexa.json",
		"broken.onnx":                "microwakeword/v2/alexa.json",
		"notes.txt":                  "microwakeword/v2/alexa.json",
	} {
		must.OK(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must.OK(t, os.WriteFile(filepath.Join(dir, name), must.Read(t, models, from), 0o644))
	}
	t.Chdir(dir)
	c, err := worker.ChooseWithModels(t.Context(), []engines.Spec{{Name: "template"}}, []string{".", "v2/../heads/", "v2/"}, "alexa", worker.Options{})
	must.OK(t, err)
	var got []string
	for _, e := range c.Ready {
		got = append(got, e.Label+" on "+e.Spec.Name)
	}
	for _, p := range c.Absent {
		got = append(got, "not "+p.Label)
	}
	want := []string{
		"template on template", "a, b=c on openwakeword", "alexa.json on microwakeword", "alexa.onnx on openwakeword", "alexa.tflite on openwakeword",
		"bare on microwakeword", "template.onnx on openwakeword", "not v2/lonely.json", "not broken.onnx",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(c.Failed) > 0 {
		t.Error(diff, c.Failed)
	}
	for path, want := range map[string]string{dir + "/broken.onnx": "no model file loads", t.TempDir(): "no file there ends in .json, .onnx, .tflite", dir + "/gone": "no such file"} {
		if _, err := worker.ChooseWithModels(t.Context(), nil, []string{path}, "alexa", worker.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
