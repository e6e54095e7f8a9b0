//go:build acceptance

package system

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// instructionsEach counts what one round of a package's benchmark executes under QEMU.
// Taking a short run from a long one leaves the rounds, and what feeds them.
func instructionsEach(b *testing.B, arch, tests, benchmark string, short, long int) float64 {
	plugin := filepath.Join(b.TempDir(), "count.so")
	binary{testenv.Program(b, "gcc")}.run(b, "-O2", "-shared", "-fPIC", "-o", plugin, "testdata/count.c")
	count := func(rounds int) float64 {
		counts := filepath.Join(b.TempDir(), "counts")
		b.Setenv("PIWWBENCH_COUNT", counts)
		b.Setenv("GOGC", "off")
		emulator(b, arch).run(b, "-plugin", plugin, tests, "-test.run=^$", "-test.bench="+benchmark, fmt.Sprintf("-test.benchtime=%dx", rounds))
		lines := strings.Fields(string(must.Read(b, counts)))
		total, err := strconv.ParseFloat(lines[len(lines)-1], 64) // the tests' own process ends last
		must.OK(b, err)
		return total
	}
	return (count(long) - count(short)) / float64(long-short)
}

// BenchmarkInstructions counts one 80 ms step of openWakeWord. The aim is at most 3.2 million on arm64 and 4.5 million on ARMv7.
func BenchmarkInstructions(b *testing.B) {
	for _, arch := range armArchs {
		b.Run(arch, func(b *testing.B) {
			tests := crossTests(b, arch, "./engines/openwakeword")
			for b.Loop() {
				b.ReportMetric(instructionsEach(b, arch, tests, "Step", 66, 330), "instructions/step")
			}
		})
	}
}

// firstRelease has microWakeWord in scalar Go.
const firstRelease = "84399fb"

// BenchmarkMicroWakeWordInstructions counts a second of audio, and sets that against the first release's. The aim is at most half.
func BenchmarkMicroWakeWordInstructions(b *testing.B) {
	old := b.TempDir()
	archive := filepath.Join(old, "source.tar")
	binary{testenv.Program(b, "git")}.run(b, "-C", testenv.Root(), "archive", "-o", archive, firstRelease)
	binary{testenv.Program(b, "tar")}.run(b, "-C", old, "-xf", archive)
	clip, err := audio.Open(testenv.Data(b, "data/keywords/alexa/0.flac"))
	must.OK(b, err)
	defer clip.Close()
	samples, err := audio.Append(nil, clip, 60*audio.SampleRate)
	must.OK(b, err)
	seconds := 2 + audio.Seconds(int64(len(samples))) // a round has a second of silence on each side
	for _, arch := range armArchs {
		now := crossTests(b, arch, "./engines/microwakeword")
		before := crossTestsIn(b, old, arch, "./engines/microwakeword")
		for _, generation := range []string{"v2", "v1"} {
			b.Run(arch+"/"+generation, func(b *testing.B) {
				for b.Loop() {
					each := instructionsEach(b, arch, now, "RealTimeFactor/"+generation, 2, 4)
					b.ReportMetric(each/seconds, "instructions/s")
					b.ReportMetric(each/instructionsEach(b, arch, before, "RealTimeFactor/"+generation, 2, 4), "now/first")
				}
			})
		}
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
