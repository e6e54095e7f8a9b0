package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/plain"
)

// A Label is a stretch of a recording in seconds, or a point when End equals Start.
type Label struct {
	Start, End float64
	Text       string
}

// ErrNotLabels is the error for a file that does not start with a label.
var ErrNotLabels = errors.New("not an Audacity label file")

// spacedLabel is a label whose tabs an editor turned into spaces. It needs
// decimals, since some corpora start a transcript with two sample numbers.
var spacedLabel = regexp.MustCompile(`^(\d+[.,]\d+) +(\d+[.,]\d+)(?: +(.*))?$`)

// Labels reads what Audacity's Export Labels writes, and sorts it by time.
func Labels(r io.Reader) ([]Label, error) {
	var labels []Label
	lines := NewLines(r)
	for text, number := lines.Next(); number > 0; text, number = lines.Next() {
		if text = strings.TrimSpace(text); strings.HasPrefix(text, `\`) && len(labels) > 0 {
			continue // the frequencies of the label above
		}
		l, err := parseLabel(text)
		switch {
		case err != nil && resaved.MatchString(text):
			return nil, fmt.Errorf("line %d: a label needs tabs between its start, end and text", number)
		case err != nil && len(labels) == 0 && !exportedAhead(lines):
			return nil, notLabels(lines)
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", number, err)
		case l.End < l.Start:
			return nil, fmt.Errorf("line %d: the label ends before it starts", number)
		}
		labels = append(labels, l)
	}
	if len(labels) == 0 {
		return nil, notLabels(lines)
	}
	slices.SortStableFunc(labels, func(a, b Label) int { return cmp.Compare(a.Start, b.Start) })
	return labels, lines.Err()
}

// notLabels is the error for a text without labels, unless the text could not be read.
func notLabels(lines *Lines) error {
	if err := lines.Err(); errors.Is(err, plain.ErrEncoding) {
		return err
	}
	return ErrNotLabels
}

// resaved is a label that a spreadsheet has saved as CSV. Passing over it would count its keyword as background.
var resaved = regexp.MustCompile(`^\d+\.\d+[,;]\d+\.\d+([,;]|$)`)

// exported is a label exactly as Audacity writes it.
var exported = regexp.MustCompile(`^\d+[.,]\d{6}\t\d+[.,]\d{6}\t`)

// exportedAhead tells labels with a damaged first line from some other text.
// Passing them over would leave the keyword in the background.
func exportedAhead(lines *Lines) bool {
	for i := range maxTitle {
		if next, _ := lines.peek(i); exported.MatchString(next.text) {
			return true
		}
	}
	return false
}

func parseLabel(text string) (l Label, err error) {
	cells, _ := split(nil, text, "\t")
	if m := spacedLabel.FindStringSubmatch(text); m != nil {
		cells = m[1:]
	}
	if len(cells) < 2 {
		return l, errors.New("a label is a start, an end and a text, with tabs between them")
	}
	if len(cells) > 2 {
		l.Text = strings.TrimSpace(strings.Join(cells[2:], " "))
	}
	if l.Start, err = Seconds(cells[0]); err == nil {
		l.End, err = Seconds(cells[1])
	}
	return l, err
}
