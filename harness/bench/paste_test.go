package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestLinesToPasteNeedOnlyTheResults(t *testing.T) {
	opts := deployed(t, "esphome", "microwakeword:model=own/alexa.json,window=3,vad=0.4")
	dir := t.TempDir()
	t.Chdir(dir)
	must.OK(t, os.CopyFS("own", os.DirFS(filepath.Join(disk.EngineDir(disk.Home(), "microwakeword"), "v2"))))
	check := func(r *metrics.Results, err error) {
		t.Helper()
		must.OK(t, err)
		if len(r.Advice) == 0 {
			t.Fatal("no advice")
		}
		for _, a := range r.Advice {
			want := fmt.Sprintf("model: %q\n      probability_cutoff: %v\n      sliding_window_size: 3\n  vad:\n    probability_cutoff: 0.4\n", dir+"/own/alexa.json", a.Setting)
			if !strings.Contains(a.Config, want) || strings.Contains(a.Config, "#") {
				t.Errorf("at %g per hour the lines are\n%s\nwant\n%s", a.Target, a.Config, want)
			}
		}
	}
	check(bench.Run(t.Context(), opts))
	var shards []string
	for i := range 2 {
		part := opts
		part.Out = t.TempDir()
		part.Shard = metrics.Shard{Index: i + 1, Count: 2}
		_, err := bench.Run(t.Context(), part)
		must.OK(t, err)
		shards = append(shards, part.Out)
	}
	must.OK(t, os.RemoveAll("own"))
	check(bench.Merge(t.Context(), t.TempDir(), shards))
	check(bench.Rescore(opts.Out, []float64{3000}))
}
