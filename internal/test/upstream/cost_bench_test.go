//go:build upstream

package upstream

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// BenchmarkAgainstTheLibraries sets our CPU time, frame by frame, against that of the libraries that a Pi runs today.
// The aims are at most half of pymicro-wakeword's, and a quarter of pyopen-wakeword's.
func BenchmarkAgainstTheLibraries(b *testing.B) {
	set, err := dataset.Open(testenv.Data(b, "data/speech"))
	must.OK(b, err)
	var samples []int16
	for i := 0; len(samples) < 120*audio.SampleRate; i++ {
		clip, err := set.Load(set.Clips[i], time.Minute)
		must.OK(b, err)
		samples = append(samples, clip...)
	}
	file := filepath.Join(b.TempDir(), "speech.wav")
	must.OK(b, audio.SaveWAV(file, samples, 0o644))

	for engine, library := range map[string]string{"microwakeword": "pymicro", "openwakeword": "pyopen"} {
		b.Run(engine, func(b *testing.B) {
			for b.Loop() {
				script := exec.CommandContext(b.Context(), made(b, "build/upstream/"+library+"/bin/python"), "scripts/streaming_cost.py", library+"_wakeword")
				script.Stdin = bytes.NewReader(pcm.Bytes(samples))
				out, err := script.Output()
				must.OK(b, err)
				theirs, err := strconv.ParseFloat(strings.TrimSpace(string(out)), 64)
				must.OK(b, err)

				out, err = exec.CommandContext(b.Context(), made(b, "bin/piwwbench"), "profile", "--json", "--keyword", "alexa", "--engine", engine, file).Output()
				must.OK(b, err)
				p, err := metrics.Decode[metrics.Profile](out)
				must.OK(b, err)
				b.ReportMetric(theirs, "their-s/s")
				b.ReportMetric(p.CostOf(engine).RealTimeFactor, "our-s/s")
				b.ReportMetric(p.CostOf(engine).RealTimeFactor/theirs, "ours/theirs")
			}
		})
	}
}
