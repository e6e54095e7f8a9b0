package bench_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A fakeRoom halves what it plays. Its recordings are numbered from 1.
type fakeRoom struct {
	name           string
	failing, short []int
	recordings     int
}

func (r *fakeRoom) String() string { return cmp.Or(r.name, "the hall") }

func (r *fakeRoom) Record(_ context.Context, played audio.Source, length int64) ([]int16, error) {
	if r.recordings++; slices.Contains(r.failing, r.recordings) {
		return nil, errors.New("a door slammed")
	}
	if slices.Contains(r.short, r.recordings) {
		length--
	}
	heard, err := audio.Append(nil, played, int(length))
	for i := range heard {
		heard[i] /= 2
	}
	return heard, err
}

// halved is what known has at 0.6.
var halved = map[string][]string{"fake": {"0.3 2 3 2"}}

func inRoom(t *testing.T, room *fakeRoom) bench.Options {
	opts := options(t, "fake:setting=0.3")
	opts.Room = room
	return opts
}

func TestRoomIsScoredAndRetried(t *testing.T) {
	room := &fakeRoom{failing: []int{1, 4}, short: []int{2}}
	results := run(t, inRoom(t, room), 2)
	wantCounts(t, results, halved)
	if room.recordings != 5 || results.Failure() != nil || results.Options.Room != "the hall" {
		t.Errorf("%d recordings in %q, and failure %v", room.recordings, results.Options.Room, results.Failure())
	}
}

func TestRoomThatNeverWorks(t *testing.T) {
	room := &fakeRoom{failing: []int{1, 2, 3}}
	opts := inRoom(t, room)
	wantRefusal(t, opts, "recording through the hall: a door slammed")
	if _, err := os.Stat(filepath.Join(opts.Out, store.ResultsFile)); err == nil || room.recordings != 3 {
		t.Errorf("%d recordings, and results: %v", room.recordings, err)
	}
	wantCounts(t, run(t, opts, 2), halved)
}

func TestLostSegmentIsLeftOutAndResumed(t *testing.T) {
	opts := inRoom(t, &fakeRoom{})
	// With the longest tail these fill two segments, which come before the background's.
	opts.Corpus.Positives, opts.Corpus.Tail = folder(t, slices.Repeat([]clicks{{1: 0.9}}, 10)...), corpus.MaxTail
	opts.Corpus.Noise, opts.SNRs = folder(t, noise...), []float64{30}
	// The first segment is recorded clean, and then fails with noise.
	opts.Room = &fakeRoom{failing: []int{2, 3, 4}}
	results := run(t, opts, 5)
	lost, keywords := results.Corpus.Lost, results.Corpus.Keywords
	if len(lost) != 1 || lost[0].Segment != 0 || lost[0].Reason != "a door slammed" || results.Failure() == nil || keywords == 0 || keywords == 10 {
		t.Fatalf("lost %+v, with %d keywords left, and failure %v", lost, keywords, results.Failure())
	}
	if warnings := strings.Join(results.Warnings, "\n"); !strings.Contains(warnings, "Segment 1 of 3 is not scored") {
		t.Errorf("the warnings are %s", warnings)
	}
	for i, want := range []int{keywords, 10} {
		if i == 1 {
			room := &fakeRoom{}
			opts.Room = room
			if results = run(t, opts, 1); room.recordings != 1 || results.Failure() != nil {
				t.Errorf("resuming took %d recordings, with failure %v", room.recordings, results.Failure())
			}
		}
		for _, condition := range []string{"clean", "noisy-30db"} {
			if p := results.CurvesIn(condition)[0].Points[0]; p.Hits != want || p.Misses != 0 {
				t.Errorf("%s has %d hits and %d misses, want %d and 0", condition, p.Hits, p.Misses, want)
			}
		}
	}
}

func TestLosingAllBackgroundGivesNoFigures(t *testing.T) {
	wantRefusal(t, inRoom(t, &fakeRoom{failing: []int{2, 3, 4}}), "too few segments could be recorded")
}

func TestRoomsAndFilesDoNotMix(t *testing.T) {
	opts := inRoom(t, &fakeRoom{})
	run(t, opts, 2)
	opts.Room = &fakeRoom{name: "the attic"}
	wantRefusal(t, opts, "audio from the hall, not from the attic")
	opts.Room = nil
	wantRefusal(t, opts, "audio from the hall, not from files")

	opts.Out = t.TempDir()
	run(t, opts, 2)
	opts.Room = &fakeRoom{}
	wantRefusal(t, opts, "audio from files, not from the hall")
}
