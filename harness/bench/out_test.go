package bench_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

// plant writes a user's file, and fails the test if that has changed by its end.
func plant(t *testing.T, elem ...string) {
	t.Helper()
	path := filepath.Join(elem...)
	must.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must.OK(t, os.WriteFile(path, []byte("mine"), 0o644))
	t.Cleanup(func() {
		if text, err := os.ReadFile(path); string(text) != "mine" {
			t.Errorf("%s was replaced or removed (error %v)", path, err)
		}
	})
}

func TestAClashIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	finished := options(t, "fake:setting=0.3")
	run(t, finished, 2)
	results, err := bench.Rescore(finished.Out, nil)
	must.OK(t, err)
	shard := options(t, "fake:setting=0.3")
	shard.Shard = metrics.Shard{Index: 1, Count: 1}
	run(t, shard, 2)
	for _, name := range []string{"plots/roc_clean.png", "plots/roc_clean.svg", "fake_clean.csv", "plots"} {
		opts := options(t, "fake:setting=0.3")
		plant(t, opts.Out, name)
		wantRefusal(t, opts, name)
		if _, err := bench.Merge(t.Context(), opts.Out, []string{shard.Out}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("merging over %s gives %v", name, err)
		}
		if err := report.Redraw(finished.Out, opts.Out, results); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("redrawing over %s gives %v", name, err)
		}
		if entries, _ := os.ReadDir(opts.Out); len(entries) != 1 {
			t.Errorf("the folder with %s holds %v", name, entries)
		}
	}
}

func TestOnlyTheRunsOwnClipsAreRemoved(t *testing.T) {
	opts := options(t, "fake:setting=0.4/0.8")
	plant(t, opts.Out, "clips/0123456789abcdef.wav")
	plant(t, opts.Out, "plots/mine.png")
	wantClips := func(want int) {
		t.Helper()
		if clips, _ := os.ReadDir(filepath.Join(opts.Out, "clips")); len(clips) != want+1 {
			t.Errorf("the folder holds %v, want %d beside the user's", clips, want)
		}
	}
	opts.Playable = 3
	run(t, opts, -1)
	wantClips(3)
	// At this target the results name other events, and the clips stay.
	redrawn, err := bench.Rescore(opts.Out, []float64{3600})
	must.OK(t, err)
	must.OK(t, report.Redraw(opts.Out, opts.Out, redrawn))
	wantClips(3)
	opts.Playable = 0
	run(t, opts, 0)
	wantClips(0)
	plant(t, opts.Out, "added_clean.csv")
	wantRefusal(t, withEngines(t, opts, "fake:setting=0.4/0.8", "fake:label=added"), "added_clean.csv")
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	for _, name := range []string{"plots", "clips", "firings.jsonl", "fake_clean.csv"} {
		opts := options(t, "fake:setting=0.3")
		opts.Playable = 3
		elsewhere := t.TempDir()
		must.OK(t, os.Mkdir(opts.Out, 0o755))
		must.OK(t, os.Symlink(elsewhere, filepath.Join(opts.Out, name)))
		wantRefusal(t, opts, name)
	}
}

func TestRedrawCopiesOnlyWhatItPlays(t *testing.T) {
	opts := options(t, "fake:setting=0.3")
	opts.Playable = 2
	results := run(t, opts, 2)
	out := t.TempDir()
	must.OK(t, os.WriteFile(filepath.Join(opts.Out, "clips/notes.txt"), []byte("other"), 0o644))
	plant(t, out, "clips/notes.txt")
	for range 2 {
		must.OK(t, report.Redraw(opts.Out, out, results))
	}
	if clips, _ := os.ReadDir(filepath.Join(out, "clips")); len(clips) != 3 {
		t.Errorf("the copy holds %v", clips)
	}
	out = t.TempDir()
	name := report.ClipsOf(results)[0]
	plant(t, out, name)
	if err := report.Redraw(opts.Out, out, results); err == nil || !strings.Contains(err.Error(), name) {
		t.Errorf("redrawing over %s gives %v", name, err)
	}
}

func TestExportSparesWhatItDidNotWrite(t *testing.T) {
	opts := options(t, "fake:setting=0.3")
	opts.Export = t.TempDir()
	run(t, opts, 2)
	missed, _ := filepath.Glob(filepath.Join(opts.Export, "1-fake/clean/missed/*"))
	// The user has put a file of their own in the index, and another under a name that the next export wants.
	index := "path,kind,engine,condition,setting,source,seconds\nmine.wav,,,,,,\n"
	must.OK(t, os.WriteFile(filepath.Join(opts.Export, "export.csv"), []byte(index), 0o644))
	plant(t, opts.Export, "mine.wav")
	plant(t, missed[0])
	run(t, opts, 0)

	opts.Export = t.TempDir()
	run(t, opts, 0)
	moved := filepath.Join(t.TempDir(), "moved")
	must.OK(t, os.Rename(filepath.Join(opts.Export, "1-fake/clean/missed"), moved))
	must.OK(t, os.Symlink(moved, filepath.Join(opts.Export, "1-fake/clean/missed")))
	plant(t, moved, filepath.Base(missed[0]))
	wantRefusal(t, opts, "is a link")

	opts = options(t, "fake:setting=0.3")
	for _, opts.Export = range []string{filepath.Join(opts.Out, "plots"), filepath.Dir(opts.Out)} {
		wantRefusal(t, opts, "a folder of its own")
	}
}
