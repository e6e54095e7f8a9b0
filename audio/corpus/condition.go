package corpus

import "github.com/piwwbench/piwwbench/audio/effect"

// A Condition spells the two commonest conditions for [Plan.Render]: clean audio, which
// is the zero value, or noise at an SNR in decibels. [effect.Condition] spells any.
type Condition struct {
	Noisy bool
	SNR   float64
}

// String gives a name such as "clean", "noisy-10db" or "noisy--5db".
func (c Condition) String() string {
	if c.Noisy {
		return effect.Noisy(c.SNR).String()
	}
	return effect.Clean.String()
}
