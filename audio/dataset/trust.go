package dataset

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file tells a side table that says what the audio is from one that says
// what a program made of it. A log of detections lacks the missed keywords and
// lists the false alarms, so sorting audio by it would hide both.

// These are matched against the words of a name, with spaces between them.
var (
	outputName   = regexp.MustCompile(`\b(?:detections?|detected|predictions?|preds|activations?|hits|vad|false \w+)\b`)
	scoreHeading = regexp.MustCompile(`\b(?:scores?|confidence|conf|prob|probability|threshold|detected|predicted|prediction|pred)\b`)
	// heardHeading is what an engine calls the word that it heard.
	heardHeading = regexp.MustCompile(`^(?:wake ?word|hotword|keyword|word)(?: id)?$`)
)

func spaced(name string) string { return strings.Join(nameWords(name), " ") }

// holdsScores reports whether a column that should say yes or no holds a probability.
func (c *column) holdsScores() bool {
	return c.heading.promisesLabels() && c.hasFractions() && slices.Max(c.numbers) <= 1
}

func (s *survey) hasScores() bool {
	for name, c := range s.byName {
		if scoreHeading.MatchString(spaced(name)) || c.holdsScores() {
			return true
		}
	}
	return false
}

// mayHoldTruth reports whether a table has transcripts or labels that a person may have written.
func (s *survey) mayHoldTruth() bool {
	return s.transcripts != nil || slices.ContainsFunc(s.columns, func(c *column) bool {
		return c.heading.promisesLabels() && !c.holdsScores() && !heardHeading.MatchString(spaced(c.name))
	})
}

func isEngineOutput(name string, s *survey) bool {
	return outputName.MatchString(spaced(stem(name))) || s.hasScores() && !s.mayHoldTruth()
}

// applies reports whether a side table may leave out and cut audio. It warns of one that plainly may not, and fails where that is unclear.
func (l *sideTables) applies(name string, s *survey, locate locator) (bool, error) {
	switch {
	case isEngineOutput(name, s):
		l.warn("%s looks like a program's output, so it does not select or cut the audio. Name the table to use its rows.", l.shown(name))
		return false, nil
	case s.timed && !l.describes() && !l.objects(name, s):
		l.warn("%s marks stretches, and none as the keyword, so the files are used whole. Name the table to use only its rows.", l.shown(name))
		return false, nil
	case s.hasScores() && l.selects(name, s):
		return false, fmt.Errorf("%s has scores, so its labels may be what an engine heard: name the table if they are true", l.shown(name))
	case l.mayMatchByChance(name, locate) && l.selects(name, s):
		return false, fmt.Errorf("%s names files like those in %s, but not their folder: name the table if it means them", l.shown(name), l.shown("."))
	}
	return true, nil
}

// mayMatchByChance reports whether only the bare names of files link a table in the folder above to the dataset.
func (l *sideTables) mayMatchByChance(name string, locate locator) bool {
	if path.Dir(name) != ".." || tellingName.MatchString(stem(name)) {
		return false
	}
	return !l.anyRow(name, -1, func(file string) bool { return path.Base(file) != file && filepath.IsLocal(locate(file)) })
}
