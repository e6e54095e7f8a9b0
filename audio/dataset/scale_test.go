//go:build acceptance

package dataset_test

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// oneClip answers for every clip with a single file, so that each costs a system call but no disk.
type oneClip struct{ fs.FS }

func (o oneClip) Stat(name string) (fs.FileInfo, error) {
	if strings.HasSuffix(name, ".mp3") {
		name = "clips/one.mp3"
	}
	return fs.Stat(o.FS, name)
}

// Open gives each clip a few samples of its own, so that planning finds no copies. It leaves out the cost of decoding.
func (o oneClip) Open(name string) (fs.File, error) {
	if !strings.HasSuffix(name, ".mp3") {
		return o.FS.Open(name)
	}
	const header = "RIFF\x64\x00\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x80\x3e\x00\x00\x00\x7d\x00\x00\x02\x00\x10\x00data\x40\x00\x00\x00"
	return fstest.MapFS{"clip": {Data: fmt.Appendf([]byte(header), "%64s", name)}}.Open("clip")
}

func writeRows(b *testing.B, name, header, row string, rows int) {
	f, err := os.Create(name)
	if err != nil {
		b.Fatal(err)
	}
	w := bufio.NewWriter(f)
	fmt.Fprintln(w, header)
	for i := range rows {
		fmt.Fprintf(w, row+"\n", 17_000_000+i, 3000+i%4000)
	}
	if err := errors.Join(w.Flush(), f.Close()); err != nil {
		b.Fatal(err)
	}
}

// heapMB is what objects take, garbage included.
func heapMB() float64 {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	return float64(heap[0].Value.Uint64()) / 1e6
}

// measure reports the CPU time and the peak heap of a step.
func measure(b *testing.B, step string, work func() error) {
	before, done := cpuSeconds(b), make(chan error)
	go func() { done <- work() }()
	var peak float64
	for {
		select {
		case err := <-done:
			must.OK(b, err)
			b.ReportMetric(peak, step+"-peak-heap-MB")
			b.ReportMetric(cpuSeconds(b)-before, step+"-CPU-s")
			return
		case <-time.After(5 * time.Millisecond):
			peak = max(peak, heapMB())
		}
	}
}

func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// BenchmarkTwoMillionRows lists and plans a Common Voice release, as a subset and
// whole. It leaves out the disk, and the decoding of each clip's opening.
func BenchmarkTwoMillionRows(b *testing.B) {
	const rows = 2_000_000
	dir := b.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "clips"), 0o755), os.WriteFile(filepath.Join(dir, "clips/one.mp3"), make([]byte, 40_000), 0o644)); err != nil {
		b.Fatal(err)
	}
	writeRows(b, filepath.Join(dir, "validated.tsv"),
		"client_id\tpath\tsentence_id\tsentence\tsentence_domain\tup_votes\tdown_votes\tage\tgender\taccents\tvariant\tlocale\tsegment",
		strings.Repeat("c", 128)+"\tcommon_voice_en_%d.mp3\t"+strings.Repeat("5", 64)+"\tThe village had %d people, and \"a school of its own.\t\t2\t0\tforties\t\t\t\ten\t", rows)
	writeRows(b, filepath.Join(dir, "clip_durations.tsv"), "clip\tduration[ms]", "common_voice_en_%d.mp3\t%d", rows)

	positives, err := dataset.FromFS("positives", sample.Folder("positives"))
	must.OK(b, err)
	for _, c := range []struct{ hours, clips float64 }{{125, 90_000}, {0, rows}} {
		b.Run(fmt.Sprint("hours=", c.hours), func(b *testing.B) {
			opts := dataset.Options{Role: dataset.Background, Keyword: "alexa", Votes: &dataset.Votes{MinUp: 2}, Hours: c.hours}
			for b.Loop() {
				runtime.GC()
				var set *dataset.Dataset
				var plan *corpus.Plan
				measure(b, "list", func() (err error) {
					set, err = dataset.FindThrough(dir, opts, func(disk fs.FS) fs.FS { return oneClip{disk} })
					return err
				})
				if got := float64(len(set.Clips)); got < 0.99*c.clips || got > 1.01*c.clips {
					b.Fatalf("%g clips, want about %g", got, c.clips)
				}
				measure(b, "plan", func() (err error) {
					plan, err = corpus.New(corpus.Options{Positives: []*dataset.Dataset{positives}, Background: []*dataset.Dataset{set}})
					if err == nil {
						b.Log(plan.Segments(), "segments in plan", plan.Hash())
					}
					return err
				})
				runtime.GC()
				b.ReportMetric(heapMB(), "kept-heap-MB")
				runtime.KeepAlive(plan)
			}
		})
	}
}
