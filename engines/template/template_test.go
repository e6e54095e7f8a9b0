package template_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/template"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestMain(m *testing.M) {
	worker.Main()
	os.Exit(m.Run())
}

func open(t *testing.T, path string) *dataset.Dataset {
	t.Helper()
	set, err := dataset.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// renamed returns a folder that holds the clips under other names.
func renamed(t *testing.T, set *dataset.Dataset, clips []dataset.Clip) string {
	t.Helper()
	dir := t.TempDir()
	for i, clip := range clips {
		if err := os.Symlink(filepath.Join(set.Root, clip.Path), filepath.Join(dir, fmt.Sprint("take", i, filepath.Ext(clip.Path)))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestSeparatesARealWordFromSpeech(t *testing.T) {
	words, speech := open(t, testenv.Data(t, "data/keywords/smart mirror")), open(t, testenv.Data(t, "data/speech"))
	e := testenv.Prepare(t, "template:enroll="+renamed(t, words, words.Clips[:5]), "smart mirror")
	const each = 20
	scores := func(set *dataset.Dataset, clips []dataset.Clip) (peaks []float64) {
		for i := range each {
			samples, err := set.Load(clips[i*len(clips)/each], time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			out, err := e.Run(t.Context(), 1, audio.FromSamples(samples))
			if err != nil {
				t.Fatal(err)
			}
			peaks = append(peaks, out.MaxScore)
		}
		return peaks
	}
	positives, negatives := scores(words, words.Clips[5:]), scores(speech, speech.Clips)
	var ordered float64
	for _, p := range positives {
		for _, n := range negatives {
			if p > n {
				ordered++
			}
		}
	}
	area := ordered / (each * each)
	t.Logf("area under the ROC curve: %.3f", area)
	// Chance is 0.5. Five recordings generalise to other speakers only so far.
	if area < 0.75 {
		t.Errorf("the word outscores speech in only %.0f%% of pairs:\n%v\n%v", 100*area, positives, negatives)
	}
}

func TestBenchRefusesAnEnrolledClip(t *testing.T) {
	positives := open(t, filepath.Join(testenv.Root(), "internal/sample/data/positives"))
	opts := bench.Options{Out: t.TempDir()}
	opts.Keyword, opts.Corpus = bench.Sample()
	opts.Engines = []engines.Spec{{Name: "template", Options: map[string]string{"enroll": renamed(t, positives, positives.Clips[3:4])}}}
	want := "template was enrolled on sample/positives/" + positives.Clips[3].Path
	if _, err := bench.Run(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
