package stats

import (
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// Level is the significance level of every test.
const Level = 0.05

// BinomialTail is the chance of k or more successes in n trials that each succeed with the chance p.
func BinomialTail(k, n int, p float64) float64 {
	if k == 0 {
		return 1
	}
	return mathext.RegIncBeta(float64(k), float64(n-k+1), p)
}

// McNemar is the one-sided exact p-value for pairs of which some became worse and some better.
func McNemar(worse, better int) float64 { return BinomialTail(worse, worse+better, 0.5) }

// Holm adjusts p-values for being tested together, and keeps their order.
func Holm(p []float64) []float64 {
	ascending := slices.Sorted(slices.Values(p))
	steps := make([]float64, len(p))
	var highest float64
	for i, value := range ascending {
		highest = max(highest, min(1, float64(len(p)-i)*value))
		steps[i] = highest
	}
	adjusted := make([]float64, len(p))
	for i, value := range p {
		rank, _ := slices.BinarySearch(ascending, value)
		adjusted[i] = steps[rank]
	}
	return adjusted
}
