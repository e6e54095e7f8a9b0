package strictyaml

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestReadFileGivesUTF8(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.yaml")
	for _, data := range []string{"a: é", "\ufeffa: é", "\xff\xfea\x00:\x00 \x00\xe9\x00"} {
		must.OK(t, os.WriteFile(path, []byte(data), 0o644))
		if text, err := ReadFile(path); err != nil || string(text) != "a: é" {
			t.Errorf("%q gives %q and %v", data, text, err)
		}
	}
	must.OK(t, os.WriteFile(path, []byte("a: b\nc: \xe9\n"), 0o644))
	if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), "line 2 is not UTF-8: save the file as UTF-8") {
		t.Errorf("Windows-1252 gives %v", err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, level := range []string{"[", "{a: ", "- ", "? "} {
		var out struct {
			A any `yaml:"a"`
		}
		if _, err := Decode([]byte("a:\n  "+strings.Repeat(level, 200_000)), &out); err == nil || !strings.Contains(err.Error(), "max depth") {
			t.Errorf("%q gives %.100v", level, err)
		}
	}
}
