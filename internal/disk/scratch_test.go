package disk_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestFilesAreOnDiskUnlessTheUserChooses(t *testing.T) {
	chosen := t.TempDir()
	for tmpdir, want := range map[string]string{"": "/var/tmp", chosen: chosen} {
		t.Setenv("TMPDIR", tmpdir)
		f, err := disk.TempFile()
		must.OK(t, err)
		if _, err := os.Stat(f.Name()); err == nil || filepath.Dir(f.Name()) != want {
			t.Errorf("got %s (%v), want a deleted file in %s", f.Name(), err, want)
		}
		must.OK(t, f.Close())
	}
}
