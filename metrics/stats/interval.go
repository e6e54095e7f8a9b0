// Package stats holds the confidence intervals and the exact tests behind the figures.
//
// A miss rate is a proportion, and gets a [Wilson] interval. False alarms are
// events in time, and get a [Poisson] interval. Two engines that heard the same
// clips are compared on the clips that they disagree on, by [McNemar]'s test.
package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// tail is the probability on each side of a 95% interval.
const tail = 0.025

// An Interval is a two-sided 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Wilson is the score interval for a proportion of k in n, where n is positive.
func Wilson(k, n int) Interval {
	z := mathext.NormalQuantile(1 - tail)
	x := float64(k)
	total := float64(n)
	centre := (x + z*z/2) / (total + z*z)
	spread := z * math.Sqrt(x*(total-x)/total+z*z/4) / (total + z*z)
	in := Interval{centre - spread, centre + spread}
	// These ends are exact, and rounding must not move them past the estimate.
	if k == 0 {
		in.Low = 0
	}
	if k == n {
		in.High = 1
	}
	return in
}

// Poisson is Garwood's exact interval for the rate of k events in a positive exposure.
func Poisson(k int, exposure float64) Interval {
	in := Interval{High: mathext.GammaIncRegInv(float64(k+1), 1-tail) / exposure}
	if k > 0 {
		in.Low = mathext.GammaIncRegInv(float64(k), tail) / exposure
	}
	return in
}
