package deploy_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

const (
	micro = "microwakeword"
	open  = "openwakeword"
)

func measured(target, engine string, model *deploy.Model) deploy.Measured {
	rule := &trigger.Deployed{Target: target, Upstream: "It", Window: 7, Level: 3, Seconds: 1.5}
	return deploy.Measured{Engine: engine, Keyword: "hey jarvis", Rule: rule, Model: model}
}

func TestLinesHaveEveryKnob(t *testing.T) {
	gated := func(m deploy.Measured) deploy.Measured {
		m.Rule.Voice = &trigger.Voice{Threshold: 0.25, Window: 4}
		m.Voice = &deploy.Model{Network: "/v/v.onnx", Manifest: "/v/v.json"}
		return m
	}
	old := func(m deploy.Measured) deploy.Measured {
		m.Options = map[string]string{"version": "1"}
		return m
	}
	onnx := &deploy.Model{Network: "/m/kit_v2.onnx"}
	both := &deploy.Model{Network: "/m/kit.onnx", TFLite: "/m/kit.tflite"}
	bare := &deploy.Model{Network: "/m/alexa.tflite"}
	for _, c := range []struct {
		m    deploy.Measured
		want []string
	}{
		{gated(measured("esphome", micro, nil)), wants("    - model: hey_jarvis\n      probability_cutoff: 0.000001\n      sliding_window_size: 7\n" +
			"  vad:\n    model: \"/v/v.json\"\n    probability_cutoff: 0.25\n    sliding_window_size: 4\n")},
		{old(measured("esphome", micro, nil)), wants("model: github://esphome/micro-wake-word-models/models/hey_jarvis.json\n")},
		{measured("esphome", micro, bare), wants(`# It cannot load "/m/alexa.tflite" without a manifest`, `model: "/m/alexa.json"`)},
		{measured("esphome", micro, &deploy.Model{Network: "/m/b.tflite", Manifest: "/m/a.json", Misnamed: true}), wants(`# In "/m/a.json", set "model" to "/m/b.tflite"`)},
		{measured("wyoming", open, onnx), wants(`Convert it to "/m/kit_v2.tflite"`, `word "kit"`, "\n--threshold 0.000001 --trigger-level 3 --refractory-seconds 1.5 --custom-model-dir /m\n")},
		{measured("wyoming", micro, nil), wants(`"probability_cutoff": 0.000001, "sliding_window_size": 7`, "\n--refractory-seconds 1.5 --custom-model-dir models\n")},
		{old(measured("wyoming", micro, nil)), wants("cannot run a version 1 model")},
		{measured("wyoming-1", open, both), wants(`use "/m/kit.tflite"`, "\n--threshold 0.000001 --trigger-level 3 --custom-model-dir /m --preload-model kit\n")},
		{measured("wyoming-1", open, bare), wants(`has its own "alexa"`)},
		{measured("linux-voice-assistant", open, nil), wants(`{"active_wake_words": ["hey_jarvis_v0.1"], "wake_word_1_sensitivity": 0.000001}`, "--refractory-seconds 1.5\n")},
		{measured("linux-voice-assistant", open, both), wants(`save this as "/m/kit.json"`, `"model": "kit.tflite"`, "--wake-word-dir /m\n")},
		{measured("linux-voice-assistant", micro, nil), wants(`"sliding_window_size": 7`, `["hey_jarvis"]`)},
		{gated(measured("openwakeword", open, bare)), wants(`(wakeword_models=["/m/alexa.tflite"], inference_framework="tflite", vad_threshold=0.25)`,
			`VAD(model_path="/v/v.onnx")`, `predict(frame, threshold={"alexa": 0.000001}, debounce_time=1.5)["alexa"] >= 0.000001`)},
		{measured("ovos", open, onnx), wants(`"wake_word": "hey_jarvis"`, `"models": ["/m/kit_v2.onnx"]`, `"inference_framework": "onnx"`)},
	} {
		lines := deploy.Lines(c.m, 1e-6)
		if got, want := deploy.NeedsConversion(c.m), c.m.Model == onnx && c.m.Rule.Target == "wyoming"; got != want {
			t.Errorf("%s: needs conversion is %t", lines, got)
		}
		for _, want := range c.want {
			if !strings.Contains(lines, want) {
				t.Errorf("the lines for %s lack %q:\n%s", c.m.Rule.Target, want, lines)
			}
		}
	}
}

var awkwardNames = []string{"a b", `it's "x"`, "$HOME ${x} <% y %>", "!secret a", "a: b # c", "line\nbreak\n", "größe 声 🎤", `back\n`, "`id`;\x1b[0m\u202e\u2028\u0085"}

func TestLinesReadBackAsTheyWereMeant(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range awkwardNames {
		dir := filepath.Join(t.TempDir(), name)
		must.OK(t, os.Mkdir(dir, 0o755))
		model := &deploy.Model{Network: filepath.Join(dir, name+".tflite"), Manifest: filepath.Join(dir, name+".json")}
		must.OK(t, os.WriteFile(model.Network, nil, 0o644))
		must.OK(t, os.WriteFile(model.Manifest, nil, 0o644))
		setting := random.Float64()
		lines := func(target, engine string) string {
			text := deploy.Lines(measured(target, engine, model), setting)
			if flat := strings.ReplaceAll(text, "\n", ""); plain.Text(flat) != flat {
				t.Errorf("a terminal would not show %q", text)
			}
			return text
		}
		for file, text := range map[string]string{model.Manifest: lines("esphome", micro), model.Network: lines("ovos", open)} {
			d, err := readDevice(t, t.TempDir(), text, file == model.Manifest, false)
			must.OK(t, err)
			c, err := d.Choose(deploy.Choice{}, "")
			must.OK(t, err)
			if spec := c.Specs[0]; spec.Options["model"] != file || spec.Settings[0] != setting {
				t.Errorf("%s\nreads back as %v", text, spec)
			}
		}
		script := strings.Replace(lines("wyoming-1", open), "\n--threshold", "\nprintf '%s\\0' --threshold", 1)
		out, err := exec.CommandContext(t.Context(), "bash", "-c", script).Output()
		must.OK(t, err)
		if !strings.HasSuffix(string(out), "\x00"+dir+"\x00--preload-model\x00"+name+"\x00") {
			t.Errorf("%s\ngives the shell %q", script, out)
		}
	}
}
