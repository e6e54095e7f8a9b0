//go:build acceptance

package system

import (
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// BenchmarkCost reports each engine's real-time factor and memory on the real speech, as profile measures them.
func BenchmarkCost(b *testing.B) {
	for _, spec := range []string{"microwakeword", "openwakeword", "openwakeword:runtime=onnx", "porcupine", "snowboy", "pocketsphinx", "pocketsphinx:dictionary=full"} {
		b.Run(spec, func(b *testing.B) {
			for b.Loop() {
				out := native(b).run(b, "profile", "--json", "--keyword", "alexa", "--engine", spec, testenv.Data(b, "data/speech"))
				c := decode[metrics.Profile](b, out)[0].Engines[0]
				b.ReportMetric(c.RealTimeFactor, "real-time-factor")
				b.ReportMetric(c.RealTimeFactorLow, "fastest")
				b.ReportMetric(c.RealTimeFactorHigh, "slowest")
				b.ReportMetric(float64(c.EngineMemoryBytes)/1e6, "engine-MB")
				b.ReportMetric(float64(c.CHeapBytes)/1e6, "C-heap-MB")
				b.ReportMetric(float64(c.MappedBytes)/1e6, "mapped-MB")
			}
		})
	}
}
