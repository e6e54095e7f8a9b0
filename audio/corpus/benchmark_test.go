//go:build acceptance

package corpus_test

import (
	"errors"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/proc"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// BenchmarkMixADay decodes 24 hours of FLAC speech and mixes noise into it. The aim is under 100 MB.
func BenchmarkMixADay(b *testing.B) {
	open := func(name string) []*dataset.Dataset {
		set, err := dataset.Open(testenv.Data(b, name))
		if err != nil {
			b.Fatal(err)
		}
		return []*dataset.Dataset{set}
	}
	opts := corpus.Options{Positives: open("data/keywords/alexa"), Noise: open("data/noise")}
	opts.Background = open("data/speech")
	speech := opts.Background[0]
	for _, c := range speech.Clips {
		dec, err := speech.Open(c)
		must.OK(b, err)
		length, err := dec.Length()
		must.OK(b, errors.Join(err, dec.Close()))
		// Equal audio counts once, so each repeat starts a sample later.
		for from := int64(1); from < 23; from++ {
			c.Details = &dataset.Details{From: from, Length: length - from}
			speech.Clips = append(speech.Clips, c)
		}
	}
	for b.Loop() {
		plan, err := corpus.New(opts)
		if err != nil {
			b.Fatal(err)
		}
		for i, left := 0, audio.Samples(24*time.Hour); left > 0; i++ {
			if plan.Role(i) != dataset.Background {
				continue
			}
			segment, err := plan.Render(b.Context(), i, corpus.Condition{Noisy: true, SNR: 10})
			if err != nil {
				b.Fatal(err)
			}
			left -= segment.Samples - segment.Background[0].Start
			_ = segment.Close()
		}
	}
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	b.ReportMetric(time.Duration(used.Utime.Nano()+used.Stime.Nano()).Seconds(), "CPU-s")
	b.ReportMetric(float64(proc.MemoryOf(os.Getpid()).Peak)/1e6, "peak-MB")
}
