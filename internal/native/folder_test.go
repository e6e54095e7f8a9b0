package native

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenIn(t *testing.T) {
	dir := t.TempDir()
	build := func(soname, source string, needs ...string) {
		cmd := exec.CommandContext(t.Context(), "gcc", append([]string{"-shared", "-fPIC", "-Wl,-soname," + soname, "-o", soname, "-xc", "-", "-xnone"}, needs...)...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(source)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	build("libinner.so.1", "int inner(void) { return 1; }")
	build("libouter.so.1", "int inner(void); int outer(void) { return inner(); }", "libinner.so.1")

	if _, err := Open(filepath.Join(dir, "libouter.so.1")); err == nil {
		t.Fatal("the system's loader found the dependency by itself")
	}
	l, err := OpenIn(dir, "libouter.so.1")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := FileOf(l.Need("inner")), filepath.Join(dir, "libinner.so.1"); got != want {
		t.Errorf("the dependency is %s, want %s", got, want)
	}

	if err := os.WriteFile(filepath.Join(dir, "libcut.so.1"), []byte("\x7fELF"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := OpenIn(dir, "libcut.so.1"); err == nil || !strings.Contains(err.Error(), "libcut.so.1") {
		t.Errorf("a truncated library gives %v", err)
	}
}
