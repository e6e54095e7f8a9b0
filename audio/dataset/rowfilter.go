package dataset

import (
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

// A rowFilter tells which rows of one table suit the role.
type rowFilter struct {
	// byText is whether transcripts count. They do not for positives if none spells the keyword.
	byText bool
	// flags say yes or no, and labels give the keyword in some rows.
	flags, labels []*column
	// others give words or sounds, but never the keyword.
	others []*column
}

// sorts reports whether some column says which rows are the keyword.
func (rf *rowFilter) sorts() bool { return len(rf.flags)+len(rf.labels) > 0 }

// newRowFilter fails if the table seems to say which rows are the keyword, but not in a way that is understood.
func (f *finder) newRowFilter(name string, s *survey) (*rowFilter, error) {
	rf := &rowFilter{byText: f.opts.Role != Positives || s.spellsKeyword}
	if f.everyRow {
		return rf, nil
	}
	var constant, numbered []*column
	for _, c := range s.columns {
		switch {
		case c.heading == flagHeading && c.only(yes, no, theKeyword, notTheKeyword):
			rf.flags = append(rf.flags, c)
		case c.heading == flagHeading && c.counts[blank] < s.rows, c.heading == labelHeading && c.isSpoiltFlag():
			odd := slices.Concat(c.examples(otherNumber), c.examples(otherText), []string{"other values"})
			return nil, fmt.Errorf("%s: column %s holds %.40q: write 1 for the keyword and 0 for anything else", f.shown(name), c.name, odd[0])
		case c.heading == unknownHeading && (s.transcripts != nil || c.only(theKeyword)):
		case c.heading == unknownHeading && f.opts.Role == Positives && f.onlyMentionsKeyword(c):
			return nil, fmt.Errorf("%s: column %s has the keyword in some rows only: call it text if it says what is spoken, or notes if it does not", f.shown(name), c.name)
		case c.counts[theKeyword] == s.rows:
			constant = append(constant, c)
		case c.counts[theKeyword] > 0, c.only(notTheKeyword):
			rf.labels = append(rf.labels, c)
		case c.heading == looseHeading && c.counts[otherText] > 0 && f.opts.Role != Positives:
			rf.others = append(rf.others, c)
		case c.heading != labelHeading:
		case c.only(yes, no):
			if f.marksKeyword(c, s) {
				rf.flags = append(rf.flags, c)
			}
		case c.only(yes, no, otherNumber):
			numbered = append(numbered, c)
		case c.counts[blank] < s.rows:
			rf.others = append(rf.others, c)
		}
	}
	// Beside a transcript or a flag, a column that always gives the keyword names the dataset's target and not what is said.
	if !rf.sorts() && s.transcripts == nil {
		rf.labels = constant
	}
	if rf.sorts() || f.keyword.Empty() {
		return rf, nil
	}
	if s.transcripts == nil && s.emptyColumn() != "" && f.opts.Role != Noise {
		f.warn("Column %s of %s is empty, so it cannot show which clips hold the keyword.", s.emptyColumn(), f.shown(name))
	}
	return rf, f.checkUnsorted(name, s, rf.others, numbered)
}

// onlyMentionsKeyword reports whether a column has the keyword, but always among other words, as a remark may.
func (f *finder) onlyMentionsKeyword(c *column) bool {
	isLabel := func(cell string) bool { return f.names.senseOf(cell) != mentionsKeyword }
	return c.counts[theKeyword] > 0 && !slices.ContainsFunc(c.examples(theKeyword), isLabel)
}

// isSpoiltFlag reports whether a column says yes and no, and also something like "unsure".
func (c *column) isSpoiltFlag() bool {
	const mostDoubts = 2 // among more words, "yes" and "no" are words too
	return c.counts[yes] > 0 && c.counts[no] > 0 && c.counts[theKeyword] == 0 && c.counts[otherText] > 0 && len(c.examples(otherText)) <= mostDoubts
}

// marksKeyword reports whether 1 in a label column means the keyword, and is not the number of another class.
func (f *finder) marksKeyword(c *column, s *survey) bool {
	if c.spoken > 0 {
		return c.agreed > 0
	}
	return s.transcripts == nil || f.opts.Role == Positives
}

// checkUnsorted refuses a table in which no column gives the keyword, if taking every row may be wrong.
func (f *finder) checkUnsorted(name string, s *survey, others, numbered []*column) error {
	positives := f.opts.Role == Positives
	switch {
	case s.spellsKeyword, f.opts.Role == Noise, !positives && (s.transcripts != nil || others != nil):
		return nil
	case len(s.transcripts) == 1 && f.names.mayRespell(s.transcripts[0]):
		f.warn("Every transcript in %s says %q, which is taken for a spelling of %q.", f.shown(name), s.transcripts[0], f.opts.Keyword)
		return nil
	case s.transcripts != nil:
		return fmt.Errorf("no transcript in %s holds %q, and one says %.60q: give the keyword as the table spells it, or mark its rows with 1 in a column is_keyword",
			f.shown(name), f.opts.Keyword, s.transcripts[0])
	}
	for _, c := range others {
		if cell, found := f.otherWordAmong(c.examples(otherText)); found {
			return fmt.Errorf("no row of %s has %q in column %s, and one has %.40q: give the keyword as the table spells it, or rename the column if it does not say what is spoken",
				f.shown(name), f.opts.Keyword, c.name, cell)
		}
	}
	for _, c := range numbered {
		if !positives || len(c.seen) > 1 {
			return fmt.Errorf("%s: column %s holds the numbers of classes, and which is %q is unclear: write the words, or 1 for the keyword and 0 for anything else",
				f.shown(name), c.name, f.opts.Keyword)
		}
	}
	return nil
}

// otherWordAmong finds a label, among those that lack the keyword, that cannot be taken for a note on a positive.
func (f *finder) otherWordAmong(labels []string) (string, bool) {
	for _, label := range labels {
		if f.names.senseOf(label) != conditionName && (len(labels) > 1 || !f.names.mayRespell(label)) {
			return label, true
		}
	}
	return "", false
}

const (
	labelIsKeyword    = "the label is the keyword"
	labelIsNotKeyword = "the label is not the keyword"
)

// objection says why a row does not suit the role, or is empty.
func (f *finder) objection(rf *rowFilter, r *table.Reader) string {
	text := r.Get(table.TextColumns...)
	byText := rf.byText && text != ""
	if byText {
		if reason := f.objectionTo(text); reason != "" {
			return reason
		}
	}
	var flagged, labelled, denied, undecided bool
	for _, c := range rf.flags {
		a := c.answer(f.names, r.Get(c.name))
		flagged = flagged || a == yes || a == theKeyword
		denied = denied || a == no || a == notTheKeyword
		// An empty cell means no only in a column that never says so.
		undecided = undecided || a == blank && c.counts[no] > 0
	}
	for _, c := range rf.labels {
		a := c.answer(f.names, r.Get(c.name))
		labelled = labelled || a == theKeyword
		denied = denied || a == notTheKeyword
	}
	if f.opts.Role == Positives {
		unconfirmed := rf.flags != nil && !flagged || rf.labels != nil && !labelled
		if denied || unconfirmed && !byText {
			return labelIsNotKeyword
		}
		return ""
	}
	if flagged || labelled {
		return labelIsKeyword
	}
	if undecided && !denied && !byText {
		return "the label is empty"
	}
	excluded := func(c *column) bool { return f.excluded.In(r.Get(c.name)) }
	if f.opts.Role != Negatives && (slices.ContainsFunc(rf.labels, excluded) || slices.ContainsFunc(rf.others, excluded)) {
		return "the label is an excluded word"
	}
	return ""
}
