package dataset

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Columns of a manifest that do more than group the results.
const (
	// SyntheticColumn says yes for speech that a program made.
	SyntheticColumn = "synthetic"
	// PhraseColumn is what a near miss says. Results name the phrases that wake an engine.
	PhraseColumn = "phrase"
	// FollowedByColumn is filled where speech follows the keyword in its clip, so that the word's end cannot be estimated.
	FollowedByColumn = "followed_by"
)

// SyntheticPrefix and twelve hexadecimal digits in its name mark a synthetic clip, wherever it is copied or exported to.
const SyntheticPrefix = "synthetic-"

var syntheticName = regexp.MustCompile(SyntheticPrefix + `[0-9a-f]{12}-`)

// IsSynthetic reports whether a file's name marks it as synthetic speech.
func IsSynthetic(file string) bool {
	return strings.Contains(file, SyntheticPrefix) && syntheticName.MatchString(path.Base(file))
}

func saysYes(cell string) bool {
	return slices.Contains([]string{"yes", "y", "true", "1"}, strings.ToLower(strings.TrimSpace(cell)))
}

// SyntheticClips counts the clips that are generated speech, whose figures say little about people's.
func (d *Dataset) SyntheticClips() (n int) {
	for _, c := range d.Clips {
		if d.Synthetic || c.synthetic() {
			n++
		}
	}
	return n
}

func (c Clip) synthetic() bool {
	return IsSynthetic(c.Path) || c.Details != nil && saysYes(c.Details.Columns[SyntheticColumn])
}

// markSynthetic gives the column to clips that only their name marks, so that results show them apart from real ones.
func (f *finder) markSynthetic() {
	for i, c := range f.d.Clips {
		if !f.describes() || !IsSynthetic(c.Path) {
			continue
		}
		details := Details{Columns: map[string]string{}}
		if c.Details != nil {
			details.From, details.Length = c.Part()
			maps.Copy(details.Columns, c.Details.Columns)
		}
		details.Columns[SyntheticColumn] = "yes"
		f.d.Clips[i].Details = &details
	}
}
