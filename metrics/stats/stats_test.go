package stats_test

import (
	"flag"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

func TestIntervalsMatchTables(t *testing.T) {
	for i, test := range []struct {
		got       stats.Interval
		low, high float64
	}{
		// The well-known worked examples of the score interval without continuity correction.
		{stats.Wilson(81, 263), 0.2553, 0.3662},
		{stats.Wilson(15, 148), 0.0624, 0.1605},
		{stats.Wilson(0, 20), 0, 0.1611},
		{stats.Wilson(1, 29), 0.0061, 0.1718},
		{stats.Wilson(29, 29), 0.8830, 1},
		// The standard table of exact 95% limits for a Poisson count.
		{stats.Poisson(0, 1), 0, 3.6889},
		{stats.Poisson(1, 1), 0.0253, 5.5716},
		{stats.Poisson(2, 1), 0.2422, 7.2247},
		{stats.Poisson(5, 1), 1.6235, 11.6683},
		{stats.Poisson(10, 1), 4.7954, 18.3904},
		{stats.Poisson(100, 10), 8.1364, 12.1627},
	} {
		if diff := cmp.Diff(stats.Interval{Low: test.low, High: test.high}, test.got, cmpopts.EquateApprox(0, 5e-5)); diff != "" {
			t.Errorf("row %d: %s", i, diff)
		}
	}
}

// At either limit, a count as extreme as the one seen has a probability of 2.5%.
func TestPoissonMeetsItsDefinition(t *testing.T) {
	atMost := func(k int, mean float64) (p float64) {
		for i := range k + 1 {
			logFactorial, _ := math.Lgamma(float64(i + 1))
			p += math.Exp(float64(i)*math.Log(mean) - mean - logFactorial)
		}
		return p
	}
	for k := 1; k < 200_000; k += 1 + k/4 {
		in := stats.Poisson(k, 1)
		if below, above := atMost(k, in.High), 1-atMost(k-1, in.Low); !(math.Abs(below-0.025) < 1e-6 && math.Abs(above-0.025) < 1e-6) {
			t.Errorf("%d events: %+v has tails of %g and %g", k, in, below, above)
		}
	}
}

func TestWilsonHoldsItsEstimateAndIsSymmetric(t *testing.T) {
	must.OK(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 1e6).Draw(t, "n")
		k := rapid.IntRange(0, n).Draw(t, "k")
		in, p := stats.Wilson(k, n), float64(k)/float64(n)
		if !slices.IsSorted([]float64{0, in.Low, p, in.High, 1}) || math.Abs(in.Low+stats.Wilson(n-k, n).High-1) > 1e-12 {
			t.Fatalf("Wilson = %+v", in)
		}
	})
}

func TestBinomialTailByItsDefinition(t *testing.T) {
	for n := range 40 {
		sum := 0.0
		for k := n; k >= 0; k-- {
			ways, _ := new(big.Int).Binomial(int64(n), int64(k)).Float64()
			sum += ways * math.Pow(0.3, float64(k)) * math.Pow(0.7, float64(n-k))
			if got := stats.BinomialTail(k, n, 0.3); math.Abs(got-sum) > 1e-10*sum {
				t.Fatalf("%d of %d: got %v, want %v", k, n, got, sum)
			}
		}
	}
}
