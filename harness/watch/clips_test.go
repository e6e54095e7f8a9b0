package watch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestClipsDeleteOnlyTheirOwn(t *testing.T) {
	dir := t.TempDir()
	for name, size := range map[string]int{"0-mine.wav": 1, "zebra.wav": 1, "20190101T000000.5Z.wav": 1, "20190101T000000Z.wav": 1e6} {
		must.OK(t, os.WriteFile(filepath.Join(dir, name), make([]byte, size), 0o600))
	}
	must.OK(t, os.Symlink("zebra.wav", filepath.Join(dir, "20190102T000000Z.wav")))
	c := NewClips(dir, 2)
	for day := range 4 {
		must.OK(t, c.write(clip{time.Date(2020, 1, 1+day, 0, 0, 0, 0, time.UTC), make([]int16, clipLength)}))
	}
	if err := c.write(clip{at: time.Date(2019, 1, 2, 0, 0, 0, 0, time.UTC)}); err == nil || len(must.Read(t, dir, "zebra.wav")) != 1 {
		t.Error("a clip was written through a link")
	}
	entries, err := os.ReadDir(dir)
	must.OK(t, err)
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	want := []string{"0-mine.wav", "20190101T000000.5Z.wav", "20190101T000000Z.wav", "20190102T000000Z.wav", "20200103T000000Z.wav", "20200104T000000Z.wav", "zebra.wav"}
	if !slices.Equal(names, want) {
		t.Errorf("got %v", names)
	}
}
