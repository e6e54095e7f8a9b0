package bench_test

import (
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A hummingRoom adds a constant, which no source has, to all that it plays.
type hummingRoom int16

func (hummingRoom) String() string { return "the cellar" }

func (hum hummingRoom) Record(_ context.Context, played audio.Source, length int64) ([]int16, error) {
	heard, err := audio.Append(nil, played, int(length))
	for i := range heard {
		heard[i] += int16(hum)
	}
	return heard, err
}

// wantHum checks that there are so many files, and that all of each is from one room.
func wantHum(t *testing.T, files []string, count int, hum int16) {
	t.Helper()
	if len(files) != count {
		t.Errorf("%d files, want %d: %q", len(files), count, files)
	}
	for _, file := range files {
		dec, err := audio.Open(file)
		must.OK(t, err)
		samples, err := audio.Append(nil, dec, math.MaxInt)
		must.OK(t, err)
		must.OK(t, dec.Close())
		if got := slices.Min(samples); got < hum-10 || got > hum+10 {
			t.Errorf("%s has a hum of %d, want %d", file, got, hum)
		}
	}
}

func played(dir string, r *metrics.Results, engine string) (files []string) {
	for _, c := range r.Curves {
		for _, e := range slices.Concat(c.Detail.Missed, c.Detail.FalseAlarms) {
			if c.Engine == engine && e.Audio != "" {
				files = append(files, filepath.Join(dir, e.Audio))
			}
		}
	}
	return files
}

func exportedBy(opts bench.Options, engine string) []string {
	files, _ := filepath.Glob(filepath.Join(opts.Export, "*-"+engine, "*/*/*.wav"))
	return files
}

// At this setting there are two misses and three false alarms.
const fiveEvents = "fake:setting=0.4"

func inCellar(t *testing.T) bench.Options {
	opts := options(t, fiveEvents)
	opts.Room = hummingRoom(70)
	opts.Playable = 40
	return opts
}

func TestEachEnginePlaysTheTakeThatItHeard(t *testing.T) {
	opts := inCellar(t)
	run(t, opts, 2)
	opts = withEngines(t, opts, fiveEvents, "fake:setting=0.41,label=later")
	opts.Room = hummingRoom(140)
	opts.Export = t.TempDir()
	results := run(t, opts, 2)
	again, err := bench.Rescore(opts.Out, nil)
	must.OK(t, err)
	for engine, hum := range map[string]int16{"fake": 70, "later": 140} {
		wantHum(t, played(opts.Out, results, engine), 5, hum)
		wantHum(t, played(opts.Out, again, engine), 5, hum)
		wantHum(t, exportedBy(opts, engine), 5, hum)
	}
	if players := strings.Count(string(must.Read(t, opts.Out, store.PageFile)), "<audio"); players != 10 {
		t.Errorf("the page has %d players, want one for each event of each take", players)
	}
}

func TestTheSourceNeverStandsInForARecording(t *testing.T) {
	opts := inCellar(t)
	opts.Playable = 0
	run(t, opts, 2)
	if kept, _ := filepath.Glob(filepath.Join(opts.Out, "*/*.[wp][ac][vm]*")); len(kept) > 0 {
		t.Errorf("a run that plays nothing kept %q", kept)
	}
	opts.Playable = 40
	opts.Export = t.TempDir()
	for range 2 {
		results := run(t, opts, 0)
		wantHum(t, slices.Concat(played(opts.Out, results, "fake"), exportedBy(opts, "fake")), 0, 0)
		if !strings.Contains(strings.Join(results.Warnings, " "), "was not kept") {
			t.Errorf("the warnings are %q", results.Warnings)
		}
		must.OK(t, os.RemoveAll(filepath.Join(opts.Out, "takes")))
	}
}

func TestStoredClipsOfTheSourceAreNotPlayed(t *testing.T) {
	opts := options(t, fiveEvents)
	opts.Playable = 40
	results := run(t, opts, 2)
	results.Options.Room = "the cellar"
	must.OK(t, store.WriteJSON(opts.Out, store.ResultsFile, results))
	for range 2 {
		again, err := bench.Rescore(opts.Out, nil)
		must.OK(t, err)
		wantHum(t, played(opts.Out, again, "fake"), 0, 0)
		must.OK(t, os.RemoveAll(filepath.Join(opts.Out, "firings.jsonl")))
	}
}

// A noisyRoom hears faint hiss, which does not compress.
type noisyRoom struct{ hummingRoom }

func (noisyRoom) Record(_ context.Context, played audio.Source, length int64) ([]int16, error) {
	heard, err := audio.Append(nil, played, int(length))
	state := uint32(1)
	for i := range heard {
		state = state*1664525 + 1013904223
		heard[i] += int16(state >> 24)
	}
	return heard, err
}

func TestBackgroundThatWokeNothingIsNotKept(t *testing.T) {
	opts := inCellar(t)
	opts.Room = noisyRoom{}
	opts.Corpus.Positives = folder(t, clicks{1: 0.9})
	var quiet []clicks
	for i := range 50 {
		quiet = append(quiet, clicks{1: 0.1 + float64(i)/1000})
	}
	opts.Corpus.Background = folder(t, quiet...)
	run(t, opts, -1)
	var size int64
	must.OK(t, filepath.Walk(filepath.Join(opts.Out, "takes"), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	}))
	if size > 10*2*audio.SampleRate {
		t.Errorf("%d bytes are kept of one keyword and 200 s of background", size)
	}
}
