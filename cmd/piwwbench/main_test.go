package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// The fake is there only on request, so that it joins no run of every engine.
func init() {
	if os.Getenv("WITH_FAKE") != "" {
		engines.Register(enginetest.Fake("fake"))
	}
}

// TestMain puts this binary on the PATH as piwwbench.
func TestMain(m *testing.M) {
	worker.Main()
	testscript.Main(m, map[string]func(){"piwwbench": main})
}

// TestScripts runs testdata/*.txtar with an empty home, and the sample's folders under $SAMPLE.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PIWWBENCH_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("SAMPLE", filepath.Join(testenv.Root(), "internal", "sample", "data"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "fields": fields},
	})
}

// status N ARG… runs piwwbench, and wants it to exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	var got int
	err := ts.Exec("piwwbench", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// fields FILE PATH KEY… wants the keys in the JSON object at a path such as
// curves.points, which takes the first element of each list.
func fields(ts *testscript.TestScript, _ bool, args []string) {
	var v any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &v))
	object, _ := v.(map[string]any)
	for _, key := range strings.FieldsFunc(args[1], func(r rune) bool { return r == '.' }) {
		v = object[key]
		if list, _ := v.([]any); len(list) > 0 {
			v = list[0]
		}
		object, _ = v.(map[string]any)
	}
	for _, key := range args[2:] {
		if _, ok := object[key]; !ok {
			ts.Fatalf("%s has no %s", args[1], key)
		}
	}
}

// output runs piwwbench, which must succeed.
func output(t *testing.T, args ...string) []byte {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "piwwbench", args...)
	cmd.Stderr, cmd.Env = &stderr, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("piwwbench %q: %v\n%s", args, err, &stderr)
	}
	return out
}

func TestInstallTheRealPackages(t *testing.T) {
	downloads := filepath.Join(disk.Home(), "downloads")
	if found, _ := filepath.Glob(filepath.Join(downloads, "*.tgz")); len(found) < 2 {
		testenv.Missing(t, "needs the packages that \"make test\" leaves in %s", downloads)
	}
	testenv.Program(t, "g++")
	t.Setenv("PIWWBENCH_HOME", t.TempDir())
	output(t, "engines", "install", "--from", downloads, "snowboy", "porcupine")
	for _, name := range []string{"snowboy", "porcupine"} {
		clip := filepath.Join(testenv.Root(), "internal/sample/data/positives/slt-slow.flac")
		if out := output(t, "detect", "--engine", name, "--keyword", "alexa", "--pad", "1s", "--json", clip); !strings.Contains(string(out), "seconds") {
			t.Errorf("%s gave %s", name, out)
		}
	}
}
