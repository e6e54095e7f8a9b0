package bench_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

func init() {
	engines.Register(enginetest.Fake("fake"))
	// This one's model is written again just as it is opened at the setting 0.4.
	retrained := enginetest.Fake("retrained")
	retrained.Options = append(retrained.Options, engines.Option{Name: "model", Path: true})
	open := retrained.Open
	retrained.Open = func(c engines.Config, setting float64) (engines.Engine, error) {
		if setting == 0.4 {
			if err := os.WriteFile(c.Options["model"], []byte("a better model"), 0o644); err != nil {
				return nil, err
			}
		}
		return open(c, setting)
	}
	engines.Register(retrained)
}

func TestMain(m *testing.M) {
	worker.Main()
	os.Exit(m.Run())
}

// clicks maps times in seconds to levels as a share of full scale.
type clicks map[float64]float64

// wav is four seconds of a faint hum with clicks. The number of the take keeps it from being a copy of another.
func (c clicks) wav(take int) []byte {
	hum := slices.Repeat([]int16{2, -2}, 2*audio.SampleRate)
	hum[700] = int16(800 + take)
	return c.over(hum)
}

func (c clicks) over(samples []int16) []byte {
	for at, level := range c {
		samples[int(at*audio.SampleRate)] = int16(level * 32768)
	}
	data, le := pcm.Bytes(samples), binary.LittleEndian
	header := le.AppendUint32([]byte("RIFF"), uint32(36+len(data)))
	header = append(header, "WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data"...)
	return append(le.AppendUint32(header, uint32(len(data))), data...)
}

func folder(t *testing.T, clips ...clicks) []*dataset.Dataset {
	t.Helper()
	return folderOf(t, clicks.wav, clips)
}

func folderOf(t *testing.T, wav func(c clicks, take int) []byte, clips []clicks) []*dataset.Dataset {
	t.Helper()
	dir := t.TempDir()
	for i, c := range clips {
		content := wav(c, i)
		if c == nil {
			content = []byte("not audio")
		}
		must.OK(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".wav")), content, 0o644))
	}
	set, err := dataset.Open(dir)
	must.OK(t, err)
	return []*dataset.Dataset{set}
}

func silence(clicks, int) []byte { return clicks{}.over(make([]int16, audio.SampleRate)) }

// The corpus makes two segments. Its clicks are far enough from the clips' ends
// that no order of the clips brings two within a second. testdata/run-format-1 was made from it.
var (
	positives  = []clicks{{1: 0.9, 3: 0.9}, {1: 0.7}, {1: 0.5}, {1: 0.3}, {1: 0.1}}
	background = []clicks{{1: 0.7, 1.5: 0.7, 2: 0.7}, {1: 0.3, 1.5: 0.5, 2.25: 0.3}, {}}
	noise      = []clicks{{0: 0.5, 1: 0.5, 2: 0.5, 3: 0.5}}
	// known is the setting, hits, misses and false alarms of the clean corpus.
	known = []string{"0.8 1 4 0", "0.6 2 3 2", "0.4 3 2 3", "0.2 4 1 4"}
)

func options(t *testing.T, specs ...string) bench.Options {
	t.Helper()
	return withEngines(t, bench.Options{
		Keyword: "click",
		Corpus:  corpus.Options{Positives: folder(t, positives...), Background: folder(t, background...)},
		Out:     filepath.Join(t.TempDir(), "run"),
		// One file is a large share of so small a corpus.
		MaxUnusable: new(1.0),
	}, specs...)
}

func withEngines(t *testing.T, opts bench.Options, specs ...string) bench.Options {
	t.Helper()
	opts.Engines = nil
	for _, text := range specs {
		spec, err := engines.ParseSpec(text)
		must.OK(t, err)
		opts.Engines = append(opts.Engines, spec)
	}
	return opts
}

// run wants a number of passes to be computed, unless that is negative.
func run(t *testing.T, opts bench.Options, computed int) *metrics.Results {
	t.Helper()
	results, err := bench.Run(t.Context(), opts)
	must.OK(t, err)
	if computed >= 0 && results.Work.PassesComputed != computed {
		t.Errorf("work was %+v, want %d passes computed", results.Work, computed)
	}
	return results
}

func wantCounts(t *testing.T, results *metrics.Results, want map[string][]string) {
	t.Helper()
	got := map[string][]string{}
	for _, c := range results.CurvesIn("clean") {
		for _, p := range c.Points {
			got[c.Engine] = append(got[c.Engine], fmt.Sprint(p.Setting, p.Hits, p.Misses, p.FalseAlarms))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("setting, hits, misses and false alarms (-want +got):\n%s", diff)
	}
}

func wantRefusal(t *testing.T, opts bench.Options, want string) {
	t.Helper()
	if _, err := bench.Run(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestKnownCounts(t *testing.T) {
	// The engine that decides runs at four settings, and the one that scores once.
	opts := options(t, "fake", "fake:scores=true,label=scorer", "fake:label=alias,setting=0.4/0.8")
	results := run(t, opts, 2*(4+1))
	wantCounts(t, results, map[string][]string{"fake": known, "scorer": known, "alias": {known[0], known[2]}})
	if c := results.Corpus; c.Keywords != 5 || c.BackgroundClips != 3 || c.BackgroundSeconds != 12 || len(c.Skipped) != 0 {
		t.Errorf("corpus: %+v", c)
	}
	if p := results.Curves[0].Points[1]; p.MissRate != 0.6 || p.FalseAlarmsPerHour != 600 {
		t.Errorf("3 misses in 5 and 2 false alarms in 12 s gave %+v", p)
	}
	stored, err := store.ReadResults(opts.Out)
	if diff := cmp.Diff(results, stored); err != nil || diff != "" {
		t.Errorf("results.json: %v\n%s", err, diff)
	}
}

func TestSettings(t *testing.T) {
	opts := options(t, "fake", "fake:scores=true,label=scorer", "fake:scores=true,label=repeats")
	opts.MaxSettings, opts.Engines[2].Settings = 2, []float64{0.4, 0.6, 0.4}
	wantCounts(t, run(t, opts, 2*(2+1)), map[string][]string{"fake": {known[1], known[3]}, "scorer": known, "repeats": known[1:3]})
}

func TestCountsDoNotDependOnJobsOrInterruptions(t *testing.T) {
	opts := options(t, "fake:setting=0.2/0.6", "fake:scores=true,label=scorer")
	opts.Corpus.Positives, opts.Corpus.Tail = folder(t, slices.Repeat(positives, 2)...), corpus.MaxTail
	opts.Corpus.Noise, opts.Jobs = folder(t, noise...), 1
	want := run(t, opts, 3*2*3)

	opts.Out, opts.Jobs = t.TempDir(), 7
	if diff := cmp.Diff(want.Curves, run(t, opts, 3*2*3).Curves); diff != "" {
		t.Errorf("with 7 jobs:\n%s", diff)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Out, opts.Jobs, opts.Progress = t.TempDir(), 2, func(bench.Progress) { cancel() }
	if _, err := bench.Run(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted run gave %v", err)
	}
	if diff := cmp.Diff(want.Curves, run(t, opts, -1).Curves); diff != "" {
		t.Errorf("after an interruption:\n%s", diff)
	}
}

func TestResumeComputesOnlyWhatIsNew(t *testing.T) {
	opts := options(t)
	const two, scorer = "fake:setting=0.4/0.6", "fake:scores=true,label=scorer"
	for _, step := range []struct {
		name    string
		specs   []string
		snrs    []float64
		keyword string
		passes  int // for each segment
	}{
		{"first", []string{"fake:setting=0.4"}, nil, "click", 1},
		{"another label", []string{"fake:setting=0.4,label=x"}, nil, "Click", 0},
		{"a setting", []string{two}, nil, "click", 1},
		{"an engine", []string{two, scorer}, nil, "click", 1},
		{"a threshold above the floor", []string{scorer + ",setting=0.33"}, nil, "click", 0},
		{"a threshold under the floor", []string{scorer + ",setting=0.05"}, nil, "click", 1},
		{"a condition", []string{two, scorer}, []float64{10}, "click", 3},
		{"a second condition", []string{two}, []float64{10, -5}, "click", 2},
		{"the noise left out", []string{two}, nil, "click", 0},
		{"the noise back", []string{two, scorer}, []float64{10}, "click", 0},
		{"another version", []string{two + ",version=2"}, nil, "click", 2},
		{"another keyword", []string{two}, nil, "clack", 2},
	} {
		t.Run(step.name, func(t *testing.T) {
			o := withEngines(t, opts, step.specs...)
			if o.Keyword, o.SNRs = step.keyword, step.snrs; o.SNRs != nil {
				o.Corpus.Noise = folder(t, noise...)
			}
			resumed := run(t, o, 2*step.passes)
			o.Out = t.TempDir()
			if diff := cmp.Diff(run(t, o, -1).Curves, resumed.Curves); diff != "" {
				t.Errorf("-fresh +resumed:\n%s", diff)
			}
		})
	}
}

func TestResumeRefusesAnotherCorpus(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	opts.Corpus.Noise = folder(t, noise...)
	run(t, opts, 4)
	other := func(clips []clicks) []*dataset.Dataset {
		return folder(t, append([]clicks{{0.5: 0.2, 2: 0.8}}, clips[1:]...)...)
	}
	for _, tt := range []struct {
		want   string
		change func(*corpus.Options)
	}{
		{"seed 0, not 1", func(c *corpus.Options) { c.Seed = 1 }},
		{"a tail of 1 s, not 2 s", func(c *corpus.Options) { c.Tail = 2 * time.Second }},
		{"other positives or background", func(c *corpus.Options) { c.Positives = folder(t, positives[1:]...) }},
		{"other positives or background", func(c *corpus.Options) { c.Background = folder(t, background[1:]...) }},
		{"other noise", func(c *corpus.Options) { c.Noise = folder(t, noise[0], noise[0]) }},
		{"but other audio", func(c *corpus.Options) { c.Positives = other(positives) }},
		{"but other audio", func(c *corpus.Options) { c.Background = other(background) }},
		{"but other audio", func(c *corpus.Options) { c.Noise = other(noise) }},
	} {
		changed := opts
		tt.change(&changed.Corpus)
		wantRefusal(t, changed, tt.want)
	}
	wantCounts(t, run(t, opts, 0), map[string][]string{"fake": known[2:3]})
}

func TestDamagedJournal(t *testing.T) {
	opts := options(t, "fake")
	opts.Jobs = 1
	run(t, opts, 8)
	path := filepath.Join(opts.Out, "firings.jsonl")
	text, err := os.ReadFile(path)
	must.OK(t, err)
	whole := string(text)
	for name, tt := range map[string]struct {
		journal string
		lost    int
	}{
		"torn last line":  {whole[:len(whole)-5], 1},
		"no last newline": {whole[:len(whole)-1], 0},
		"zeros":           {whole + "\x00\x00\x00", 0},
		"torn labels":     {whole[5:], 0},
		"repeated lines":  {whole + whole, 0},
	} {
		t.Run(name, func(t *testing.T) {
			must.OK(t, os.WriteFile(path, []byte(tt.journal), 0o644))
			wantCounts(t, run(t, opts, tt.lost), map[string][]string{"fake": known})
			run(t, opts, 0)
		})
	}
}

func TestFailingEnginesDoNotStopTheOthers(t *testing.T) {
	// Only the keyword segment lasts 30 s, so the late one has a whole segment that it could be scored on.
	results := run(t, options(t, "fake:label=late,fault=abort,at=30,print=last words", "fake",
		"fake:label=early,fault=error", "fake:label=modelless,fault=nomodel,at=describe"), -1)
	wantCounts(t, results, map[string][]string{"fake": known})
	want := map[string]string{"late": "last words", "early": "the fake failed", "modelless": "no model"}
	for _, p := range results.Failed {
		if strings.HasSuffix(p.Reason, want[p.Engine]) {
			delete(want, p.Engine)
		}
	}
	if len(want) > 0 || len(results.Failed) != 3 {
		t.Errorf("failed: %v; missing: %v", results.Failed, want)
	}
}

func TestAModelThatChangesDuringTheRunGivesNoCurve(t *testing.T) {
	model := filepath.Join(t.TempDir(), "model")
	must.OK(t, os.WriteFile(model, []byte("a model"), 0o644))
	opts := options(t, "retrained:model="+model, "fake")
	opts.Jobs = 1
	// Only its two passes from before the change are kept.
	results := run(t, opts, 2+2*4)
	wantCounts(t, results, map[string][]string{"fake": known})
	if len(results.Failed) != 1 || !strings.Contains(results.Failed[0].Reason, model+" changed during the run") {
		t.Errorf("failed: %v", results.Failed)
	}
}

func TestUnreadableClipsAreListedAndNotCounted(t *testing.T) {
	opts := options(t, "fake")
	opts.Corpus = corpus.Options{
		Positives:  folder(t, append(positives, nil)...),
		Background: folder(t, append(background, nil)...),
		Noise:      folder(t, noise...),
	}
	for _, computed := range []int{16, 0} {
		results := run(t, opts, computed)
		wantCounts(t, results, map[string][]string{"fake": known})
		var skipped []string
		for _, s := range results.Corpus.Skipped {
			skipped = append(skipped, filepath.Base(s.File))
		}
		if c := results.Corpus; c.Keywords != 5 || c.BackgroundClips != 3 || c.BackgroundSeconds != 12 || !slices.Equal(skipped, []string{"5.wav", "3.wav"}) {
			t.Errorf("corpus: %+v", c)
		}
	}
}

func TestOneRunAtATime(t *testing.T) {
	first := options(t, "fake:setting=0.4")
	second, tried := first, false
	first.Progress = func(bench.Progress) {
		tried = true
		wantRefusal(t, second, "another benchmark is running")
	}
	if run(t, first, 2); !tried {
		t.Error("no progress was reported")
	}
	run(t, second, 0)
}

func TestUnusableOptions(t *testing.T) {
	holding := func(name, content string) func(*bench.Options) {
		return func(o *bench.Options) {
			o.Out = t.TempDir()
			must.OK(t, os.WriteFile(filepath.Join(o.Out, name), []byte(content), 0o644))
		}
	}
	opts := options(t, "fake")
	for want, change := range map[string]func(*bench.Options){
		"needs a folder":       func(o *bench.Options) { o.Out = "" },
		"the keyword is empty": func(o *bench.Options) { o.Keyword = "" },
		"-1 jobs":              func(o *bench.Options) { o.Jobs = -1 },
		"a target of 0":        func(o *bench.Options) { o.Targets = []float64{0} },
		"an SNR needs noise":   func(o *bench.Options) { o.SNRs = []float64{10} },
		"an SNR of 99":         func(o *bench.Options) { o.SNRs, o.Corpus.Noise = []float64{99}, folder(t, noise...) },
		"no usable positives":  func(o *bench.Options) { o.Corpus.Positives = folder(t, nil) },
		"no usable background": func(o *bench.Options) { o.Corpus.Background = folder(t) },
		"no usable noise":      func(o *bench.Options) { o.Corpus.Noise = folderOf(t, silence, []clicks{{}}) },
		"but no run.json":      holding("results.json", "{}"),
		"a newer piwwbench":    holding("run.json", `{"format": 99, "seed": "text"}`),
	} {
		changed := opts
		change(&changed)
		wantRefusal(t, changed, want)
	}
	if _, err := os.Stat(opts.Out); err == nil {
		t.Error("a refused run made its folder")
	}
}

// The stored folder stands for users' runs, so it is never made again: a change
// that fails this test needs a new format.
func TestFormat1Resumes(t *testing.T) {
	opts := options(t, "fake:setting=0.4/0.6", "fake:scores=true,label=scorer")
	inSilence := func(c clicks, _ int) []byte { return c.over(make([]int16, 4*audio.SampleRate)) }
	opts.Corpus = corpus.Options{Positives: folderOf(t, inSilence, positives), Background: folderOf(t, inSilence, background), Noise: folderOf(t, inSilence, noise)}
	must.OK(t, os.CopyFS(opts.Out, os.DirFS(filepath.Join(testenv.Root(), "testdata", "run-format-1"))))
	results := run(t, opts, 0)
	wantCounts(t, results, map[string][]string{"fake": known[1:3], "scorer": known})
	if results.Work.PassesReused != 12 {
		t.Errorf("work was %+v, want 12 passes reused", results.Work)
	}
	if c := results.Corpus; c.BackgroundSeconds != 4.28 || c.SilentSeconds != 7.72 {
		t.Errorf("its digital silence is counted: %+v", c)
	}
}

// A disk that is not mounted leaves an empty folder.
func TestAnEmptyDatasetBesideAnotherIsNamed(t *testing.T) {
	opts := options(t, "fake")
	empty, err := dataset.Find(t.TempDir(), dataset.Options{Role: dataset.Background})
	must.OK(t, err)
	opts.Corpus.Background = append(opts.Corpus.Background, empty)
	if r := run(t, opts, -1); !slices.Contains(r.Warnings, empty.Name+" has no audio in it, so it adds nothing to the background.") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}
