//go:build upstream

package upstream

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// awkwardCopy copies a folder to one whose name means something in YAML, JSON, ESPHome and the shell.
func awkwardCopy(t *testing.T, from string) string {
	dir := filepath.Join(t.TempDir(), `it's "größe" ${name} $name #1: !secret a\b`)
	must.OK(t, os.CopyFS(dir, os.DirFS(from)))
	return dir
}

func specWith(engine string, setting float64, options map[string]string) string {
	return engines.Spec{Name: engine, Settings: []float64{setting}, Options: options}.String()
}

// offline runs a program with a home of its own, and a proxy that nothing can be fetched through.
func offline(t *testing.T, stdin []byte, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), made(t, program), args...)
	cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "PIWWBENCH_HOME=" + disk.Home(), "LANG=C.UTF-8",
		"https_proxy=none://", "http_proxy=none://", "ORT_DISABLE_TELEMETRY=1", "OMP_NUM_THREADS=1"}
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	return out
}

const esphomeDevice = `substitutions: {name: kitchen}
esphome: {name: $name}
esp32: {board: esp32-s3-devkitc-1, framework: {type: esp-idf}}
i2s_audio: {i2s_lrclk_pin: GPIO4, i2s_bclk_pin: GPIO5}
microphone: [{platform: i2s_audio, adc_type: external, i2s_din_pin: GPIO6}]
`

func TestESPHomeAcceptsOurYAML(t *testing.T) {
	t.Parallel()
	models := awkwardCopy(t, filepath.Join(disk.EngineDir(disk.Home(), "microwakeword"), "v2"))
	advised := benchmark(t, "--deploy", "esphome", "--engine", specWith("microwakeword", 0.8123456789, map[string]string{
		"model": filepath.Join(models, "alexa.json"), "window": "9", "vad": "0.00001", "vad_window": "3", "vad_model": filepath.Join(models, "vad.json"),
	}))
	ours := filepath.Join(t.TempDir(), "device.yaml")
	must.OK(t, os.WriteFile(ours, []byte(esphomeDevice+advised.Advice[0].Config), 0o644))
	offline(t, nil, "build/upstream/esphome/bin/python", "-m", "esphome", "config", ours)
	if again := benchmark(t, "--esphome-yaml", ours); again.Advice[0].Config != advised.Advice[0].Config {
		t.Errorf("we advised\n%s\nand measured it as\n%s", advised.Advice[0].Config, again.Advice[0].Config)
	}
}

// What ESPHome makes of packages and substitutions shows in its output, which has none.
func TestWeReadPackagesAsESPHomeDoes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must.OK(t, os.CopyFS(dir, os.DirFS(disk.EngineDir(disk.Home(), "microwakeword"))))
	for name, text := range map[string]string{
		"base.yaml": `defaults: {word: hey_jarvis}
substitutions: {cutoff: 50%, window: 7}
micro_wake_word:
  vad: {model: v2/vad.json, probability_cutoff: 5%}
  models:
    - {id: first, model: "v2/${word}.json", probability_cutoff: $cutoff, sliding_window_size: 3}
    - {id: second, model: v2/alexa.json}
`,
		"device.yaml": strings.Replace(esphomeDevice, "{name: kitchen}", "{name: kitchen, cutoff: 83%}", 1) + `packages:
  base: !include {file: base.yaml, vars: {word: alexa}}
micro_wake_word:
  vad: {sliding_window_size: 2}
  models: [{id: !extend first, sliding_window_size: $window}, {id: !remove second}]
`,
	} {
		must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	written := filepath.Join(dir, "device.yaml")
	resolved := filepath.Join(dir, "resolved.yaml")
	must.OK(t, os.WriteFile(resolved, offline(t, nil, "build/upstream/esphome/bin/python", "-m", "esphome", "config", written), 0o644))
	ours := benchmark(t, "--esphome-yaml", written).Advice[0].Config
	theirs := benchmark(t, "--esphome-yaml", resolved).Advice[0].Config
	if ours != theirs || !strings.Contains(ours, "cutoff: 0.83\n      sliding_window_size: 7\n") {
		t.Errorf("we read\n%s\nand ESPHome\n%s", ours, theirs)
	}
}

func TestWyomingStartsWithOurFlags(t *testing.T) {
	t.Parallel()
	own := filepath.Join(awkwardCopy(t, t.TempDir()), "my word.tflite")
	head, err := os.ReadFile(testenv.Data(t, "data/models/openwakeword/alexa_v0.1.tflite"))
	must.OK(t, err)
	must.OK(t, os.WriteFile(own, head, 0o644))
	corpus := []string{"--keyword", "alexa", "--background", filepath.Join(testenv.Root(), "internal/sample/data/background/00.flac"), "--positives"}
	for i := range 5 {
		corpus = append(corpus, filepath.Join(testenv.Data(t, "data/keywords/alexa"), fmt.Sprint(8*i, ".flac")))
	}
	// The levels are on either side of the number of steps for which the word scores high.
	for level, want := range map[string]int{"4": 5, "9": 0} {
		t.Run("level "+level, func(t *testing.T) {
			t.Parallel()
			run := func(args ...string) *metrics.Results { return benchmark(t, slices.Concat(corpus, args)...) }
			advised := run("--deploy", "wyoming-1", "--engine", specWith("openwakeword", 0.99, map[string]string{"model": own, "trigger_level": level}))
			flags, err := shlex.Split(advised.Advice[0].Config)
			must.OK(t, err)
			service := run("--engine", "wyoming:name=my word,uri="+serve(t, "wyoming-openwakeword", "wyoming_openwakeword", flags...))
			predicted := advised.Curves[0].Points[0]
			heard := service.Curves[0].Points[0]
			if predicted.Hits != want || heard.Hits != want || heard.FalseAlarms != predicted.FalseAlarms {
				t.Errorf("we predicted %+v and the service gave %+v, want %d hits", predicted, heard, want)
			}
		})
	}
}

// keywordsAndSpeech is recordings of "alexa" with 2.5 s between them, and then read speech.
func keywordsAndSpeech(t *testing.T, keywords, passages int) []int16 {
	var samples []int16
	add := func(folder string, n int, gap []int16) {
		set, err := dataset.List(testenv.Data(t, folder))
		must.OK(t, err)
		for _, clip := range set.Clips[:n] {
			more, err := set.Load(clip, time.Minute)
			must.OK(t, err)
			samples = slices.Concat(samples, gap, more)
		}
	}
	add("data/keywords/alexa", keywords, make([]int16, 5*audio.SampleRate/2))
	add("data/speech/train-clean-100", passages, nil)
	return samples
}

func TestOpenVoiceOSHearsWhatWePredict(t *testing.T) {
	t.Parallel()
	samples := keywordsAndSpeech(t, 25, 2)
	raw, err := binary.Append(nil, binary.LittleEndian, samples)
	must.OK(t, err)
	recording := filepath.Join(t.TempDir(), "recording.wav")
	file, err := os.Create(recording)
	must.OK(t, err)
	must.OK(t, audio.WriteWAV(file, audio.FromSamples(samples)))
	must.OK(t, file.Close())
	installed := disk.EngineDir(disk.Home(), "openwakeword")
	own := map[string]string{"model": filepath.Join(awkwardCopy(t, installed), "alexa_v0.1.onnx")}

	var counts []int
	var surplus int
	for _, spec := range []string{specWith("openwakeword", 0.05, nil), specWith("openwakeword", 0.9, own), specWith("openwakeword", 0.9999, nil)} {
		conf := filepath.Join(t.TempDir(), "mycroft.conf")
		must.OK(t, os.WriteFile(conf, []byte(benchmark(t, "--deploy", "ovos", "--engine", spec).Advice[0].Config), 0o644))
		heard := len(bytes.Fields(offline(t, raw, "build/upstream/ovos-plugin/bin/python", "scripts/ovos_hotword.py", conf, installed)))
		var ours detect.Result
		must.OK(t, json.Unmarshal(offline(t, nil, "bin/piwwbench", "detect", "--json", "--mycroft-conf", conf, recording), &ours))
		t.Logf("%s: we predicted %d and the plug-in heard %d", spec, len(ours.Detections), heard)
		// The plug-in's steps start anew at each reset, so a word on the edge of the threshold can fall either way.
		if math.Abs(float64(len(ours.Detections)-heard)) > max(1, 0.02*float64(heard)) {
			t.Error("want them within 2%, or one detection")
		}
		counts = append(counts, heard)
		surplus += len(ours.Detections) - heard
	}
	if math.Abs(float64(surplus)) > 0.02*float64(counts[0]+counts[1]+counts[2]) {
		t.Errorf("over all settings we are %d from the plug-in's %v, want within 2%%", surplus, counts)
	}
	if counts[2] == 0 || counts[2] >= counts[0] {
		t.Errorf("the counts %v do not show that the threshold arrived", counts)
	}
}
