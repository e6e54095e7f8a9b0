//go:build system

package system

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// markup would add an image to the page, and has no place to break a line.
var markup = `"></text></svg><img/src=x>` + strings.Repeat("W", 60)

func (p tab) wantPlots(want int) {
	p.t.Helper()
	if n := evaluate[int](p, `[...document.querySelectorAll("[role=img] svg")].filter(s => s.getBoundingClientRect().height > 60).length`); n < want {
		p.t.Errorf("%d plots are drawn, want %d", n, want)
	}
}

// wantAnswerInView checks that the rankings need no scrolling of their own on a phone.
func (p tab) wantAnswerInView() {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(360, 800))
	if !evaluate[bool](p, `[...document.querySelectorAll(".ranking :is(td, th)")].every(c => c.getBoundingClientRect().right <= 360)`) {
		p.t.Error("the ranking runs off a phone's screen")
	}
}

// durations loads each player's audio. One that fails gives 0.
func (p tab) durations() []float64 {
	p.t.Helper()
	seconds, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64](`Promise.all([...document.querySelectorAll("audio")].map(a => new Promise(done => {
		a.oncanplay = () => done(a.duration)
		a.onerror = () => done(0)
		a.preload = "auto"
		a.load()
	})))`, chromedp.EvalAwaitPromise))
	must.OK(p.t, err)
	return seconds
}

// sixEngines has every section of the page, with markup wherever a user's text goes.
func sixEngines(t *testing.T, keyword string) *metrics.Results {
	r := &metrics.Results{
		Format: metrics.Format, Keyword: keyword, Profile: &metrics.Profile{},
		Options:    metrics.Options{Targets: []float64{0.1, 0.5, 1}, Playable: 2},
		Conditions: []metrics.Condition{{Name: "clean"}, {Name: "noisy-10db", SNR: new(10.0)}, {Name: "noisy-0db", SNR: new(0.0)}},
		Corpus: metrics.Corpus{
			Keywords: 100, BackgroundSeconds: 4 * 3600, Negatives: 20,
			Skipped:  []dataset.Skipped{{File: markup, Reason: markup}},
			Datasets: []metrics.Dataset{{Role: "positives", Name: markup, Layout: "a manifest"}},
			LeftOut:  []metrics.LeftOut{{Dataset: markup, Reason: "too few votes", Clips: 7}},
		},
	}
	for i, label := range []string{"first", "second", markup, "fourth", "fifth", "sixth"} {
		e := metrics.Engine{Engine: label, Spec: "exec:label=" + label, Runtime: label, Note: label}
		r.Engines = append(r.Engines, e)
		r.Profile.Engines = append(r.Profile.Engines, metrics.Cost{Engine: e, CPUPercent: float64(1 + i*i)})
	}
	for level, condition := range r.Conditions {
		var curves []metrics.Curve
		for i, e := range r.Engines {
			misses := 2 + 5*i + 10*level
			point, err := metrics.NewPoint(0.5, metrics.Counts{Hits: 100 - misses, Misses: misses, FalseAlarms: i, BackgroundSamples: 4 * 3600 * audio.SampleRate})
			must.OK(t, err)
			c := metrics.Curve{Engine: e.Engine, Condition: condition.Name, Points: []metrics.Point{point}}.At(r.Options.Targets, point.BackgroundSeconds)
			groups := []metrics.Share{metrics.NewShare("", 1, 2), metrics.NewShare(markup, misses-1, 98)}
			c.Detail = &metrics.Detail{
				Setting: 0.5, WithinTarget: i < 5, Delay: &metrics.Delay{Hits: point.Hits, P10: -0.1, Median: 0.1, P90: 0.4},
				MissesByScene: groups, MissesByColumn: []metrics.Breakdown{{Column: markup, Groups: groups}},
				FalseAlarmsByDataset: []metrics.Alarms{{Dataset: markup, Count: i, Seconds: 4 * 3600}},
				NegativesAccepted:    new(metrics.NewShare("", i, 20)),
				Missed:               []metrics.Event{{File: markup, Audio: "1.wav"}},
				FalseAlarms:          []metrics.Event{{File: markup, Seconds: 3, Audio: "2.wav"}},
			}
			curves = append(curves, c)
			r.Openings = append(r.Openings, metrics.Opening{Engine: e.Engine, Listener: "dinkum", Condition: condition.Name, Opened: point, Heard: point})
		}
		r.RankedAt = metrics.Rank(curves)
		r.Curves = append(r.Curves, curves...)
	}
	must.OK(t, score.Advise(r, nil))
	r.Contrasts = []metrics.Contrast{{Better: "first", Worse: "second"}}
	return r
}

func TestPagesInABrowser(t *testing.T) {
	browser := browse(t, "about:blank")
	// Each part writes a report.html, and then looks at it.
	part := func(name string, write func(t *testing.T, dir string), look func(page tab)) {
		t.Run(name, func(t *testing.T) {
			page, dir := tab{t, browser.ctx}, t.TempDir()
			write(t, dir)
			// The page is moved, as when it is mailed.
			alone := filepath.Join(t.TempDir(), store.PageFile)
			must.OK(t, os.Rename(filepath.Join(dir, store.PageFile), alone))
			page.open(alone, func() {
				page.photograph(name)
				look(page)
			})
		})
	}

	part("bench", func(t *testing.T, dir string) {
		native(t).run(t, "bench", "--out", dir, "--engine", "porcupine:setting=0.3/0.7", "--engine", "template:label=<img src=x>")
	}, func(page tab) {
		page.wantText("synthetic", "baseline", "--engine porcupine:setting=0.", "<img src=x>", "noisy-10db")
		page.wantPlots(2)
		if got := page.durations(); slices.Contains(got, 0) {
			page.t.Errorf("the players hold %v seconds", got)
		}
	})

	part("six", func(t *testing.T, dir string) {
		for seconds := 1; seconds <= 2; seconds++ {
			f, err := os.Create(filepath.Join(dir, fmt.Sprint(seconds, ".wav")))
			must.OK(t, err)
			must.OK(t, audio.WriteWAV(f, audio.FromSamples(make([]int16, seconds*audio.SampleRate))))
			must.OK(t, f.Close())
		}
		must.OK(t, report.WriteFolder(dir, sixEngines(t, markup)))
	}, func(page tab) {
		page.wantText(markup, "Use first at setting 0.5.", "cannot separate it from second", "by noise scene", "Detection delay", "by background dataset",
			"by manifest column", "Near misses accepted", "up to 2 clips", "Through a listener", "a manifest", "too few votes")
		page.wantPlots(6)
		page.wantAnswerInView()
		if got := page.durations(); !slices.Equal(got, []float64{1, 2}) {
			page.t.Errorf("the players hold %v seconds, want 1 and 2", got)
		}
	})

	part("summary", func(t *testing.T, dir string) {
		s, err := metrics.Summarize([]*metrics.Results{sixEngines(t, "alexa"), sixEngines(t, markup)}, []string{"a", markup})
		must.OK(t, err)
		must.OK(t, report.WriteSummary(dir, s))
	}, func(page tab) {
		page.wantText(markup, "alexa: 2.0% at 0.5", "not ranked")
		page.wantPlots(3)
		page.wantAnswerInView()
	})

	part("check", func(t *testing.T, dir string) {
		heard := []metrics.Captured{{Seconds: 1.5, Type: "recognizer_loop:wakeword", Data: map[string]any{"utterance": markup}}}
		must.OK(t, report.WriteCheck(dir, &metrics.Check{Scenarios: []metrics.ScenarioResult{
			{Name: "wakes and records", Listener: "dinkum", Engine: "porcupine", Outcome: metrics.Passed, Messages: heard},
			{Name: markup, Listener: "simple", Outcome: metrics.Failed, Reasons: []string{"no recording began"}, Messages: heard},
			{Name: "sleeps", Listener: "classic", Outcome: metrics.NotRun, Reasons: []string{"needs a model"}},
		}}))
	}, func(page tab) { page.wantText(markup, "no recording began", "1 passed, 1 failed, 1 skipped") })

	part("listeners", func(t *testing.T, dir string) {
		var b strings.Builder
		must.OK(t, report.StatusPage(&b, metrics.Status{Listeners: []metrics.Traffic{
			{Listener: "dinkum", Source: "replay", Up: true, Messages: map[string]uint64{"recognizer_loop:wakeword": 417}},
			{Listener: "installed", Source: "bus", Problem: markup},
		}}))
		// A reload in mid-test would count as a request.
		writeFile(t, filepath.Join(dir, store.PageFile), strings.Replace(b.String(), `http-equiv="refresh"`, "", 1))
	}, func(page tab) { page.wantText(markup, "417", "through a tap on its bus") })
}
