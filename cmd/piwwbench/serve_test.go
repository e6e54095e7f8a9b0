package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func childrenOf(pid int) (children []string) {
	all, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range all {
		if status, _ := os.ReadFile(dir + "/status"); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", pid)) {
			children = append(children, dir)
		}
	}
	return children
}

func TestServeRunsJobsAndStopsCleanly(t *testing.T) {
	t.Setenv("WITH_FAKE", "1")
	file := filepath.Join(t.TempDir(), "piwwbench.yml")
	must.OK(t, os.WriteFile(file, []byte(`state_dir: state
watch: {replay: "@sample", engines: [fake, "fake:label=stuck,fault=hang,at=0.01"]}
jobs:
- {name: good, profile: {engines: fake, length: 1s, runs: 1}}
- {name: bad, profile: {engines: "fake:fault=error", length: 1s}}`), 0o600))
	serve := exec.CommandContext(t.Context(), "piwwbench", "serve", "--config", file, "--web.listen-address", "127.0.0.1:0")
	serve.Stderr = t.Output()
	must.OK(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() })
	must.Await(t, "the control socket", func() bool { return exec.Command("piwwbench", "jobs", "--config", file).Run() == nil })

	_, page, _ := strings.Cut(string(output(t, "jobs", "start", "good", "--wait", "--config", file)), "good finished: ")
	_, err := os.Stat(strings.TrimSpace(page))
	must.OK(t, err)
	err = exec.Command("piwwbench", "jobs", "start", "bad", "--wait", "--config", file).Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 1 {
		t.Errorf("a failed job gave %v", err)
	}
	if table := string(output(t, "jobs", "--config", file)); strings.Count(table, " idle ") != 2 || !strings.Contains(table, "fake") {
		t.Errorf("the jobs are\n%s", table)
	}

	var workers []string
	must.Await(t, "the watch's workers", func() bool { workers = childrenOf(serve.Process.Pid); return len(workers) == 2 })
	must.OK(t, serve.Process.Signal(syscall.SIGTERM))
	must.OK(t, serve.Wait())
	for _, dir := range workers {
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s outlived serve", dir)
		}
	}
}
