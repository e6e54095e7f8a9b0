//go:build upstream

package upstream

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// synthesise runs the real Piper, with a voice from its makers' hub, and returns what the command printed.
func synthesise(t *testing.T, dir string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), made(t, "bin/piwwbench"), "data", "synth", "--keyword", "alexa", "--out", dir, "--takes", "16", "--similar", "6",
		"--near-miss", "$(touch pwned) --help", "--voice", "en_US-ljspeech-medium", "--piper", made(t, "build/upstream/piper/bin/piper")).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func TestAWordFromNothingButPiper(t *testing.T) {
	dir := t.TempDir()
	synthesise(t, dir)
	if _, err := os.Stat("pwned"); err == nil {
		t.Fatal("a phrase was run as a command")
	}

	// A clip that an interruption left out is made again, to the byte, and no other.
	takes, err := fs.Glob(os.DirFS(dir), "positives/*.wav")
	must.OK(t, err)
	before := must.Read(t, dir, takes[3])
	must.OK(t, os.Remove(filepath.Join(dir, takes[3])))
	if out := synthesise(t, dir); !strings.Contains(out, "76 of them were there already") || !bytes.Equal(before, must.Read(t, dir, takes[3])) {
		t.Errorf("the clip differs, or others were made again: %s", out)
	}

	r := benchmark(t, "--keyword", "alexa", "--positives", dir+"/positives", "--negatives", dir+"/negatives", "--background", dir+"/background",
		"--engine", "openwakeword:setting=0.5", "sherpa:setting=0.25,model="+testenv.Data(t, "data/other-models/sherpa-kws"))
	for _, role := range []dataset.Role{dataset.Positives, dataset.Negatives, dataset.Background} {
		if all, synthetic := r.Corpus.Listed(role); synthetic != all || all == 0 || !r.Corpus.Synthetic {
			t.Errorf("%d of %d %s are marked", synthetic, all, role)
		}
	}
	// sherpa's model is altered, so it need only hear some.
	for engine, least := range map[string]int{"openwakeword": 9, "sherpa": 1} {
		if p := r.CurveOf(engine, "clean").Points[0]; p.Hits+p.Misses != 16 || p.Hits < least {
			t.Errorf("%s heard %d and missed %d", engine, p.Hits, p.Misses)
		}
	}
	d := r.CurveOf("openwakeword", "clean").Detail
	if d.Delay.Hits > 8 {
		t.Errorf("%d takes gave a delay, though in half of them the word's end is unknown", d.Delay.Hits)
	}
	woke := func(s metrics.Share) bool { return s.Name == "alexis" && s.Count > 0 }
	if len(d.AcceptedByPhrase) != 7 || !slices.ContainsFunc(d.AcceptedByPhrase, woke) {
		t.Errorf("the phrases are %+v", d.AcceptedByPhrase)
	}
}
