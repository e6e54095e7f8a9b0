package effect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Home names the standard set of conditions.
const Home = "home"

var home = []Condition{"room", "room+noise", "room+talker", "room+level:db=-20", "command"}

// maxConditions is the most that a benchmark has. Each is another run over all the audio.
const maxConditions = 64

// Expand parses specs, and puts the standard set in the place of [Home].
// Without noise it leaves out that part of the set, and returns its name.
func Expand(specs []string, hasNoise bool) (conditions []Condition, leftOut Condition, err error) {
	for _, spec := range specs {
		if !strings.EqualFold(strings.TrimSpace(spec), Home) {
			c, err := Parse(spec)
			if err != nil {
				return nil, "", err
			}
			conditions = append(conditions, c)
			continue
		}
		for _, c := range home {
			if Uses(c).Noise && !hasNoise {
				leftOut = c
			} else {
				conditions = append(conditions, c)
			}
		}
	}
	return conditions, leftOut, nil
}

// Choose returns a benchmark's conditions: clean, one for each SNR from the highest down, and then the specs.
// Audio that is given and that none of them uses adds the plainest condition that does. The notes are whole sentences.
func Choose(snrs []float64, specs []string, given Inputs) (conditions []Condition, notes []string, err error) {
	if len(snrs) > 0 && !given.Noise {
		return nil, nil, errors.New("an SNR needs noise to mix in: give a folder of noise too")
	}
	named, leftOut, err := Expand(specs, given.Noise)
	if err != nil {
		return nil, nil, err
	}
	if leftOut != "" {
		notes = append(notes, fmt.Sprintf("The condition %s is left out of %s, because no noise was given.", leftOut, Home))
	}
	used := Uses(named...)
	if given.Noise && !used.Noise && len(snrs) == 0 {
		snrs = []float64{snrParam.fallback}
	}
	if given.Rooms && !used.Rooms {
		named = append(named, "room")
	}
	if given.Speech && !used.Speech {
		named = append(named, "talker")
	}

	conditions = []Condition{Clean}
	for _, snr := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(snrs)))) {
		if inRange := snr >= snrParam.min && snr <= snrParam.max; !inRange {
			return nil, nil, fmt.Errorf("an SNR of %g dB is outside %g to %g", snr, snrParam.min, snrParam.max)
		}
		conditions = append(conditions, Noisy(snr))
	}
	for _, c := range named {
		if Uses(c).Noise && !given.Noise {
			return nil, nil, fmt.Errorf("the condition %s needs noise to mix in: give a folder of noise too", c)
		}
		// The same audio under two names would count twice in the mean miss rate.
		if twin := slices.IndexFunc(conditions, c.soundsLike); twin < 0 {
			conditions = append(conditions, c)
		} else if conditions[twin] != c {
			notes = append(notes, fmt.Sprintf("The condition %s is left out, because it is the same as %s.", c, conditions[twin]))
		}
	}
	if len(conditions) > maxConditions {
		return nil, nil, fmt.Errorf("%d conditions is over the limit of %d", len(conditions), maxConditions)
	}
	return conditions, notes, nil
}
