package dataset

import (
	"errors"
	"fmt"
	"strings"
)

// ErrUnusable is wrapped by errors that say a dataset has nothing to measure with.
var ErrUnusable = errors.New("no usable")

// Unusable says why a role's datasets give no clip. skipped are those that were tried, if any.
func Unusable(role Role, sets []*Dataset, skipped []Skipped) error {
	if len(sets) == 0 {
		return fmt.Errorf("%w %s: no dataset was given", ErrUnusable, role)
	}
	names := make([]string, len(sets))
	for i, set := range sets {
		names[i] = set.Name
	}
	reason := "found no audio files"
	var most int
	for _, set := range sets {
		for _, left := range set.LeftOut {
			if left.Clips > most {
				most, reason = left.Clips, fmt.Sprintf("every clip was left out, %d of them for this reason: %s", left.Clips, left.Reason)
			}
		}
		if len(set.Skipped) > 0 && len(skipped) == 0 {
			skipped = set.Skipped
		}
	}
	if len(skipped) > 0 {
		reason = fmt.Sprintf("every clip was skipped, such as %s (%s)", skipped[0].File, skipped[0].Reason)
	}
	return fmt.Errorf("%w %s in %s: %s", ErrUnusable, role, strings.Join(names, ", "), reason)
}
