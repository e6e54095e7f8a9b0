package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestNoCommandPrintsATerminalEscape(t *testing.T) {
	const escapes = "\x1b\a\r\x7f\u009b\u202e"
	const name = "a" + escapes + "z"
	t.Chdir(t.TempDir())
	t.Setenv("WITH_FAKE", "1")
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Setenv("PIWWBENCH_HOME", name+"-home")
	must.OK(t, os.CopyFS(name, os.DirFS(filepath.Join(testenv.Root(), "internal/sample/data/enroll"))))
	must.OK(t, os.WriteFile(name+".yml", []byte(`watch: {"\e[2J": 1}`), 0o600))
	bench := []string{
		"bench", "--keyword", "alexa", "--positives", name, "--background", filepath.Join(testenv.Root(), "internal/sample/data/background/00.flac"),
		"--no-profile", "--out", name + "-run", "--engine", "fake:setting=1", "fake:label=b,fault=abort,print=\u009b\u202e",
	}
	for _, args := range [][]string{
		bench,
		append(bench, "--json"),
		{"bench", "--keyword", "alexa", "--positives", name + "\x9b", "--background", name},
		{"bench", "--" + name},
		{name},
		{"report", name + "-run"},
		{"compare", "--json", name + "-run", name + "-run"},
		{"merge", "--out", "merged", name},
		{"profile", name + "-nowhere/"},
		{"check", name + ".yml"},
		{"listen", "--engine", "fake:setting=0.1", "--replay", name, "--unpaced", "--json"},
		{"data", "inspect", "--json", name},
		{"engines"},
		{"engines", "install", "--from", name + "-nowhere", "porcupine"},
		{"serve", "--check", "--config", name + ".yml"},
		{"jobs", "--state-dir", name},
	} {
		out, _ := exec.CommandContext(t.Context(), "piwwbench", args...).CombinedOutput()
		if len(out) == 0 || strings.ContainsAny(string(out), escapes) || !utf8.Valid(out) {
			t.Errorf("%q printed %q", args, out)
		}
	}
	var results metrics.Results
	must.OK(t, json.Unmarshal(output(t, "report", "--json", name+"-run"), &results))
	if file := results.Curves[0].Detail.Missed[0].File; !strings.Contains(file, name) {
		t.Errorf("the JSON names %q", file)
	}
}
