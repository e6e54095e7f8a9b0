package microwakeword

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/internal/tflite/tflitetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestMain(m *testing.M) {
	worker.Main()
	os.Exit(m.Run())
}

func TestConformance(t *testing.T) {
	needModels(t)
	for _, spec := range []string{"microwakeword", "microwakeword:version=1,quantiser=esphome"} {
		t.Run(spec, func(t *testing.T) { enginetest.Conform(t, spec, "alexa", recording(t, "alexa/0.flac")) })
	}
}

func TestPackagedModelsHearOnlyTheirWordAndDoNotAllocate(t *testing.T) {
	needModels(t)
	samples := recording(t, "alexa/0.flac")
	for _, generation := range []string{"2", "1"} {
		set, err := installed(disk.Home(), generation)
		must.OK(t, err)
		for _, word := range set.Keywords() {
			s := start(t, word, map[string]string{"version": generation})
			if got := peak(t, s.detector, samples); (got >= s.cutoff) != (word == "alexa") {
				t.Errorf("%s, version %s, scores %g on alexa; its cutoff is %g", word, generation, got, s.cutoff)
			}
			if n := testing.AllocsPerRun(5, func() { _, _ = s.detector.Process(samples[2*audio.SampleRate:][:6*frameLength]) }); n != 0 {
				t.Errorf("%s, version %s: %g allocations", word, generation, n)
			}
		}
	}
}

func TestScoreWaitsForAFullWindow(t *testing.T) {
	d := start(t, "alexa", nil).detector
	for i, want := range []float64{0, 0, 0, 0, 150.0 / 1280, 200.0 / 1280} {
		if got := d.smooth(10 * (i + 1)); got != want {
			t.Errorf("output %d: score %g, want %g", i, got, want)
		}
	}
}

func TestSweepSettingsAreDistinctAndReachable(t *testing.T) {
	d := start(t, "alexa", nil).detector
	for _, window := range []int{1, 2, 5, 10, maxWindow} {
		d.recent = make([]int, window)
		sweep := d.sweep(0.97)
		if len(sweep) < leastSettings || !slices.Contains(sweep, 0.97) || sweep[0] > 255.0/256 || sweep[len(sweep)-1] > 0.051 {
			t.Errorf("window %d: %v", window, sweep)
		}
		for i := 1; i < len(sweep); i++ {
			if grid := float64(256 * window); math.Ceil(sweep[i]*grid-1e-9) >= math.Ceil(sweep[i-1]*grid-1e-9) {
				t.Errorf("window %d: no score lies between %g and %g", window, sweep[i], sweep[i-1])
			}
		}
	}
}

const goodManifest = `{"type": "micro", "model": "./m.tflite", "version": 2,` + "\r\n" +
	`"micro": {"probability_cutoff": 0.8, "sliding_window_size": 4, "feature_step_size": 10}}`

// describeFiles describes model=file in a folder of files, with nothing installed.
func describeFiles(t *testing.T, file string, files map[string]string) (engines.Info, error) {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return describe(engines.Config{Keyword: "mine", Home: dir, Options: map[string]string{"model": filepath.Join(dir, file)}})
}

func TestOwnModels(t *testing.T) {
	model := string(start(t, "alexa", nil).data)
	for _, c := range []struct {
		name, file, manifest string
	}{
		{"manifest", "m.json", goodManifest},
		{"manifest beside the model", "m.tflite", goodManifest},
		{"byte order mark", "m.json", "\ufeff" + goodManifest},
		{"UTF-16", "m.json", "\xff\xfe" + strings.Join(strings.Split(goodManifest, ""), "\x00") + "\x00"},
		{"address", "m.json", strings.Replace(goodManifest, "./m.tflite", "https://example.com/a/m.tflite?raw=1", 1)},
	} {
		info, err := describeFiles(t, c.file, map[string]string{"m.json": c.manifest, "m.tflite": model})
		if err != nil || info.DefaultSetting != 0.8 || len(info.Files) != 2 {
			t.Errorf("%s: %+v, %v", c.name, info, err)
		}
	}
	info, err := describeFiles(t, "m.tflite", map[string]string{"m.tflite": model})
	if err != nil || info.DefaultSetting != assumed.cutoff || !strings.Contains(info.Note, "assumed") {
		t.Errorf("no manifest: %+v, %v", info, err)
	}
}

func TestRefusals(t *testing.T) {
	model := string(start(t, "alexa", nil).data)
	type table = tflitetest.Table
	head := tflitetest.File(table{0: 3, 2: []table{{0: []table{{0: []int32{1, 16, 96}}}, 1: []int32{0}}}})
	edit := func(from, to string) string { return strings.Replace(goodManifest, from, to, 1) }
	for want, c := range map[string]struct{ manifest, model string }{
		"m.json: not a JSON manifest":              {goodManifest[:30], model},
		"m.json: a web page":                       {"<!DOCTYPE html>", model},
		"m.json: version is 3":                     {edit(": 2", ": 3"), model},
		"m.json: micro.probability_cutoff is 80":   {edit("0.8", "80"), model},
		"m.json: micro.sliding_window_size is 4.5": {edit(": 4", ": 4.5"), model},
		"micro.feature_step_size is missing":       {edit("feature_step", "other"), model},
		"other.tflite: no such file":               {edit("./m.", "other."), model},
		"m.tflite: not a TensorFlow Lite model":    {goodManifest, "version https://git-lfs"},
		"m.tflite: truncated":                      {goodManifest, model[:len(model)/2]},
		"try openwakeword:model=":                  {goodManifest, string(head)},
		"m.tflite is too large":                    {goodManifest, strings.Repeat(" ", maxModelBytes+1)},
	} {
		_, err := describeFiles(t, "m.json", map[string]string{"m.json": c.manifest, "m.tflite": c.model})
		// A damaged model fails its engine, and a benchmark goes on with the others.
		if err == nil || errors.Is(err, engines.ErrOption) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	v1 := string(start(t, "alexa", map[string]string{"version": "1"}).data)
	if _, err := describeFiles(t, "m.tflite", map[string]string{"m.tflite": v1}); err == nil || !strings.Contains(err.Error(), "give its manifest") {
		t.Errorf("a version 1 model without its manifest: %v", err)
	}
	if _, err := describe(engines.Config{Keyword: "alexa", Home: t.TempDir()}); !errors.Is(err, engines.ErrNotInstalled) {
		t.Errorf("an empty home: %v", err)
	}
	if _, err := describe(engines.Config{Keyword: "jarvis", Home: disk.Home()}); !errors.Is(err, engines.ErrNoModel) || !strings.HasSuffix(err.Error(), "v2/hey_jarvis.json") {
		t.Errorf("half of a phrase: %v", err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add([]byte(goodManifest))
	f.Add([]byte(`{"version": 1, "micro": {"probability_cutoff": 0.66, "sliding_window_average_size": 10}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := parseManifest(text)
		if err == nil && (m.cutoff <= 0 || m.cutoff > 1 || min(m.window, m.step) < 1 || m.window > maxWindow || m.step > maxStep) {
			t.Errorf("accepted %+v", m)
		}
	})
}

// FuzzModel overwrites part of a real model. Small inputs keep the fuzzer quick.
func FuzzModel(f *testing.F) {
	model := start(f, "okay nabu", nil).data
	f.Add(uint16(0), []byte{})
	for at := 0; at < len(model); at += 1999 {
		f.Add(uint16(at), []byte{1})
	}
	f.Fuzz(func(t *testing.T, at uint16, patch []byte) {
		damaged := slices.Clone(model)
		copy(damaged[int(at)%len(damaged):], patch)
		if d, err := newDetector(damaged, manifest{window: 1, step: 10}, pymicro); err == nil {
			if score := peak(t, d, make([]int16, 8*frameLength)); !(score >= 0 && score <= 1) {
				t.Errorf("score %g", score)
			}
		}
	})
}
