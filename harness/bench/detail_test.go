package bench_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func shares(list []metrics.Share) (texts []string) {
	for _, s := range list {
		texts = append(texts, fmt.Sprintf("%s %d/%d", s.Name, s.Count, s.Total))
	}
	return texts
}

func names(events []metrics.Event) (texts []string) {
	for _, e := range events {
		texts = append(texts, fmt.Sprint(filepath.Base(e.File), " ", e.Seconds))
	}
	return slices.Sorted(slices.Values(texts))
}

// loudest returns the peak of a WAV file as a share of full scale, and its length in seconds.
func loudest(t *testing.T, path string) string {
	t.Helper()
	dec, err := audio.Open(path)
	must.OK(t, err)
	defer dec.Close()
	samples, err := audio.Append(nil, dec, math.MaxInt32)
	must.OK(t, err)
	return fmt.Sprintf("%.1f in %g s", float64(slices.Max(samples))/32768, audio.Seconds(int64(len(samples))))
}

func TestDetail(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	opts.Corpus.Background = slices.Concat(folder(t, background[0]), folder(t, background[1:]...))
	opts.Corpus.Noise = folder(t, noise...)
	opts.SNRs, opts.Targets = []float64{60}, []float64{3600}
	run(t, opts, 4)

	// Near misses and columns can be added to a run, and only the near misses are computed.
	opts.Corpus.Negatives = folder(t, clicks{1: 0.6}, clicks{1: 0.2}, clicks{})
	for i, speaker := range []string{"ann", "ann", "bo", "bo"} {
		opts.Corpus.Positives[0].Clips[i].Details = &dataset.Details{Columns: map[string]string{"speaker": speaker}}
	}
	for i, phrase := range []string{"a lexus", "a lexus", "alex"} {
		opts.Corpus.Negatives[0].Clips[i].Details = &dataset.Details{Columns: map[string]string{"phrase": phrase}}
	}
	opts.Playable, opts.Export = 3, filepath.Join(opts.Out, "export")
	results := run(t, opts, 2)
	wantCounts(t, results, map[string][]string{"fake": known[2:3]})
	d := results.Curves[0].Detail
	got := map[string]any{
		"columns": shares(d.MissesByColumn[0].Groups), "scenes": shares(results.Curves[1].Detail.MissesByScene),
		"phrases": shares(d.AcceptedByColumn[0].Groups),
		"missed":  names(d.Missed), "alarms": names(d.FalseAlarms), "accepted": names(d.Accepted),
		"datasets":  []any{d.FalseAlarmsByDataset[0].Count, d.FalseAlarmsByDataset[0].PerHour, d.FalseAlarmsByDataset[1].Count, d.FalseAlarmsByDataset[1].Seconds},
		"negatives": []int{d.NegativesAccepted.Count, d.NegativesAccepted.Total, *results.Curves[0].Points[0].NegativesAccepted, results.Corpus.Negatives},
		"audio":     []string{loudest(t, filepath.Join(opts.Out, d.FalseAlarms[0].Audio))[3:], loudest(t, filepath.Join(opts.Out, d.Accepted[0].Audio)), d.Missed[1].Audio},
	}
	want := map[string]any{
		"columns": []string{" 1/1", "ann 0/2", "bo 1/2"}, "scenes": []string{"0 2/5"},
		"phrases": []string{"a lexus 1/2", "alex 0/1"},
		"missed":  []string{"3.wav 0", "4.wav 0"}, "alarms": []string{"0.wav 1.02", "0.wav 1.52", "0.wav 2.02"}, "accepted": []string{"0.wav 0"},
		"datasets": []any{2, 1800.0, 1, 8.0}, "negatives": []int{1, 3, 1, 3}, "audio": []string{" in 3 s", "0.6 in 4 s", ""},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	exported := func(pattern string) (found []string) {
		paths, _ := filepath.Glob(filepath.Join(opts.Export, "1-fake/clean", pattern))
		for _, path := range paths {
			found = append(found, loudest(t, path))
		}
		return slices.Sorted(slices.Values(found))
	}
	if got := exported("missed/*"); !slices.Equal(got, []string{"0.1 in 4 s", "0.3 in 4 s"}) || len(exported("*/*")) != 6 {
		t.Errorf("exported %v of %v", got, exported("*/*"))
	}
	// A later run leaves none of an earlier one's clips.
	opts, opts.Playable = withEngines(t, opts, "fake:setting=0.2"), 0
	run(t, opts, 6)
	if kept, _ := os.ReadDir(filepath.Join(opts.Out, "clips")); len(kept) > 0 || !slices.Equal(exported("missed/*"), []string{"0.1 in 4 s"}) {
		t.Errorf("kept %v and exported %v", kept, exported("missed/*"))
	}
	again := opts
	set, err := dataset.Open(opts.Export)
	must.OK(t, err)
	again.Corpus.Positives = []*dataset.Dataset{set}
	wantRefusal(t, again, "which this run reads")
	opts.Export = opts.Corpus.Positives[0].Root
	wantRefusal(t, opts, "neither empty nor an earlier export")
	opts.Export, opts.Corpus.Negatives = "", folder(t, clicks{})
	wantRefusal(t, opts, "other near misses")
}

func TestDelay(t *testing.T) {
	// The word lasts from 1 s to 1.5 s. The engine fires on the frame that ends at 1.32 s.
	word := clicks{1.3: 0.9}
	for at := 1.0; at < 1.499; at += 0.001 {
		word[at+0.0005] = 0.3
	}
	opts := options(t, "fake:setting=0.8")
	opts.Corpus.Positives = folder(t, word, clicks{})
	if d := run(t, opts, 2).Curves[0].Detail.Delay; d.Hits != 1 || d.Median != -0.18 {
		t.Errorf("got %+v", d)
	}
}

func TestRescore(t *testing.T) {
	opts := options(t, "fake", "fake:scores=true,label=scorer,setting=0.8/0.4")
	opts.Playable = 10
	run(t, opts, -1)
	rescored, err := bench.Rescore(filepath.Join(opts.Out, store.PageFile), []float64{3600, 700})
	must.OK(t, err)
	opts.Targets, opts.Out = []float64{700, 3600}, t.TempDir()
	fresh := run(t, opts, -1)
	// Only the clips that the first run kept can be played.
	ignoreAudio := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Audio" }, cmp.Ignore())
	if diff := cmp.Diff([]any{fresh.Curves, fresh.Contrasts}, []any{rescored.Curves, rescored.Contrasts}, ignoreAudio); diff != "" || len(fresh.Contrasts) != 1 {
		t.Errorf("%v: %s", fresh.Contrasts, diff)
	}
	if _, err := bench.Rescore(t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "not a run's folder") {
		t.Errorf("got %v", err)
	}
}

func TestTooManyUnusableFilesStopARun(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	opts.Corpus.Positives, opts.MaxUnusable = folder(t, append(slices.Repeat(positives, 4)[1:], nil)...), nil
	if got := run(t, opts, -1).Corpus; got.Keywords != 19 || len(got.Skipped) != 1 {
		t.Errorf("one in twenty: %+v", got)
	}
	opts.Out, opts.Corpus.Positives = t.TempDir(), folder(t, append(slices.Repeat(positives, 4)[2:], nil)...)
	wantRefusal(t, opts, "1 of the 19 files in "+opts.Corpus.Positives[0].Name+", where the limit is 5%")

	// This one opens, and fails only when it is decoded.
	opts.Corpus.Positives = folder(t, positives...)
	hollow := clicks{}.wav(0)[:44]
	copy(hollow[4:], "\x24\x00\x00\x00")
	copy(hollow[40:], "\x00\x00\x00\x00")
	dir := opts.Corpus.Background[0].Root
	must.OK(t, os.WriteFile(filepath.Join(dir, "hollow.wav"), hollow, 0o644))
	set, err := dataset.Open(dir)
	must.OK(t, err)
	opts.Corpus.Background = []*dataset.Dataset{set}
	for range 2 {
		if _, err := bench.Run(t.Context(), opts); !errors.Is(err, corpus.ErrDamaged) || !strings.Contains(err.Error(), "hollow.wav: the file holds no audio") {
			t.Errorf("got %v", err)
		}
	}
	opts.MaxUnusable = new(1.0)
	wantCounts(t, run(t, opts, -1), map[string][]string{"fake": known[2:3]})
}
