//go:build system

package system

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestRecordedTakesAreDetected(t *testing.T) {
	t.Parallel()
	s, dir := pulseAudio(t, sink("mic")), t.TempDir()
	clip := sox(t, []string{testenv.Data(t, "data/keywords/alexa/1.flac")}, "gain", "-n", "-6")
	cmd := s.with(native(t)).command(t, "data", "record", "--keyword", "alexa", "--out", dir, "--device", "mic", "--length", "4s", "--person", "A")
	keys, err := cmd.StdinPipe()
	must.OK(t, err)
	r := start(t, cmd)
	count := func(text string) int { return strings.Count(r.stderr.String(), text) }
	take := func(speak bool) {
		n := count("now.") + 1
		fmt.Fprintln(keys)
		r.awaitLog(fmt.Sprintf(`(?s)(now\..*){%d}`, n))
		if speak {
			s.play("mic", clip)
		}
		r.awaitLog(fmt.Sprintf(`(?s)(Enter records.*){%d}`, n+1))
	}

	// What is said before the prompt is not in the take.
	r.awaitLog("Enter records")
	s.play("mic", clip)
	if take(false); count("Not saved") != 1 {
		t.Error("a take with nothing said was saved")
	}
	// On a busy machine the clip can come too late, and is asked for again.
	for count("Saved take") < 2 {
		take(true)
	}
	s.kill()
	if r.status() != 1 || count("was lost") != 1 || !strings.Contains(r.stdout.String(), "Added 2 of 20 takes") {
		t.Error("the loss of the microphone was not reported")
	}

	manifest, err := os.ReadFile(filepath.Join(dir, "manifest.csv"))
	if must.OK(t, err); string(manifest) != "path,text,speaker\ntake-0001.wav,alexa,A\ntake-0002.wav,alexa,A\n" {
		t.Errorf("the manifest is:\n%s", manifest)
	}
	files := decode[struct{ Detections []any }](t, native(t).run(t, "detect", "--engine", "porcupine", "--keyword", "alexa", "--pad", "1s", "--json", dir))
	if len(files) != 2 || len(files[0].Detections) != 1 || len(files[1].Detections) != 1 {
		t.Errorf("want one detection in each take, got %v", files)
	}
}
