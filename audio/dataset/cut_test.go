package dataset_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestLoadGivesOnlyWhatACutLeavesWhole(t *testing.T) {
	dir := t.TempDir()
	f, err := os.Create(filepath.Join(dir, "take.wav"))
	must.OK(t, err)
	must.OK(t, audio.WriteWAV(f, audio.Silence(3*time.Second)))
	must.OK(t, f.Truncate(44+2*20_000))
	must.OK(t, f.Close())
	d := &dataset.Dataset{Name: "takes", FS: os.DirFS(dir)}
	for _, test := range []struct {
		from, length int64
		want         error
	}{
		{0, 0, dataset.ErrCut}, {0, 8000, nil}, {12_000, 8000, nil}, {16_000, 8000, dataset.ErrCut}, {30_000, 8000, dataset.ErrCut},
	} {
		clip := dataset.Clip{Path: "take.wav", Details: &dataset.Details{From: test.from, Length: test.length}}
		samples, err := d.Load(clip, time.Minute)
		if !errors.Is(err, test.want) || err == nil && int64(len(samples)) != test.length {
			t.Errorf("%d from %d: %d samples and error %v, want %v", test.length, test.from, len(samples), err, test.want)
		}
	}
}
