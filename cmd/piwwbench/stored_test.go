package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func storedRun(t *testing.T) string {
	dir := t.TempDir()
	must.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "testdata", "finished-run-format-1"))))
	return dir
}

func TestFinishedRunOfFormat1OpensWhole(t *testing.T) {
	dir := storedRun(t)
	var stored, again any
	must.OK(t, json.Unmarshal(must.Read(t, dir, "results.json"), &stored))
	must.OK(t, json.Unmarshal(output(t, "report", "--json", dir), &again))
	added := cmp.FilterPath(func(p cmp.Path) bool {
		was, _ := p.Last().Values()
		_, isKey := p.Last().(cmp.MapIndex)
		return isKey && !was.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(stored, again, added, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		t.Errorf("-stored +read:\n%s", diff)
	}
	if page := must.Read(t, dir, "report.html"); !bytes.Contains(page, []byte("The best is porcupine at setting")) {
		t.Error("the page lacks the run's answer")
	}
	if out := output(t, "compare", dir, storedRun(t)); !bytes.Contains(out, []byte("13 → 13 of 18")) {
		t.Errorf("compare gave %s", out)
	}
}

func TestRunOfANewerFormatIsRefusedAndKept(t *testing.T) {
	dir, newer := storedRun(t), []byte(`{"format": 2, "curves": "of another shape"}`)
	for _, name := range []string{"results.json", "run.json"} {
		must.OK(t, os.WriteFile(filepath.Join(dir, name), newer, 0o644))
	}
	for _, args := range [][]string{{"report"}, {"compare", dir}, {"merge", "--out", t.TempDir()}, {"bench", "--engine", "template", "--out"}} {
		cmd := exec.CommandContext(t.Context(), "piwwbench", append(args, dir)...)
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != exitUsage || !strings.Contains(string(out), "format 2 is from a newer piwwbench") {
			t.Errorf("%s: %v: %s", args[0], cmd.ProcessState, out)
		}
		if !bytes.Equal(must.Read(t, dir, "results.json"), newer) || !bytes.Equal(must.Read(t, dir, "run.json"), newer) {
			t.Fatalf("%s changed the run", args[0])
		}
	}
}
