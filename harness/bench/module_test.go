package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/must"
	"github.com/piwwbench/piwwbench/internal/testenv"
)

func TestEngineFromAnotherModule(t *testing.T) {
	const module = "github.com/piwwbench/piwwbench"
	root, dir := testenv.Root(), t.TempDir()
	must.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, "testdata", "othermodule"))))
	// With this module's own requirements, the module cache has all that is needed.
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(root, name))
		must.OK(t, err)
		text := strings.Replace(string(content), "module "+module,
			fmt.Sprintf("module example.com/other\nrequire %s v0.0.0\nreplace %[1]s => %q", module, root), 1)
		must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "go"), "run", ".", "run")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	out, err := cmd.CombinedOutput()
	if want := "coin at 0: no hits, no false alarms\ncoin at 1: no misses, false alarms\n"; err != nil || string(out) != want {
		t.Errorf("got %v:\n%swant:\n%s", err, out, want)
	}
}
