package bench_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
)

// apart lists clips as if each were five minutes long, so that each is a segment.
func apart(t *testing.T, clips ...clicks) []*dataset.Dataset {
	files := fstest.MapFS{}
	for i, c := range clips {
		files[fmt.Sprint(i, ".wav")] = &fstest.MapFile{Data: c.wav(i)}
	}
	set, err := dataset.FromFS("apart", fs.FS(files))
	must.OK(t, err)
	for i := range set.Clips {
		set.Clips[i].Size = 9_600_000
	}
	return []*dataset.Dataset{set}
}

func summary(c metrics.Curve) (lines []string) {
	for _, p := range c.Points {
		lines = append(lines, fmt.Sprintf("%g: %d misses, %d in %g s", p.Setting, p.Misses, p.FalseAlarms, p.BackgroundSeconds))
	}
	for _, p := range c.NotStarted {
		lines = append(lines, fmt.Sprintf("%g: %d misses", p.Setting, p.Misses))
	}
	return lines
}

func TestTargetedSweep(t *testing.T) {
	opts := options(t, "fake")
	opts.Corpus.Positives = folder(t, clicks{1: 0.9}, clicks{1: 0.7}, clicks{1: 0.52}, clicks{1: 0.47}, clicks{1: 0.3})
	each := clicks{0.5: 0.46, 2.5: 0.3}
	opts.Corpus.Background, opts.Corpus.Negatives = apart(t, each, each, each, each), folder(t, clicks{1: 0.7})
	// In 16 s, this allows one false alarm.
	opts.Targets, opts.Refine, opts.Jobs = []float64{225}, true, 1
	full, fullOut := run(t, opts, 6*6), opts.Out

	opts.Sweep, opts.Out = bench.SweepTargeted, t.TempDir()
	targeted := run(t, opts, 6*2+1+2+4+4+2)
	want := []string{"0.6: 3 misses, 0 in 16 s", "0.5: 2 misses, 0 in 16 s", "0.45: 1 misses, 2 in 8 s", "0.4: 1 misses, 2 in 8 s", "0.2: 0 misses, 2 in 4 s", "0.8: 4 misses"}
	if diff := cmp.Diff(want, summary(targeted.Curves[0])) + cmp.Diff(full.Curves[0].Targets, targeted.Curves[0].Targets) +
		cmp.Diff(full.Curves[0].Detail, targeted.Curves[0].Detail) + cmp.Diff(full.Corpus, targeted.Corpus) + cmp.Diff(full.Advice, targeted.Advice); diff != "" {
		t.Error(diff)
	}
	// Labels that a power cut tore are made again before the search reads them.
	journal := filepath.Join(opts.Out, "firings.jsonl")
	text, err := os.ReadFile(journal)
	must.OK(t, errors.Join(err, os.WriteFile(journal, bytes.ReplaceAll(text, []byte(`"labels":{`), nil), 0o644)))
	if again := run(t, opts, 0); again.Work.PassesReused != targeted.Work.PassesComputed {
		t.Errorf("resuming: %+v", again.Work)
	}
	if _, err := bench.Rescore(opts.Out, []float64{1000}); err == nil || !strings.Contains(err.Error(), "answers from 225 to 225") {
		t.Errorf("another target gave %v", err)
	}
	if c, err := score.Compare(fullOut, opts.Out, score.CompareOptions{}); err != nil || !c.Passed {
		t.Errorf("comparing the two gave %+v, %v", c, err)
	}
	// More jobs run ahead of a stop, and a full sweep's folder holds every pass. Neither shows.
	for _, out := range []string{t.TempDir(), fullOut} {
		opts.Out, opts.Jobs = out, 5
		if diff := cmp.Diff(targeted.Curves, run(t, opts, -1).Curves); diff != "" {
			t.Error(diff)
		}
	}

	opts.Listeners = []string{"simple"}
	wantRefusal(t, opts, "a targeted sweep cannot be")
	opts.Sweep = "quick"
	wantRefusal(t, opts, `no sweep "quick"`)
}

func TestTargetedSweepThatReachesNoTarget(t *testing.T) {
	opts := options(t, "fake:setting=0.45/0.4/0.2")
	each := clicks{0.5: 0.5, 2: 0.5, 3.2: 0.3}
	opts.Corpus.Background = apart(t, each, each, each, each)
	opts.Corpus.Noise, opts.SNRs, opts.Targets = folder(t, noise...), []float64{60}, []float64{700}
	full, fullOut := run(t, opts, -1), opts.Out
	opts.Sweep, opts.Out = bench.SweepTargeted, t.TempDir()
	targeted := run(t, opts, -1)
	// The nearest setting hears all the background, and the last stops once it cannot be that.
	want := []string{"0.45: 2 misses, 8 in 16 s", "0.4: 2 misses, 8 in 16 s", "0.2: 1 misses, 9 in 12 s"}
	for i, c := range targeted.Curves {
		if diff := cmp.Diff(full.Curves[i].Targets, c.Targets) + cmp.Diff(want, summary(c)); diff != "" {
			t.Error(diff)
		}
	}
	if diff := cmp.Diff(full.Conditions, targeted.Conditions) + cmp.Diff(full.Advice, targeted.Advice); diff != "" || full.Advice[0].Setting != 0.4 {
		t.Error(full.Advice[0].Setting, diff)
	}
	if c, err := score.Compare(fullOut, opts.Out, score.CompareOptions{}); err != nil || !c.Passed {
		t.Errorf("comparing the two gave %+v, %v", c, err)
	}
}

func TestANestedEngineRunsOnlyWhereItMayFire(t *testing.T) {
	opts := options(t, "fake:nested=true")
	opts.Corpus.Positives = folder(t, clicks{1: 0.9}, clicks{1: 0.7}, clicks{1: 0.52}, clicks{1: 0.47}, clicks{1: 0.3})
	background := slices.Repeat([]clicks{{1: 0.3}}, 20)
	for i, level := range map[int]float64{3: 0.42, 9: 0.47, 12: 0.42, 18: 0.41} {
		background[i] = clicks{1: level}
	}
	opts.Corpus.Background = apart(t, background...)
	// In 76 s, this allows one false alarm.
	opts.Targets, opts.Refine, opts.Jobs = []float64{50}, true, 1
	full := run(t, opts, 6*20)

	opts.Sweep, opts.Out = bench.SweepTargeted, t.TempDir()
	targeted := run(t, opts, -1)
	if diff := cmp.Diff(full.Advice, targeted.Advice) + cmp.Diff(full.Curves[0].Targets, targeted.Curves[0].Targets); diff != "" {
		t.Error(diff)
	}
	if _, kept := targeted.Curves[0].PointAt(0.2); kept || !bytes.Contains(must.Read(t, opts.Out, "firings.jsonl"), []byte(`"implied":true`)) {
		t.Errorf("%d passes gave %q", targeted.Work.PassesComputed, summary(targeted.Curves[0]))
	}
	run(t, opts, 0)

	opts.Sweep = bench.SweepFull
	if diff := cmp.Diff(full.Curves, run(t, opts, 6*20-targeted.Work.PassesComputed).Curves); diff != "" {
		t.Error(diff)
	}
}

func TestGivenSettingsAreNotRefined(t *testing.T) {
	opts := options(t, "fake:setting=0.8/0.4")
	opts.Refine = true
	wantCounts(t, run(t, opts, 4), map[string][]string{"fake": {known[0], known[2]}})
}
