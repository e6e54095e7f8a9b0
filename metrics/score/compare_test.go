package score_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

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

func TestCompare(t *testing.T) {
	clips := clipSet{keywords: append(alike(7, 0.7), 0.9), background: alike(8, 0.3)}
	good := clips.finish(t, at("fake", 0.6))
	deaf := clips.finish(t, at("fake", 0.8))
	eager := clips.finish(t, at("fake", 0.2))
	var all score.CompareOptions
	wantVerdict(t, good, good, all, "pass")
	wantVerdict(t, deaf, good, all, "pass")
	wantVerdict(t, eager, good, all, "pass")
	wantVerdict(t, good, clips.finish(t, at("fake", 0.8, 0.6, 0.4, 0.2), at("extra", 0.2)), all, "pass")
	wantVerdict(t, good, deaf, all, "fake misses more (clean)")
	wantVerdict(t, good, eager, all, "fake has more false alarms (clean)")
	wantVerdict(t, good, clips.finish(t, at("fake")), all, "fake did not run")

	c, err := score.Compare(good, deaf, all)
	must.OK(t, err)
	if p := c.Pairs[0]; len(p.NewlyMissed) != 7 || p.NewlyMissed[0] != "0.wav" || len(p.NewlyHeard) != 0 || math.Abs(p.Misses.Adjusted-2.0/128) > 1e-12 {
		t.Errorf("got %+v", p)
	}

	wantVerdict(t, good, clips.finish(t, at("other", 0.6)), all, "refused: no engine label in common")
	clips.background = alike(8, 0.25)
	wantVerdict(t, good, clips.finish(t, at("fake", 0.6)), all, "refused: other audio")
	clips.seed = 1
	wantVerdict(t, good, clips.finish(t, at("fake", 0.6)), all, "refused: another seed")

	results, err := store.ReadResults(deaf)
	must.OK(t, err)
	results.Engines[0].ID = ""
	must.OK(t, store.WriteJSON(deaf, store.ResultsFile, results))
	wantVerdict(t, good, deaf, all, "refused: results.json is damaged")
}

func TestCompareNearMisses(t *testing.T) {
	clips := quiet()
	without := clips.finish(t, at("fake", 0.6))
	clips.negatives = alike(15, 0.5)
	strict := clips.finish(t, at("fake", 0.6))
	lax := clips.finish(t, at("fake", 0.4))
	copied := clips.finish(t, at("fake", 0.6))
	clips.negatives = alike(15, 0.3)
	easier := clips.finish(t, at("fake", 0.4))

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
	if n := c.Pairs[0].Negatives; len(n.NewlyAccepted) != 15 || len(n.NewlyRejected) != 0 || math.Abs(n.Adjusted-3.0/32768) > 1e-12 {
		t.Errorf("got %+v", n)
	}
}

func TestCompareNamedCurves(t *testing.T) {
	clips := quiet()
	one := clips.finish(t, at("a", 0.6))
	deaf := clips.finish(t, at("v=2", 1))
	two := clips.finish(t, at("a", 0.6), at("b", 0.7))
	clips.conditions = []string{"noisy-60db"}
	noisy := clips.finish(t, at("a", 0.6))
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

func TestCompareALostTarget(t *testing.T) {
	clips := quiet()
	// Four false alarms against none may be chance. In these 16 s they are 900 an hour.
	clips.background = alike(4, 0.5)
	good := clips.finish(t, at("fake", 0.6))
	swept := clips.finish(t, at("fake", 0.4, 0.2))
	fixed := clips.finish(t, at("fake", 0.4))
	const lost = "fake has no setting within the target (clean)"
	wantVerdict(t, good, swept, score.CompareOptions{}, lost)
	wantVerdict(t, good, fixed, score.CompareOptions{Target: 700}, lost)
	wantVerdict(t, good, fixed, score.CompareOptions{Target: 1000}, "pass")
	wantVerdict(t, good, fixed, score.CompareOptions{Target: 1}, "pass")
	wantVerdict(t, swept, swept, score.CompareOptions{}, "pass")
}

func TestCompareListeners(t *testing.T) {
	behind := at("fake", 0.6)
	behind.Listener = "dinkum"
	behind.ID = "id-dinkum-1"
	behind.Scores = false
	alone := quiet().finish(t, at("fake", 0.6))
	opening := quiet().finish(t, at("fake", 0.6), behind)

	var all score.CompareOptions
	wantVerdict(t, opening, opening, all, "pass")
	wantVerdict(t, opening, alone, all, "fake in dinkum did not run")
	wantVerdict(t, opening, alone, score.CompareOptions{Listeners: []string{score.NoListener}}, "pass")
	wantVerdict(t, opening, alone, score.CompareOptions{Listeners: []string{"simple"}}, "refused: choose from dinkum, none")
}
