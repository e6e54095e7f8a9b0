package sample

import (
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// No two clips may be the same: above all, no engine is enrolled from a positive.
func TestSampleIsSmallAndItsClipsDistinct(t *testing.T) {
	var size int64
	seen := map[string]string{}
	for _, name := range []string{"positives", "background", "noise", "enroll"} {
		d, err := dataset.FromFS(name, Folder(name))
		if err != nil || len(d.Clips) == 0 {
			t.Fatalf("%s has no clips (error %v)", name, err)
		}
		for _, c := range d.Clips {
			samples, err := d.Load(c, time.Minute)
			if err != nil || pcm.Energy(samples) == 0 {
				t.Fatalf("%s is unreadable or silent (error %v)", d.File(c), err)
			}
			hash := pcm.Hash(samples)
			if other, ok := seen[hash]; ok {
				t.Errorf("%s is the same as %s", d.File(c), other)
			}
			seen[hash], size = d.File(c), size+c.Size
		}
	}
	if size > 3e6 {
		t.Errorf("the sample takes %d bytes, want at most 3 MB", size)
	}
}
