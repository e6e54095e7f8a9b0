//go:build acceptance

package system

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics/store"
)

var classicEngines = []string{"--engine", "pocketsphinx", "snowboy", "porcupine"}

// BenchmarkTargeted reports a targeted sweep's CPU time as a share of the full
// one's (the aim is at most a fifth). It takes nearly three CPU-hours.
//
// The full sweep goes on in the targeted one's folder, since it needs all of
// those passes too. They count with their time inside the engines alone, which
// understates the full sweep, so the share errs on the high side. It also runs
// the passes that the targeted sweep only implied, and so tests Info.Nested.
func BenchmarkTargeted(b *testing.B) {
	args := slices.Concat(classicEngines, []string{"--positives", keywords(b, 30), "--background", repeated(b, "data/speech", 3*351), "--target", "1"})
	for b.Loop() {
		targeted := measuredBench(b, append(args, "--sweep", "targeted")...)
		b.Logf("targeted: %.0f CPU-seconds, %d passes", targeted.cpu.Seconds(), targeted.Work.PassesComputed)
		full := measuredBench(b, append(args, "--out", targeted.folder)...)
		checkImplied(b, targeted.folder)
		if full.Work.PassesReused != targeted.Work.PassesComputed {
			b.Errorf("the full sweep needed %d of the targeted one's %d passes", full.Work.PassesReused, targeted.Work.PassesComputed)
		}
		if diff := cmp.Diff(full.Advice, targeted.Advice); diff != "" {
			b.Error(diff)
		}
		for i, c := range full.Curves {
			if got := targeted.Curves[i]; got.Engine != c.Engine || got.Targets[0].Reached() != c.Targets[0].Reached() ||
				c.Targets[0].Reached() && *got.Targets[0].MissRate != *c.Targets[0].MissRate {
				b.Errorf("targeted gave %+v, and full %+v", got, c)
			} else if c.Targets[0].Reached() {
				b.ReportMetric(100**c.Targets[0].MissRate, c.Engine+"-%missed")
			}
		}
		whole := full.cpu.Seconds() + targeted.Work.EngineCPUSeconds
		b.ReportMetric(targeted.cpu.Seconds()/whole, "targeted/full")
		b.ReportMetric(whole/3600, "full-CPU-hours")
		b.ReportMetric(full.cpu.Seconds()/full.Work.EngineCPUSeconds, "cpu/engine-cpu")
	}
}

// checkImplied wants no firing in a pass that an earlier line of the journal took to be silent.
func checkImplied(b *testing.B, folder string) {
	implied := map[store.Pass]bool{}
	for line := range bytes.Lines(must.Read(b, folder, "firings.jsonl")) {
		var r store.Record
		must.OK(b, json.Unmarshal(line, &r))
		if r.Implied {
			implied[r.Pass] = true
		} else if implied[r.Pass] && len(r.Firings) > 0 {
			b.Errorf("%+v was taken to be silent, and fired", r.Pass)
		}
	}
	b.ReportMetric(float64(len(implied)), "implied-passes")
}

// BenchmarkOverhead reports the CPU time of a full sweep over that inside the
// engines (the aim is at most 1.10), and how much faster two jobs are than one (at least 1.8).
func BenchmarkOverhead(b *testing.B) {
	args := slices.Concat(classicEngines, []string{"--positives", keywords(b, 10), "--background", speech(b, 0.08)})
	for b.Loop() {
		one, two := measuredBench(b, append(args, "--jobs", "1")...), measuredBench(b, append(args, "--jobs", "2")...)
		b.ReportMetric(two.cpu.Seconds()/two.Work.EngineCPUSeconds, "cpu/engine-cpu")
		b.ReportMetric(one.wall.Seconds()/two.wall.Seconds(), "speed-up")
		b.ReportMetric(two.ownMB, "peak-MB")
	}
}

// BenchmarkLongRun sets 125 hours beside 12.5. The aim is under 250 MB for all
// processes, and the same memory and time per hour within 15%.
func BenchmarkLongRun(b *testing.B) {
	for b.Loop() {
		var runs [2]usage
		for i, hours := range []float64{12.5, 125} {
			runs[i] = measuredBench(b, "--engine", "porcupine:setting=0.5", "--positives", testenv.Data(b, "data/keywords/alexa"), "--background", speech(b, hours))
		}
		short, long := runs[0], runs[1]
		longer := long.Corpus.BackgroundSeconds / short.Corpus.BackgroundSeconds
		journal, err := os.Stat(filepath.Join(long.folder, "firings.jsonl"))
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(long.allMB, "all-MB")
		b.ReportMetric(long.allMB/short.allMB, "memory-ratio")
		b.ReportMetric(long.wall.Seconds()/short.wall.Seconds()/longer, "time-per-hour-ratio")
		b.ReportMetric(long.cpu.Seconds()/short.cpu.Seconds()/longer, "cpu-per-hour-ratio")
		b.ReportMetric(float64(journal.Size())/1e6, "stored-MB")
	}
}
