//go:build acceptance

package system

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

// BenchmarkKnobs reports the CPU time of a sweep over five values of a knob, over that of one value (the aim is
// at most 1.2). It also reports what is stored for each hour of one model, with its voice detector if it has one (under 2 MB).
func BenchmarkKnobs(b *testing.B) {
	for _, c := range []struct{ name, target, one, five string }{
		{"windows", "esphome", "microwakeword:window=5", "microwakeword:window=3/5/10/15/20"},
		{"windows-with-VAD", "esphome", "microwakeword:vad=on,window=5", "microwakeword:vad=on,window=3/5/10/15/20"},
		{"trigger-levels", "wyoming-1", "openwakeword:trigger_level=1", "openwakeword:trigger_level=1/2/3/4/5"},
		{"Silero-thresholds", "openwakeword", "openwakeword:vad=0.5", "openwakeword:vad=0.1/0.3/0.5/0.7/0.9"},
	} {
		b.Run(c.name, func(b *testing.B) {
			args := []string{"--deploy", c.target, "--positives", keywords(b, 30), "--background", speech(b, 0.5), "--engine"}
			for b.Loop() {
				one := measuredBench(b, append(args, c.one)...)
				five := measuredBench(b, append(args, c.five)...)
				if len(five.Curves) != 5*len(one.Curves) {
					b.Fatalf("got %d curves and %d", len(one.Curves), len(five.Curves))
				}
				journal, err := os.Stat(filepath.Join(five.folder, "firings.jsonl"))
				must.OK(b, err)
				b.ReportMetric(five.cpu.Seconds()/one.cpu.Seconds(), "five/one")
				// The keywords' own time is left out of the hours, so this errs on the high side.
				b.ReportMetric(float64(journal.Size())/1e6/(five.Corpus.BackgroundSeconds/3600), "stored-MB/hour")
			}
		})
	}
}
