//go:build acceptance

package score_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/proc"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// BenchmarkFiftyModels scores 50 models on 125 hours, from the real firings of one openWakeWord head on one hour,
// stored again under other names. It reports the CPU time over that of just one head on all that audio. The aim is
// under a tenth of what the 50 take.
func BenchmarkFiftyModels(b *testing.B) {
	const models, hours = 50, 125
	find := func(name string, role dataset.Role) []*dataset.Dataset {
		set, err := dataset.Find(testenv.Data(b, name), dataset.Options{Role: role})
		must.OK(b, err)
		return []*dataset.Dataset{set}
	}
	opts := bench.Options{Keyword: "alexa", Out: b.TempDir(), Engines: []engines.Spec{{Name: "openwakeword"}},
		Corpus: corpus.Options{Positives: find("data/keywords/alexa", dataset.Positives), Background: find("data/speech", dataset.Background)}}
	_, err := bench.Run(b.Context(), opts)
	must.OK(b, err)
	one, err := store.OpenFinished(opts.Out)
	must.OK(b, err)
	defer one.Close()

	r := &metrics.Results{Options: one.Options, Conditions: one.Conditions, Corpus: one.Corpus}
	var sweeps []metrics.Sweep
	for i := range models {
		e := metrics.Engine{Engine: fmt.Sprint(i), ID: fmt.Sprint(i), Scores: true, DefaultSetting: new(0.5)}
		sweep := metrics.Sweep{Engine: e.Engine, ID: e.ID, Scores: true}
		for _, p := range one.Curves[0].Points {
			sweep.Settings = append(sweep.Settings, p.Setting)
		}
		r.Engines = append(r.Engines, e)
		sweeps = append(sweeps, sweep)
	}
	many, err := store.Open(b.TempDir(), store.Manifest{Format: metrics.Format})
	must.OK(b, err)
	defer many.Close()
	keywords, background := one.Corpus.KeywordSegments, one.Corpus.Segments-one.Corpus.KeywordSegments
	r.Corpus.Segments = keywords + int(float64(background)*hours*3600/one.Corpus.BackgroundSeconds)
	for segment := range r.Corpus.Segments {
		from, to := store.Place{Condition: "clean", Segment: segment}, store.Place{Condition: "clean", Segment: segment}
		if segment >= keywords {
			from.Segment = keywords + (segment-keywords)%background
		}
		copyPlace(b, one.Journal, from, many, to, r.Engines)
	}

	for b.Loop() {
		before := ownCPU()
		r.Curves = nil
		must.OK(b, score.Fill(r, many.Journal, score.FullSeries(sweeps, r.Conditions)))
		spent := (ownCPU() - before).Seconds()
		b.ReportMetric(spent, "CPU-s")
		b.ReportMetric(spent/(one.Work.EngineCPUSeconds*float64(r.Corpus.Segments)/float64(one.Corpus.Segments)), "scoring/one-head")
		b.ReportMetric(float64(proc.MemoryOf(os.Getpid()).Peak)/1e6, "peak-MB")
	}
}

func ownCPU() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// copyPlace gives each background clip a speaker of its own, which is the most work.
func copyPlace(b *testing.B, j *store.Journal, from store.Place, into *store.Store, to store.Place, all []metrics.Engine) {
	labels, err := j.Labels(from)
	must.OK(b, err)
	for i := range labels.Background {
		labels.Background[i].Speaker = fmt.Sprint(to.Segment, " ", i)
	}
	pass, err := j.Read(j.PassesOver(from)[0])
	must.OK(b, err)
	records := []*store.Record{{Pass: store.Pass{Place: to}, Labels: labels}}
	for _, e := range all {
		records = append(records, &store.Record{Pass: to.By(e.ID, pass.Setting), Firings: pass.Firings, Scores: pass.Scores})
	}
	must.OK(b, into.Append(records...))
}
