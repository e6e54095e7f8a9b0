package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func shard(t *testing.T, opts bench.Options, index, count int) string {
	t.Helper()
	opts.Shard, opts.Out = metrics.Shard{Index: index, Count: count}, t.TempDir()
	if results := run(t, opts, -1); len(results.Curves) > 0 {
		t.Errorf("a shard has curves: %v", results.Curves)
	}
	return opts.Out
}

func TestShardsMergeToASingleRun(t *testing.T) {
	opts := options(t, "fake:setting=0.2/0.6", "fake:scores=true,label=scorer")
	opts.Corpus.Positives, opts.Corpus.Tail = folder(t, append(slices.Repeat(positives, 2), nil)...), corpus.MaxTail
	opts.Corpus.Noise, opts.Corpus.Negatives, opts.Listeners = folder(t, noise...), folder(t, clicks{1: 0.5}), []string{"simple"}
	want := run(t, opts, -1)
	// With five shards of four segments, one has nothing to do.
	for _, count := range []int{2, 5} {
		var shards []string
		for i := count; i > 0; i-- {
			shards = append(shards, shard(t, opts, i, count))
		}
		opts.Out = t.TempDir()
		for range 2 {
			got, err := bench.Merge(t.Context(), opts.Out, shards)
			must.OK(t, err)
			figures := func(r *metrics.Results) []any {
				return []any{r.Corpus, r.Conditions, r.Engines, r.Curves, r.Contrasts, r.Openings, r.Failed}
			}
			if diff := cmp.Diff(figures(want), figures(got)); diff != "" || len(got.Boards) != count {
				t.Errorf("%d shards: %s", count, diff)
			}
		}
		// The merged folder is a run like any other.
		run(t, opts, 0)
	}
}

func TestMergeRefusals(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	one, two := shard(t, opts, 1, 2), shard(t, opts, 2, 2)
	changed := func(change func(*bench.Options)) string {
		o := opts
		change(&o)
		return shard(t, o, 2, 2)
	}
	with := func(spec string) string { return shard(t, withEngines(t, opts, spec), 2, 2) }
	torn := shard(t, opts, 2, 2)
	must.OK(t, os.Truncate(filepath.Join(torn, "firings.jsonl"), 10))
	run(t, opts, -1)
	for want, shards := range map[string][]string{
		"these are missing: 2":           {one},
		"shard 1 of 2 is given twice":    {one, two, one},
		"2 and 3 shards in all":          {one, shard(t, opts, 2, 3)},
		"a whole run, not a shard":       {one, opts.Out},
		"lacks segment 2":                {one, torn},
		"seed 0, not 1":                  {one, changed(func(o *bench.Options) { o.Corpus.Seed = 1 })},
		"other positives or background":  {one, changed(func(o *bench.Options) { o.Corpus.Positives = folder(t, positives[1:]...) })},
		"[clean] and [clean noisy-10db]": {one, changed(func(o *bench.Options) { o.Corpus.Noise = folder(t, noise...) })},
		"other settings":                 {one, with("fake:setting=0.6")},
		"the specs fake:setting=0.4 and": {one, with("fake:setting=0.4,version=2")},
	} {
		if _, err := bench.Merge(t.Context(), t.TempDir(), shards); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := bench.Merge(t.Context(), one, []string{one, two}); err == nil || !strings.Contains(err.Error(), "the segments of shard 1/2") {
		t.Errorf("merging into a shard gave %v", err)
	}
	if _, err := bench.Rescore(one, nil); err == nil || !strings.Contains(err.Error(), "with merge first") {
		t.Errorf("scoring a shard gave %v", err)
	}
	for spec, want := range map[string]string{"fake:fault=error": "[{fake in shard 2: the fake failed}]", "fake:label=other": "[{fake it did not run in shard 2} {other it did not run in shard 1}]"} {
		got, err := bench.Merge(t.Context(), t.TempDir(), []string{one, with(spec)})
		if must.OK(t, err); fmt.Sprint(got.Failed) != want || len(got.Curves) > 0 {
			t.Errorf("got %v and %v, want %s", got.Failed, got.Curves, want)
		}
	}
}

func TestMergeTakesCostFromOneBoard(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	opts.Profile = true
	shards := []string{shard(t, opts, 1, 2), shard(t, opts, 2, 2)}
	first, err := store.ReadResults(shards[0])
	must.OK(t, err)
	if got, want := first.Profile.Engines[0].Setting, *first.Engines[0].DefaultSetting; got != want {
		t.Errorf("the cost is at setting %g, want the default of %g", got, want)
	}
	other, err := store.ReadResults(shards[1])
	must.OK(t, err)
	other.Board.Model, other.Profile.Engines[0].RealTimeFactor = "a slower board", 0.9
	must.OK(t, store.WriteJSON(shards[1], store.ResultsFile, other))
	got, err := bench.Merge(t.Context(), t.TempDir(), shards)
	must.OK(t, err)
	if diff := cmp.Diff(first.Profile, got.Profile); diff != "" || !strings.Contains(fmt.Sprint(got.Warnings), "Cost is that of shard 1 alone") {
		t.Errorf("%v: %s", got.Warnings, diff)
	}
}

func TestParseShard(t *testing.T) {
	for text, want := range map[string]string{"2/4": "2/4", "1 / 1": "1/1", "0/4": "", "5/4": "", "2": "", "": "", "-1/-1": "", "1/99999": ""} {
		if s, err := metrics.ParseShard(text); s.String() != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %v, %v", text, s, err)
		}
	}
}
