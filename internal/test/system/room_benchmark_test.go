//go:build acceptance

package system

import (
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/internal/proc"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

func ownCPU() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// renderAll gives the CPU time for each second of audio, and what is left on the heap while the last segment is open.
func renderAll(b *testing.B, opts corpus.Options, condition effect.Condition) (factor, heapMB float64) {
	plan, err := corpus.New(opts)
	must.OK(b, err)
	runtime.GC()
	var samples int64
	before := ownCPU()
	for i := range plan.Segments() {
		segment, err := plan.Render(b.Context(), i, condition)
		must.OK(b, err)
		samples += segment.Samples
		if i == plan.Segments()-1 {
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			heapMB = float64(memory.HeapAlloc) / 1e6
		}
		must.OK(b, segment.Close())
	}
	return (ownCPU() - before).Seconds() / (float64(samples) / 16000), heapMB
}

// BenchmarkRoom reports what the room effect adds to making clean audio, over native openWakeWord's
// CPU time on that audio (the aim is at most a quarter), and the memory for one hour and for ten.
func BenchmarkRoom(b *testing.B) {
	list := func(path string) []*dataset.Dataset {
		set, err := dataset.Find(path, dataset.Options{})
		must.OK(b, err)
		return []*dataset.Dataset{set}
	}
	hour := corpus.Options{Background: list(testenv.Data(b, "data/speech"))}
	measured := hour
	measured.Rooms = list(testenv.Data(b, "data/rooms"))
	for b.Loop() {
		out := native(b).run(b, "profile", "--json", "--keyword", "alexa", "--engine", "openwakeword", testenv.Data(b, "data/speech"))
		engine := decode[metrics.Profile](b, out)[0].Engines[0].RealTimeFactor
		clean, _ := renderAll(b, hour, effect.Clean)
		builtIn, short := renderAll(b, hour, "room")
		inMeasured, _ := renderAll(b, measured, "room")
		_, long := renderAll(b, corpus.Options{Background: list(speech(b, 10))}, "room")
		b.ReportMetric((builtIn-clean)/engine, "built-in/engine")
		b.ReportMetric((inMeasured-clean)/engine, "measured/engine")
		b.ReportMetric(clean/engine, "decoding/engine")
		b.ReportMetric(short, "heap-MB-1h")
		b.ReportMetric(long, "heap-MB-10h")
		b.ReportMetric(float64(proc.MemoryOf(os.Getpid()).Peak)/1e6, "peak-MB")
	}
}
