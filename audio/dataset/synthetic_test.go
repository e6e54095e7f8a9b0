package dataset_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestSyntheticClipsAreKnownAmongRealOnes(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"copied":   {"real.wav": "", "synthetic-leather.wav": "", "synthetic-0123456789ab-alexa.wav": ""},
		"exported": {"real.wav": "", "b.wav": "", "0001-synthetic-0123456789ab-alexa-wav.wav": ""},
		"listed":   {"a.wav": "", "b.wav": "", "c.wav": "", "manifest.csv": "path,Synthetic\na.wav,no\nb.wav,TRUE\nc.wav,\n"},
	} {
		dir := t.TempDir()
		for file, content := range files {
			must.OK(t, disk.Create(filepath.Join(dir, file), strings.NewReader(content+"\n")))
		}
		for _, role := range []dataset.Role{dataset.Positives, dataset.Background} {
			d, err := dataset.Find(dir, dataset.Options{Role: role})
			must.OK(t, err)
			var shownApart int
			for _, c := range d.Clips {
				if c.Details != nil && strings.ContainsAny(c.Details.Columns[dataset.SyntheticColumn], "yT") {
					shownApart++
				}
			}
			if len(d.Clips) != 3 || d.SyntheticClips() != 1 || role == dataset.Positives && shownApart != 1 {
				t.Errorf("%s as %s: %d of %d clips are synthetic, and %d have the column", name, role, d.SyntheticClips(), len(d.Clips), shownApart)
			}
		}
	}
}
