package inspect

import (
	"context"
	"errors"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
)

func writeTone(t *testing.T, name string, seconds int, amplitude float64) {
	t.Helper()
	samples := make([]int16, seconds*audio.SampleRate)
	for i := range samples {
		samples[i] = int16(max(-32768, min(32767, amplitude*math.Sin(float64(i)/10))))
	}
	f, err := os.Create(name)
	if err == nil {
		err = errors.Join(audio.WriteWAV(f, audio.FromSamples(samples)), f.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestFindings(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, amplitude := range map[string]float64{"a.wav": 30000, "copy.flac": 30000, "loud.wav": 50000, "quiet.wav": 100, "hiss.wav": 20, "zero1.wav": 0, "zero2.wav": 0} {
		writeTone(t, name, 1, amplitude)
	}
	writeTone(t, "long.wav", 61, 1000)
	writeTone(t, "none.wav", 0, 0)
	var share float64
	got, err := Run(t.Context(), []string{"."}, dataset.Options{Role: dataset.Positives}, 0, func(s float64) { share = s })
	if err != nil || share != 1 {
		t.Fatalf("error %v at a share of %g", err, share)
	}
	want := []Report{{
		Path: ".", Layout: "Folder", Role: dataset.Positives, Clips: 3, Hours: 3.0 / 3600,
		Unreadable: []dataset.Skipped{{File: "long.wav", Reason: "longer than the limit of 60 s for one utterance"}, {File: "none.wav", Reason: "the file holds no audio"}},
		Silent:     []string{"hiss.wav", "zero1.wav", "zero2.wav"}, Clipped: []string{"loud.wav"}, Duplicates: []Duplicate{{"copy.flac", "a.wav"}},
	}}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Run(ctx, []string{"."}, dataset.Options{}, 0, func(float64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted inspection gives %v", err)
	}
}

func TestBackgroundHours(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTone(t, "a.wav", 2, 1000)
	writeTone(t, "copy.wav", 2, 1000)
	writeTone(t, "zero.wav", 9, 0)
	writeTone(t, "cut.wav", 3, 2000)
	if err := os.Truncate("cut.wav", 44+2*audio.SampleRate); err != nil {
		t.Fatal(err)
	}
	got, err := Run(t.Context(), []string{"."}, dataset.Options{Role: dataset.Background}, 0, func(float64) {})
	want := []Report{{
		Path: ".", Layout: "Folder", Role: dataset.Background, Clips: 2, Hours: 3.0 / 3600,
		Silent: []string{"zero.wav"}, Cut: []string{"cut.wav"}, Duplicates: []Duplicate{{"copy.wav", "a.wav"}},
	}}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestTableIsShortAndPlain(t *testing.T) {
	var b strings.Builder
	err := Table(&b, []Report{{Path: "\x1b[2J", Silent: []string{"\x1b[31m", "b", "c", "d", "e", "sixth", "g"}, Warnings: []string{"\x1b"}}})
	if text := b.String(); err != nil || strings.Contains(text, "\x1b") || strings.Contains(text, "sixth") || !strings.Contains(text, "and 2 more") {
		t.Errorf("%q and error %v", text, err)
	}
}
