package spool

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

func TestAcrossTheEndOfMemory(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	s, err := New()
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	const edge = memoryBytes / 2
	want := make([]int16, 0, edge+1000)
	got := make([]int16, 0, edge+2*audio.SampleRate)
	for i, step := range []struct{ keep, add int }{{0, 0}, {0, edge - 5}, {edge - 5, 900}, {edge + 7, 3}, {edge - 2, 2}, {edge, 9}, {4, 1}} {
		want = want[:step.keep]
		s.Truncate(int64(step.keep))
		for j := range step.add {
			want = append(want, int16(j%30011+i))
		}
		if err := s.Write(want[step.keep:]); err != nil {
			t.Fatal(err)
		}
		if got, err = audio.Append(got[:0], s.ReaderFrom(0), math.MaxInt); err != nil || !slices.Equal(got, want) || s.Len() != int64(len(want)) {
			t.Fatalf("step %d: read %d samples that differ from the %d written (error %v)", i, len(got), len(want), err)
		}
		if hash, err := s.Hash(); err != nil || hash != pcm.Hash(want) {
			t.Fatalf("step %d: wrong hash (error %v)", i, err)
		}
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("a killed process would leave %v behind (error %v)", left, err)
	}
}
