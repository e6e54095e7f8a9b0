package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestAnotherModule(t *testing.T) {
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
	for command, want := range map[string]string{
		"run .":     "clap 0.1* 0.5* 1* 25.0% 4.6–69.9% 20000 0 (up to",
		"test -v .": "--- PASS: TestListener",
	} {
		cmd := exec.CommandContext(t.Context(), testenv.Program(t, "go"), strings.Fields(command)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
			t.Errorf("go %s: %v, and no %q in:\n%s", command, err, want, out)
		}
	}
}
