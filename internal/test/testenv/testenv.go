// Package testenv finds what tests need from outside: real recordings,
// installed engines and programs.
//
// A test skips when one is missing, unless PIWWBENCH_TEST_STRICT is set, as it
// is in CI: then the test fails.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// Missing skips or fails the test, because something that it needs is not there.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("PIWWBENCH_TEST_STRICT") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Root is the top of the source tree.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "../../..")
}

// Data returns a path under $PIWWBENCH_TEST_DATA, such as "data/keywords/alexa".
func Data(t testing.TB, path string) string {
	t.Helper()
	root := os.Getenv("PIWWBENCH_TEST_DATA")
	if root == "" {
		Missing(t, "needs real recordings: set PIWWBENCH_TEST_DATA (see docs/development.md)")
	}
	if !filepath.IsAbs(root) {
		root = filepath.Join(Root(), root)
	}
	return filepath.Join(root, path)
}

// Engines needs the named engines to be installed under $PIWWBENCH_HOME. The
// test binary must have them registered, and call worker.Main.
func Engines(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		folder := disk.EngineDir(disk.Home(), name)
		if _, seen := installed.Load(folder); seen {
			continue
		}
		if _, err := worker.Inventory(t.Context(), name, worker.Options{}); err != nil {
			Missing(t, "needs %s, which \"make test\" installs: %v", name, err)
		}
		installed.Store(folder, true)
	}
}

// installed holds the folders of the engines that were found, since asking one loads it.
var installed sync.Map

// Program returns the path of a program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs %s, which the Makefile installs", name)
	}
	return path
}

// Prepare parses a spec and prepares its engine, or ends the test.
func Prepare(t testing.TB, text, keyword string) *worker.Engine {
	t.Helper()
	spec, err := engines.ParseSpec(text)
	must.OK(t, err)
	e, err := worker.Prepare(t.Context(), spec, keyword, worker.Options{})
	if err != nil {
		t.Fatalf("preparing %s: %v", text, err)
	}
	return e
}
