package corpus

import (
	"math"
	"strconv"
	"strings"
)

// A Condition is clean audio (the zero value), or audio with noise mixed in.
type Condition struct {
	Noisy bool
	// SNR is in decibels: the highest 512-sample frame energy of a clip over
	// that of the noise under it.
	SNR float64
}

// String gives a name such as "clean", "noisy-10db" or "noisy--5db".
func (c Condition) String() string {
	if !c.Noisy {
		return "clean"
	}
	return "noisy-" + strconv.FormatFloat(c.SNR, 'f', -1, 64) + "db"
}

// ParseCondition is the inverse of String.
func ParseCondition(name string) (c Condition, ok bool) {
	if snr, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimPrefix(name, "noisy-"), "db"), 64); err == nil && !math.IsNaN(snr) && !math.IsInf(snr, 0) {
		c = Condition{Noisy: true, SNR: snr}
	}
	return c, c.String() == name
}
