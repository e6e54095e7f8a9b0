package bench_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func rooms(t *testing.T, responses ...clicks) []*dataset.Dataset {
	return folderOf(t, func(c clicks, _ int) []byte { return c.over(make([]int16, audio.SampleRate)) }, responses)
}

// The fake engine has four settings, and the corpus a keyword segment and a background segment.
func TestConditionsAreAddedToAFinishedRun(t *testing.T) {
	opts := options(t, "fake")
	before := run(t, opts, 8)
	opts.Conditions = []string{"command"}
	r := run(t, opts, 4)
	for i, p := range r.CurvesIn("command")[0].Points {
		if clean := before.Curves[0].Points[i]; p.FalseAlarms != clean.FalseAlarms || p.BackgroundSeconds != clean.BackgroundSeconds {
			t.Errorf("with a command, %g has %d false alarms in %g s", p.Setting, p.FalseAlarms, p.BackgroundSeconds)
		}
	}
	opts.Conditions = []string{"home", "command+room"}
	r = run(t, opts, 3*8+4)
	if diff := cmp.Diff(before.Corpus, r.Corpus); diff != "" {
		t.Error(diff)
	}
	if len(r.Conditions) != 6 || !slices.ContainsFunc(r.Warnings, func(w string) bool { return strings.Contains(w, "room+noise is left out of home") }) {
		t.Errorf("the conditions are %v, with the warnings %q", r.Conditions, r.Warnings)
	}
	var clips int
	for _, band := range r.CurvesIn("room")[0].Detail.MissesByClarity {
		clips += band.Total
	}
	if clips != r.Corpus.Keywords || r.CurvesIn("clean")[0].Detail.MissesByClarity != nil {
		t.Errorf("%d clips are grouped by clarity", clips)
	}
	c, err := score.Compare(opts.Out, opts.Out, score.CompareOptions{Conditions: []string{"home"}})
	must.OK(t, err)
	if !c.Passed || len(c.Pairs) != 4 {
		t.Errorf("comparing in home gave %d pairs", len(c.Pairs))
	}
}

func TestAFolderHoldsOneSetOfRoomsAndTalkers(t *testing.T) {
	opts := options(t, "fake")
	opts.Corpus.Rooms = rooms(t, clicks{0.1: 0.8, 0.15: 0.6})
	opts.Corpus.Talkers = folder(t, noise...)
	r := run(t, opts, 3*8)
	// That room takes a click to 0.8 of its height.
	if p := r.CurvesIn("room")[0].Points; p[0].Hits != 0 || p[1].Hits != 1 || p[2].Hits != 2 {
		t.Errorf("in the room: %+v", p)
	}
	without := opts
	without.Corpus.Rooms, without.Corpus.Talkers = nil, nil
	run(t, without, 0)
	for condition, want := range map[string]string{"room": "other rooms", "talker": "other talkers"} {
		without.Conditions = []string{condition}
		if _, err := bench.Run(t.Context(), without); !errors.Is(err, store.ErrOtherRun) || !strings.Contains(err.Error(), want) {
			t.Errorf("the built-in %s gave %v", condition, err)
		}
	}
	run(t, opts, 0)
}

func TestNoiseAmongTheResponsesIsNotCountedAsARoom(t *testing.T) {
	dir := t.TempDir()
	for name, c := range map[string]clicks{"hall.wav": {0.1: 0.8, 0.15: 0.6}, "hall_noise.wav": {0.1: 0.5, 0.8: 0.8}} {
		must.OK(t, os.WriteFile(filepath.Join(dir, name), c.over(make([]int16, audio.SampleRate)), 0o644))
	}
	set, err := dataset.Open(dir)
	must.OK(t, err)
	opts := options(t, "fake")
	opts.Corpus.Rooms = []*dataset.Dataset{set}
	if c := run(t, opts, 2*8).Corpus; c.Rooms != 1 || len(c.Skipped) != 1 {
		t.Errorf("%d rooms, and skipped %v", c.Rooms, c.Skipped)
	}
}

func TestConditionsInShardsAndTargetedSweeps(t *testing.T) {
	opts := options(t, "fake")
	opts.Conditions = []string{"room+command", "command", "level:db=-6"}
	opts.Targets = []float64{700}
	opts.Playable = 40
	opts.Export = filepath.Join(t.TempDir(), "export")
	whole := run(t, opts, 4*4+3*4)
	run(t, opts, 0)
	if files, _ := filepath.Glob(opts.Export + "/1-fake/level_db=-6/missed/*.wav"); len(files) == 0 {
		t.Error("nothing was exported in the quiet condition")
	}
	opts.Export = ""

	var dirs []string
	for i := 1; i <= 2; i++ {
		shard := opts
		shard.Shard, shard.Out = metrics.Shard{Index: i, Count: 2}, t.TempDir()
		run(t, shard, -1)
		dirs = append(dirs, shard.Out)
	}
	merged, err := bench.Merge(t.Context(), t.TempDir(), dirs)
	must.OK(t, err)
	opts.Sweep, opts.Out = bench.SweepTargeted, t.TempDir()
	targeted := run(t, opts, -1)
	for i, c := range whole.Curves {
		if diff := cmp.Diff(c.Points, merged.Curves[i].Points); diff != "" {
			t.Errorf("%s when merged: %s", c.Condition, diff)
		}
		if diff := cmp.Diff(c.Targets[0].MissRate, targeted.Curves[i].Targets[0].MissRate); diff != "" {
			t.Errorf("%s when targeted: %s", c.Condition, diff)
		}
	}
	if diff := cmp.Diff(whole.Conditions, merged.Conditions); diff != "" {
		t.Error(diff)
	}
}

func TestAConditionUnderTwoNamesRunsOnce(t *testing.T) {
	opts := options(t, "fake")
	opts.Corpus.Noise = folder(t, noise...)
	opts.SNRs = []float64{10}
	opts.Conditions = []string{"noise:snr=10", "noise", "noise:snr=-10", "level:db=-20", "level"}
	r := run(t, opts, -1)
	var names []string
	for _, c := range r.Conditions {
		names = append(names, c.Name)
	}
	if diff := cmp.Diff([]string{"clean", "noisy-10db", "noise:snr=-10", "level:db=-20"}, names); diff != "" {
		t.Error(diff)
	}
	if !slices.Contains(r.Warnings, "The condition noise:snr=10 is left out, because it is the same as noisy-10db.") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}
