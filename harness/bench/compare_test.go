package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics/score"
)

// takes are different clips, each with one click at a level.
func takes(n int, level float64) (clips []clicks) {
	for i := range n {
		clips = append(clips, clicks{1 + float64(i)/100: level})
	}
	return clips
}

// finish runs engines into a new folder, and returns that.
func finish(t *testing.T, opts bench.Options, specs ...string) string {
	t.Helper()
	opts = withEngines(t, opts, specs...)
	opts.Out = t.TempDir()
	run(t, opts, -1)
	return opts.Out
}

// wantVerdict wants "pass", a whole failure, or "refused: " and a part of the error.
func wantVerdict(t *testing.T, before, after string, opts score.CompareOptions, want string) {
	t.Helper()
	c, err := score.Compare(before, after, opts)
	if part, refused := strings.CutPrefix(want, "refused: "); refused {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%+v: got %v, want %s", opts, err, want)
		}
		return
	}
	must.OK(t, err)
	got := strings.TrimPrefix(fmt.Sprint(c.Failure()), "regression: ")
	if c.Passed {
		got = "pass"
	}
	if got != want {
		t.Errorf("%+v: got %q, want %q", opts, got, want)
	}
}

// quietOptions have a corpus on which any setting from 0.2 to 0.8 makes no mistake.
func quietOptions(t *testing.T) bench.Options {
	opts := options(t)
	opts.Corpus.Positives = folder(t, takes(8, 0.9)...)
	opts.Corpus.Background = folder(t, takes(3, 0.1)...)
	return opts
}

func TestCompareNearMisses(t *testing.T) {
	opts := quietOptions(t)
	without := finish(t, opts, "fake:setting=0.6")
	opts.Corpus.Negatives = folder(t, takes(15, 0.5)...)
	strict, lax := finish(t, opts, "fake:setting=0.6"), finish(t, opts, "fake:setting=0.4")
	opts.Corpus.Negatives = folder(t, takes(15, 0.5)...)
	copied := finish(t, opts, "fake:setting=0.6")
	opts.Corpus.Negatives = folder(t, takes(15, 0.3)...)
	easier := finish(t, opts, "fake:setting=0.4")

	var all score.CompareOptions
	wantVerdict(t, strict, lax, all, "fake accepts more near misses (clean)")
	wantVerdict(t, lax, strict, all, "pass")
	wantVerdict(t, strict, copied, all, "pass")
	wantVerdict(t, without, strict, all, "pass")
	for _, other := range []string{without, easier} {
		wantVerdict(t, strict, other, all, "fake (clean) did not run on the same near misses")
		wantVerdict(t, strict, other, score.CompareOptions{NoNegatives: true}, "pass")
	}

	c, err := score.Compare(strict, lax, all)
	must.OK(t, err)
	// All 15 go one way by chance once in 2^15 times, and there are three tests.
	if n := c.Pairs[0].Negatives; len(n.NewlyAccepted) != 15 || len(n.NewlyRejected) != 0 || fmt.Sprintf("%.9f", n.Adjusted) != fmt.Sprintf("%.9f", 3.0/32768) {
		t.Errorf("got %+v", n)
	}
}

func TestCompareNamedCurves(t *testing.T) {
	opts := quietOptions(t)
	one, deaf := finish(t, opts, "fake:setting=0.6,label=a"), finish(t, opts, "fake:setting=1,label=v=2")
	two := finish(t, opts, "fake:setting=0.6,label=a", "fake:setting=0.7,label=b")
	opts.Corpus.Noise = folder(t, noise...)
	opts.SNRs = []float64{60}
	noisy := finish(t, opts, "fake:setting=0.6,label=a")
	engines := func(names ...string) score.CompareOptions { return score.CompareOptions{Engines: names} }

	wantVerdict(t, two, one, engines(), "b did not run")
	wantVerdict(t, two, one, engines("b"), "b did not run")
	wantVerdict(t, two, one, engines("a"), "pass")
	wantVerdict(t, two, one, engines("a", "b=a"), "pass")
	wantVerdict(t, one, two, engines(), "pass")
	wantVerdict(t, one, deaf, engines("a=v=2"), "a misses more (clean)")
	wantVerdict(t, deaf, one, engines("v=2=a"), "pass")
	wantVerdict(t, two, one, engines("c"), `refused: no curve of the engine "c": choose from a, b`)
	wantVerdict(t, two, one, engines("a=c"), `refused: no curve of the engine "c": choose from a`)
	wantVerdict(t, two, two, engines("a", "a=b"), "refused: compare one at a time")

	wantVerdict(t, noisy, one, engines(), "a (noisy-60db) did not run")
	wantVerdict(t, noisy, one, score.CompareOptions{Conditions: []string{"clean"}}, "pass")
	wantVerdict(t, noisy, one, score.CompareOptions{Conditions: []string{"noisy"}}, "refused: choose from clean, noisy-60db")

	must.OK(t, score.CheckBaseline(two, engines("a=later")))
	if err := score.CheckBaseline(two, engines("c=a")); err == nil {
		t.Error("a baseline may name an engine that it lacks")
	}
}

func TestCompareListeners(t *testing.T) {
	opts := quietOptions(t)
	alone := finish(t, opts, "fake:setting=0.6")
	opts.Listeners = []string{listener.KindDinkum}
	opening, closed := finish(t, opts, "fake:setting=0.6"), finish(t, opts, "fake:setting=0.6")
	// A continuous listener opens no recording. Its folder still holds the openings of the usual one.
	opts.ListenerConfig = new(listener.DefaultConfig())
	opts.ListenerConfig.ContinuousListen = true
	opts.Out = closed
	run(t, withEngines(t, opts, "fake:setting=0.6"), -1)

	var all score.CompareOptions
	wantVerdict(t, opening, opening, all, "pass")
	wantVerdict(t, opening, closed, all, "fake in dinkum misses more (clean)")
	wantVerdict(t, opening, alone, all, "fake in dinkum did not run")
	wantVerdict(t, opening, alone, score.CompareOptions{Listeners: []string{score.NoListener}}, "pass")
	wantVerdict(t, opening, alone, score.CompareOptions{Listeners: []string{"simple"}}, "refused: choose from dinkum, none")
}

func TestCompareALostTarget(t *testing.T) {
	opts := quietOptions(t)
	// Four false alarms against none may be chance. In these 16 s they are 900 an hour.
	opts.Corpus.Background = folder(t, takes(4, 0.5)...)
	good, swept, fixed := finish(t, opts, "fake:setting=0.6"), finish(t, opts, "fake:setting=0.4/0.2"), finish(t, opts, "fake:setting=0.4")
	const lost = "fake has no setting within the target (clean)"
	wantVerdict(t, good, swept, score.CompareOptions{}, lost)
	wantVerdict(t, good, fixed, score.CompareOptions{Target: 700}, lost)
	wantVerdict(t, good, fixed, score.CompareOptions{Target: 1000}, "pass")
	wantVerdict(t, good, fixed, score.CompareOptions{Target: 1}, "pass")
	wantVerdict(t, swept, swept, score.CompareOptions{}, "pass")
}
