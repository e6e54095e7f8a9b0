package porcupine_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/porcupine"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

const (
	keyVariable = "PICOVOICE_ACCESS_KEY"
	goodKey     = "good+key=="
	badKey      = "bad+key=="
)

func TestMain(m *testing.M) {
	child.Main()
	os.Exit(m.Run())
}

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// double builds testdata/double.c as a version, and returns a spec that uses it.
func double(t *testing.T, version string) engines.Spec {
	t.Helper()
	t.Setenv("PIWWBENCH_HOME", t.TempDir())
	library := filepath.Join(t.TempDir(), "double.so")
	cc := exec.Command(testenv.Program(t, "gcc"), "-shared", "-fPIC", "-DMAJOR="+version[:1], fmt.Sprintf("-DVERSION=%q", version), "-o", library, "testdata/double.c")
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return engines.Spec{Name: "porcupine", Settings: []float64{0.25},
		Options: map[string]string{"library": library, "params": file(t, "params.pv", ""), "model": file(t, "word.ppn", "")}}
}

// expect runs three frames, of which the second begins with sample. It wants
// an error that holds the text, or with no text a firing on that frame.
func expect(t *testing.T, spec engines.Spec, sample int16, text string) {
	t.Helper()
	samples := make([]int16, 3*256)
	samples[256] = sample
	var out worker.Output
	e, err := worker.Prepare(t.Context(), spec, "word", worker.Options{})
	if err == nil {
		out, err = e.Run(t.Context(), 0.25, audio.FromSamples(samples))
	}
	if text == "" && (err != nil || !slices.Equal(out.Steps, []worker.Step{{End: 512, Score: 1}})) {
		t.Errorf("got %v, %v; want one firing at 512", out.Steps, err)
	}
	if text != "" && (err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "+key")) {
		t.Errorf("got %v; want %q and no key", err, text)
	}
}

func TestVersion1NeedsNoKey(t *testing.T) {
	t.Setenv(keyVariable, "")
	spec := double(t, "1.9.0")
	expect(t, spec, 1, "")
	expect(t, spec, -32768, "runtime error")
	delete(spec.Options, "params")
	expect(t, spec, 1, "library= needs params=")
}

func TestVersionsWithAKey(t *testing.T) {
	const refused = "activation error: [ERROR] printed [secret]"
	for version, refusal := range map[string]string{
		"2.2.0": refused,
		"3.0.0": refused + "; stacked [secret]; second frame",
		"4.0.1": refused + "; stacked [secret]; second frame",
	} {
		t.Run(version, func(t *testing.T) {
			spec := double(t, version)
			for key, want := range map[string]string{goodKey: "", badKey: refusal, "": "needs an access key"} {
				t.Setenv(keyVariable, key)
				delete(spec.Options, "key_file")
				expect(t, spec, 1, want)

				t.Setenv(keyVariable, "overridden")
				spec.Options["key_file"] = file(t, "key", "\ufeff"+key+"\r\n")
				expect(t, spec, 1, want)
			}
		})
	}
}

func TestUnsupportedVersions(t *testing.T) {
	for _, version := range []string{"1.8.0", "5.0.0"} {
		expect(t, double(t, version), 1, "is Porcupine "+version+"; versions 1.9 to 4 are supported")
	}
}

func TestKeyIsNeverStored(t *testing.T) {
	t.Setenv(keyVariable, badKey)
	refused := double(t, "3.0.0")
	opts := bench.Options{Out: t.TempDir()}
	opts.Keyword, opts.Corpus = bench.Sample()
	opts.Corpus.Noise = nil
	accepted := double(t, "4.0.0")
	accepted.Label, accepted.Options["key_file"] = "accepted", file(t, "key", goodKey)
	opts.Engines = []engines.Spec{refused, accepted}
	results, err := bench.Run(t.Context(), opts)
	if err != nil || len(results.Failed) != 1 || len(results.Curves) != 1 {
		text, _ := json.Marshal(results)
		t.Fatalf("got %s, %v; want a failure and a curve", text, err)
	}
	paths, _ := filepath.Glob(filepath.Join(opts.Out, "*.*"))
	plots, _ := filepath.Glob(filepath.Join(opts.Out, "*", "*"))
	for _, path := range append(paths, plots...) {
		// HTML escapes the plus sign.
		if text, err := os.ReadFile(path); err != nil || strings.Contains(string(text), "key==") {
			t.Errorf("%s holds a key, or %v", path, err)
		}
	}
}
