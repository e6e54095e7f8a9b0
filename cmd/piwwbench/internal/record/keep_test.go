package record

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestAManifestInAnotherEncodingIsLeftAlone(t *testing.T) {
	f := &folder{dir: t.TempDir()}
	const cp1251 = "path,speaker\na.wav,\xc0\xed\xff\n"
	must.OK(t, os.WriteFile(filepath.Join(f.dir, manifestName), []byte(cp1251), 0o600))
	if _, err := f.add(make([]int16, 16), []Column{{"speaker", "Аня"}}); err == nil || string(must.Read(t, f.dir, manifestName)) != cp1251 {
		t.Errorf("got %v", err)
	}
}

func TestALinkedManifestStaysALink(t *testing.T) {
	f, elsewhere := &folder{dir: t.TempDir()}, t.TempDir()
	must.OK(t, os.WriteFile(filepath.Join(elsewhere, "takes.csv"), []byte("path\n"), 0o600))
	must.OK(t, os.Symlink(filepath.Join(elsewhere, "takes.csv"), filepath.Join(f.dir, manifestName)))
	_, err := f.add(make([]int16, 16), nil)
	must.OK(t, err)
	if got := string(must.Read(t, elsewhere, "takes.csv")); got != "path\ntake-0001.wav\n" {
		t.Errorf("got %q", got)
	}
}
