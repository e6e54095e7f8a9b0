//go:build acceptance

package systemtest

import (
	"bytes"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"github.com/piwwbench/piwwbench/internal/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// BenchmarkOverhead reports the CPU time of bench and its workers over the time
// inside the engines (the aim is at most 1.15), and the peak memory of bench's
// own process (under 100 MB).
func BenchmarkOverhead(b *testing.B) {
	for b.Loop() {
		cmd := native(b).command(b, "bench", "--json", "--out", b.TempDir(), "--keyword", "smart mirror",
			"--positives", testenv.Data(b, "data/keywords/smart mirror"),
			"--background", testenv.Data(b, "data/speech/test-other"), "--noise", testenv.Data(b, "data/noise"))
		var out bytes.Buffer
		cmd.Stdout = &out
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		peak := make(chan uint64)
		go func() {
			var most uint64
			for p := (&process.Process{Pid: int32(cmd.Process.Pid)}); ; time.Sleep(20 * time.Millisecond) {
				memory, err := p.MemoryInfo()
				if err != nil {
					peak <- most
					return
				}
				most = max(most, memory.RSS)
			}
		}()
		if err := cmd.Wait(); err != nil {
			b.Fatal(err)
		}
		total := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		b.ReportMetric(total.Seconds()/decode[metrics.Results](b, out.Bytes())[0].Work.EngineCPUSeconds, "cpu/engine-cpu")
		b.ReportMetric(float64(<-peak)/1e6, "peak-MB")
	}
}
