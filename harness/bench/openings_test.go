package bench_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics/score"
)

func TestOpenings(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	// Each keyword comes while the last one's recording would still be open, but for the added silence.
	opts.Corpus.Positives = folder(t, slices.Repeat([]clicks{{0.1: 0.9, 3.9: 0.9}}, 6)...)
	opts.Corpus.Background = folder(t, clicks{})
	run(t, opts, 2)

	opts.Listeners = listener.Kinds()
	results := run(t, opts, 6)
	var got []string
	for _, o := range results.Openings {
		got = append(got, fmt.Sprintf("%s: heard %d, opened %d", o.Listener, o.Heard.Hits, o.Opened.Hits))
	}
	want := []string{"classic: heard 6, opened 6", "dinkum: heard 6, opened 6", "simple: heard 6, opened 6"}
	if diff := cmp.Diff(want, got); diff != "" || len(results.Curves) != 1 {
		t.Error(diff, len(results.Curves))
	}

	// A continuous listener never sends a record begin, and other settings are other passes.
	opts.Listeners, opts.ListenerConfig = []string{listener.KindDinkum}, new(listener.DefaultConfig())
	opts.ListenerConfig.ContinuousListen = true
	if o := run(t, opts, 2).Openings[0]; o.Opened.Hits != 0 || o.Heard.Hits != 6 {
		t.Errorf("%+v", o)
	}
}

func TestFalseOpenings(t *testing.T) {
	opts := options(t, "fake:setting=0.4")
	// The second click comes while the first one's recording is open.
	opts.Corpus.Background, opts.Listeners = folder(t, clicks{2.5: 0.9, 3.75: 0.9}, clicks{}, clicks{}), listener.Kinds()
	for _, o := range run(t, opts, 8).Openings {
		if o.Heard.FalseAlarms != 2 || o.Opened.FalseAlarms != 1 {
			t.Errorf("%s: %d false alarms and %d false openings", o.Listener, o.Heard.FalseAlarms, o.Opened.FalseAlarms)
		}
	}
}

// Results do not name the listener's configuration, and a folder may hold the passes of several.
func TestCompareTakesTheLastConfigurationsOpenings(t *testing.T) {
	opts := options(t, "fake:setting=0.6")
	opts.Corpus.Positives = folder(t, slices.Repeat([]clicks{{1: 0.9}}, 8)...)
	opts.Listeners = []string{listener.KindDinkum}
	run(t, opts, 4)
	opening := t.TempDir()
	must.OK(t, os.CopyFS(opening, os.DirFS(opts.Out)))
	// A continuous listener opens no recording.
	opts.ListenerConfig = new(listener.DefaultConfig())
	opts.ListenerConfig.ContinuousListen = true
	run(t, opts, 2)
	c, err := score.Compare(opening, opts.Out, score.CompareOptions{})
	must.OK(t, err)
	if got := fmt.Sprint(c.Failure()); got != "regression: fake in dinkum misses more (clean)" {
		t.Errorf("got %s", got)
	}
}
