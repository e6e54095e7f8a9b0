//go:build acceptance

package system

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// The settings are lax, so that many detections are marginal. All the engines listen at once, and so share each clip.
func TestAcceptanceCapturesFireAgain(t *testing.T) {
	specs := map[string]string{
		"openwakeword": "setting=0.01", "microwakeword": "setting=0.1", "porcupine": "setting=1", "snowboy": "setting=0.8", "pocketsphinx": "setting=1e-20",
	}
	dir := t.TempDir()
	args := []string{"listen", "--captures", dir, "--unpaced", "--engine"}
	for name, setting := range specs {
		args = append(args, name+":"+setting)
	}
	speech, _ := filepath.Glob(testenv.Data(t, "data/speech/*/*.flac"))
	words, _ := filepath.Glob(testenv.Data(t, "data/keywords/alexa/*.flac"))
	args = append(args, "--replay")
	for i, file := range speech[:120] {
		if args = append(args, file); i%4 == 0 {
			args = append(args, words[i])
		}
	}
	native(t).run(t, args...)
	c, err := capture.Folder(dir).Read()
	must.OK(t, err)
	for name, setting := range specs {
		args := []string{"detect", "--json", "--keyword", "alexa", "--engine", name + ":" + setting}
		for _, e := range c.Events {
			if slices.Contains(e.FiredBy(), name) {
				args = append(args, filepath.Join(dir, e.File))
			}
		}
		results := decode[detect.Result](t, native(t).run(t, args...))
		saved := len(results)
		again := len(slices.DeleteFunc(results, func(r detect.Result) bool { return len(r.Detections) == 0 }))
		t.Logf("%s: %d of %d fire again", name, again, saved)
		if saved < 20 || 100*again < 95*saved {
			t.Errorf("%s: want 95%% of at least 20", name)
		}
	}
}
