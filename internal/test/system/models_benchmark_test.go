//go:build acceptance

package system

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// distinctModels fills a folder with copies of real models, each with a bit of another weight flipped.
func distinctModels(b *testing.B, count int, originals ...string) string {
	root := b.TempDir()
	for i := range count {
		original := testenv.Data(b, "data/"+originals[i%len(originals)])
		folder := filepath.Join(root, fmt.Sprint(i))
		must.OK(b, os.Mkdir(folder, 0o755))
		data := must.Read(b, original)
		data[len(data)/5+i] ^= 1
		must.OK(b, os.WriteFile(filepath.Join(folder, filepath.Base(original)), data, 0o644))
		if stem, hasManifest := strings.CutSuffix(original, ".tflite"); hasManifest {
			must.OK(b, os.WriteFile(filepath.Join(folder, filepath.Base(stem)+".json"), must.Read(b, stem+".json"), 0o644))
		}
	}
	return root
}

// BenchmarkManyModels reports the CPU time of a whole command on half an hour of speech. Its unit is what
// native openWakeWord with one head takes frame by frame. The aims are 2.5 units for the heads and 4 for the
// microWakeWord models, in under 250 MB.
func BenchmarkManyModels(b *testing.B) {
	const community = "other-models/community/"
	heads := []string{community + "computer_v1.onnx", community + "computer_v2.onnx", community + "ok_computer.onnx", "models/openwakeword/hey_rhasspy_v0.1.onnx"}
	var micro []string
	for _, name := range []string{"alexa", "hey_jarvis", "hey_mycroft", "okay_nabu"} {
		micro = append(micro, "models/microwakeword/v2/"+name+".tflite")
	}
	for _, name := range []string{"choo_choo_homie", "hey_home_assistant", "hey_luna", "hey_morgan", "okay_computer"} {
		micro = append(micro, community+name+".tflite")
	}
	for _, c := range []struct {
		name      string
		count     int
		originals []string
	}{{"heads", 1, heads}, {"heads", 50, heads}, {"microWakeWord", 1, micro}, {"microWakeWord", 20, micro}} {
		b.Run(fmt.Sprint(c.count, "-", c.name), func(b *testing.B) {
			models := distinctModels(b, c.count, c.originals...)
			for b.Loop() {
				u := measuredBench(b, "--models", models, "--background", speech(b, 0.5), "--jobs", "2")
				if len(u.Engines) != c.count {
					b.Fatalf("%d engines ran: %v %v", len(u.Engines), u.Absent, u.Failed)
				}
				p := decode[metrics.Profile](b, native(b).run(b, "profile", "--json", "--keyword", "alexa", "--engine", "openwakeword", testenv.Data(b, "data/speech")))[0]
				unit := p.CostOf("openwakeword").RealTimeFactor * u.Corpus.BackgroundSeconds
				b.ReportMetric(u.cpu.Seconds()/unit, "units")
				b.ReportMetric(u.Work.EngineCPUSeconds/unit, "engine-units")
				b.ReportMetric(unit, "s/unit")
				b.ReportMetric(u.allMB, "all-MB")
			}
		})
	}
}
