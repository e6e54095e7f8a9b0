//go:build acceptance

package system

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// BenchmarkInstructions counts what one 80 ms step of openWakeWord executes
// under QEMU. The aim is at most 3.2 million on arm64 and 4.5 million on ARMv7.
// Taking a short run from a long one leaves the steps, and what feeds them.
func BenchmarkInstructions(b *testing.B) {
	dir := b.TempDir()
	plugin := filepath.Join(dir, "count.so")
	binary{testenv.Program(b, "gcc")}.run(b, "-O2", "-shared", "-fPIC", "-o", plugin, "testdata/count.c")
	for _, arch := range armArchs {
		b.Run(arch, func(b *testing.B) {
			tests := crossTests(b, arch, "./engines/openwakeword")
			count := func(steps int) (total float64) {
				counts := filepath.Join(b.TempDir(), "counts")
				b.Setenv("PIWWBENCH_COUNT", counts)
				b.Setenv("GOGC", "off")
				emulator(b, arch).run(b, "-plugin", plugin, tests, "-test.run=^$", "-test.bench=Step", fmt.Sprintf("-test.benchtime=%dx", steps))
				text, err := os.ReadFile(counts)
				if lines := strings.Fields(string(text)); err == nil {
					total, err = strconv.ParseFloat(lines[len(lines)-1], 64) // the tests' own process ends last
				}
				if err != nil {
					b.Fatal(err)
				}
				return total
			}
			for b.Loop() {
				b.ReportMetric((count(330)-count(66))/264, "instructions/step")
			}
		})
	}
}

// BenchmarkOpenWakeWord reports the native runtime's CPU time as a share of
// ONNX Runtime's (the aim is at most a quarter), and its memory (under 10 MB).
func BenchmarkOpenWakeWord(b *testing.B) {
	for b.Loop() {
		p := decode[metrics.Profile](b, native(b).run(b, "profile", "--json", "--keyword", "alexa", "--engine", "openwakeword:label=native",
			"--engine", "openwakeword:label=onnx,runtime=onnx", testenv.Data(b, "data/speech")))[0]
		b.ReportMetric(p.CostOf("native").RealTimeFactor/p.CostOf("onnx").RealTimeFactor, "native/onnx")
		b.ReportMetric(float64(p.CostOf("native").EngineMemoryBytes)/1e6, "engine-MB")
	}
}
