package exec

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// script writes a plug-in that does something first, and then never fires.
func script(t *testing.T, first string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	text := "read -r request\n" + first + "\n" + `echo '{"protocol": 1, "frame_length": 16000}'
while [ "$(head -c 32000 | wc -c)" -gt 0 ]; do echo 0; done`
	must.OK(t, os.WriteFile(filepath.Join(dir, "plugin.sh"), []byte(text), 0o644))
	must.OK(t, os.MkdirAll(filepath.Join(dir, "models", "v1"), 0o755))
	must.OK(t, os.WriteFile(filepath.Join(dir, "models", "v1", "a.bin"), []byte("old"), 0o644))
	must.OK(t, os.WriteFile(filepath.Join(dir, "models", "a.json"), []byte(`{"model": "v1/a.bin"}`), 0o644))
	return dir
}

func inFolder(dir, arguments string) engines.Spec {
	return engines.Spec{Name: "exec", Options: map[string]string{"command": "sh plugin.sh " + arguments, "dir": dir}}
}

func onSample(t *testing.T, specs ...engines.Spec) bench.Options {
	opts := bench.Options{Engines: specs, Out: t.TempDir(), Jobs: 1}
	opts.Keyword, opts.Corpus = bench.Sample()
	opts.Corpus.Noise = nil
	return opts
}

func TestModelAmongTheArgumentsIsPartOfTheIdentity(t *testing.T) {
	for _, arguments := range []string{
		"models", "--dir=models/", "models/v1/a.bin", "-mmodels/v1/a.bin", "--set=model=models/v1/a.bin",
		"other.bin,models/v1/a.bin", `'{"model": "models/v1/a.bin"}'`, "models/v1/a", "models/a.json",
	} {
		dir := script(t, "")
		files := func() map[string]string {
			e, err := worker.Prepare(t.Context(), inFolder(dir, arguments), "alexa", worker.Options{})
			must.OK(t, err)
			return e.Info.Files
		}
		before := files()
		must.OK(t, os.WriteFile(filepath.Join(dir, "models", "train.log"), []byte("done"), 0o644))
		same := files()
		must.OK(t, os.WriteFile(filepath.Join(dir, "models", "v1", "a.bin"), []byte("new"), 0o644))
		if after := files(); !maps.Equal(before, same) || maps.Equal(before, after) {
			t.Errorf("%s: %v, then %v with a log, and %v with another model", arguments, before, same, after)
		}
	}
}

func TestModelThatChangesDuringARunFailsThePlugin(t *testing.T) {
	for _, arguments := range []string{"models", "models/v1/a.bin"} {
		dir := script(t, `case $request in *null*) ;; *) echo more >>models/v1/a.bin ;; esac`)
		results, err := bench.Run(t.Context(), onSample(t, inFolder(dir, arguments)))
		must.OK(t, err)
		if len(results.Curves) > 0 || !strings.Contains(fmt.Sprint(results.Failed), "a.bin changed during the run") {
			t.Errorf("%s: %d curves, and failed %v", arguments, len(results.Curves), results.Failed)
		}
	}
}

func TestPluginMayAddToATable(t *testing.T) {
	dir := script(t, `case $request in *null*) ;; *) echo 0.5 >>scores.csv ;; esac`)
	must.OK(t, os.WriteFile(filepath.Join(dir, "scores.csv"), []byte("score\n"), 0o644))
	results, err := bench.Run(t.Context(), onSample(t, inFolder(dir, "--scores scores.csv")))
	must.OK(t, err)
	must.OK(t, results.Failure())
}

func TestHidingTwiceChangesNothing(t *testing.T) {
	once := inFolder(t.TempDir(), "--threshold 0.5 --pin=1234 'two words'").Shown()
	if twice := once.Shown().String(); twice != once.String() || !strings.Contains(twice, "--threshold 0.5 --pin=[hidden-") {
		t.Errorf("%s became %s", once, twice)
	}
}

func TestPluginThatWritesToAnArgumentIsNotReused(t *testing.T) {
	opts := onSample(t, inFolder(script(t, `echo started >>models/starts`), "models"))
	for range 2 {
		results, err := bench.Run(t.Context(), opts)
		must.OK(t, err)
		if len(results.Failed) > 0 || results.Work.PassesReused > 0 {
			t.Errorf("failed %v, with the work %+v", results.Failed, results.Work)
		}
	}
}

func TestPluginThatNothingIdentifies(t *testing.T) {
	dir := script(t, "")
	t.Setenv("PLUGIN", "plugin.sh")
	for command, want := range map[string]bool{"sh plugin.sh": false, "sh -c 'exec sh $PLUGIN'": true} {
		e, err := worker.Prepare(t.Context(), engines.Spec{Name: "exec", Options: map[string]string{"command": command, "dir": dir}}, "alexa", worker.Options{})
		must.OK(t, err)
		if e.Info.Unidentified != want {
			t.Errorf("%s: unidentified is %v", command, e.Info.Unidentified)
		}
	}
}

func TestArgumentsStayOutOfResults(t *testing.T) {
	dir := script(t, `case $1 in --fail) echo "bad arguments: $*" >&2; exit 2 ;; esac`)
	opts := onSample(t,
		inFolder(dir, "--token=hunter-one models/v1/a.bin"), inFolder(dir, "--token=hunter-two models/v1/a.bin"),
		inFolder(dir, "--fail --password hunter-three KEY=hunter-four 'https://example.com/?key=hunter-five'"))
	opts.Profile = true
	results, err := bench.Run(t.Context(), opts)
	must.OK(t, err)
	if len(results.Curves) != 2 || !strings.Contains(fmt.Sprint(results.Failed), "bad arguments: --fail --password [secret]") {
		t.Errorf("%d curves, and failed %v", len(results.Curves), results.Failed)
	}
	if spec := results.Engines[0].Spec; !strings.Contains(spec, "sh plugin.sh --token=[hidden-") || !strings.Contains(spec, "] models/v1/a.bin") {
		t.Errorf("the spec is %s", spec)
	}
	must.OK(t, filepath.WalkDir(opts.Out, func(path string, _ os.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(path+string(text), "hunter") {
			t.Errorf("%s holds a secret", path)
		}
		return err
	}))
}
