package profile

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
)

// Audio is what the engines are measured on, with a name for the results.
type Audio struct {
	Name    string
	Samples []int16
}

// Load joins the datasets' clips, in order, up to a length. It passes over
// unreadable clips and returns them. The length is from a second to ten
// minutes, or zero for DefaultLength.
func Load(sets []*dataset.Dataset, length time.Duration) (Audio, []dataset.Skipped, error) {
	var a Audio
	length = cmp.Or(length, DefaultLength)
	if length < time.Second || length > maxLength {
		return a, nil, fmt.Errorf("a length of %v is outside 1s to %v", length, maxLength)
	}
	var names []string
	var skipped []dataset.Skipped
	want := int(audio.Samples(length))
	for _, set := range sets {
		name := set.Name
		if len(set.Clips) == 1 {
			name = set.File(set.Clips[0])
		}
		if len(a.Samples) < want {
			names = append(names, name)
		}
		for i := 0; i < len(set.Clips) && len(a.Samples) < want; i++ {
			if err := a.add(set, set.Clips[i], want); err != nil {
				skipped = append(skipped, dataset.Skipped{File: set.File(set.Clips[i]), Reason: err.Error()})
			}
		}
	}
	a.Name = strings.Join(names[:min(len(names), 3)], ", ")
	if len(names) > 3 {
		a.Name += fmt.Sprintf(" and %d more", len(names)-3)
	}
	if len(a.Samples) < audio.SampleRate {
		return a, skipped, fmt.Errorf("found less than a second of usable audio in %s: give more recordings", a.Name)
	}
	return a, skipped, nil
}

func (a *Audio) add(set *dataset.Dataset, clip dataset.Clip, want int) error {
	dec, err := set.Open(clip)
	if err != nil {
		return err
	}
	defer dec.Close()
	longer, err := audio.Append(a.Samples, dec, want-len(a.Samples))
	if err == nil {
		a.Samples = longer
	}
	return err
}
