package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// processes counts the live processes that have a variable in their environment.
func processes(variable string) (n int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if env, _ := os.ReadFile(path); bytes.Contains(env, []byte(variable+"\x00")) {
			n++
		}
	}
	return n
}

// interrupt starts a benchmark, and signals its process group once it has stored
// a pass. An added engine that hangs keeps the run from finishing first, and is
// a worker that would not end by itself.
func interrupt(t *testing.T, args []string, out string, signal syscall.Signal) (status int, stderr string) {
	t.Helper()
	var printed strings.Builder
	marker := "WITH_FAKE=" + out
	cmd := exec.CommandContext(t.Context(), "piwwbench", slices.Concat(
		[]string{"bench", "--engine", "fake:label=stuck,fault=hang,setting=0.5", "--engine-timeout", "1h", "--jobs", "2", "--out", out}, args)...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = append(os.Environ(), marker), &printed, &syscall.SysProcAttr{Setpgid: true}
	must.OK(t, cmd.Start())
	must.Await(t, "a pass is stored and a worker runs", func() bool {
		journal, _ := os.ReadFile(filepath.Join(out, "firings.jsonl"))
		return bytes.Contains(journal, []byte(`"engine"`)) && bytes.HasSuffix(journal, []byte("\n")) && processes(marker) > 1
	})
	must.OK(t, syscall.Kill(-cmd.Process.Pid, signal))
	_ = cmd.Wait()
	must.Await(t, "no worker is left", func() bool { return processes(marker) == 0 })
	return cmd.ProcessState.ExitCode(), printed.String()
}

func benchmark(t *testing.T, args []string, more ...string) *metrics.Results {
	t.Helper()
	results, err := metrics.Decode[metrics.Results](output(t, slices.Concat([]string{"bench", "--json"}, args, more)...))
	must.OK(t, err)
	return results
}

func wantResumed(t *testing.T, args []string, out string, want *metrics.Results) {
	t.Helper()
	got := benchmark(t, args, "--out", out)
	if diff := cmp.Diff(want.Curves, got.Curves); diff != "" {
		t.Errorf("-uninterrupted +resumed:\n%s", diff)
	}
	if w := got.Work; w.PassesReused == 0 || w.PassesReused+w.PassesComputed != want.Work.PassesComputed {
		t.Errorf("resuming took %+v of %d passes", w, want.Work.PassesComputed)
	}
}

func TestCtrlC(t *testing.T) {
	t.Setenv("WITH_FAKE", "1")
	args, out := []string{"--engine", "fake"}, t.TempDir()
	status, stderr := interrupt(t, args, out, syscall.SIGINT)
	if status != exitInterrupted || !strings.Contains(stderr, "--out "+out) {
		t.Errorf("exit status %d:\n%s", status, stderr)
	}
	wantResumed(t, args, out, benchmark(t, args, "--out", t.TempDir()))
}

// subset returns a folder of links to the first n clips of some real data.
func subset(t *testing.T, path string, n int) string {
	t.Helper()
	set, err := dataset.Open(testenv.Data(t, path))
	must.OK(t, err)
	dir := t.TempDir()
	for _, clip := range set.Clips[:n] {
		must.OK(t, os.Symlink(set.File(clip), filepath.Join(dir, filepath.Base(clip.Path))))
	}
	return dir
}

func TestRealCountsSurviveJobsAndKill(t *testing.T) {
	testenv.Engines(t, "pocketsphinx", "snowboy", "porcupine")
	args := []string{
		"--keyword", "alexa", "--positives", subset(t, "data/keywords/alexa", 5), "--background", subset(t, "data/speech", 2),
		"--engine", "porcupine:setting=0.1/0.9", "snowboy:setting=0.8", "pocketsphinx:setting=1e-30",
	}
	want := benchmark(t, args, "--jobs", "1", "--out", t.TempDir())
	if len(want.Curves) != 3 || slices.ContainsFunc(want.Curves, func(c metrics.Curve) bool { return c.Points[0].Hits == 0 }) {
		t.Fatalf("want hits from three engines, got %+v", want.Curves)
	}
	if diff := cmp.Diff(want.Curves, benchmark(t, args, "--jobs", "2", "--out", t.TempDir()).Curves); diff != "" {
		t.Errorf("-one job +two:\n%s", diff)
	}
	out := t.TempDir()
	interrupt(t, args, out, syscall.SIGKILL)
	wantResumed(t, args, out, want)
}
