package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const (
	// maxTitle is how many lines may stand above the header.
	maxTitle = 10
	// maxJoined is how many lines a quoted cell may span.
	maxJoined = 50
)

// ErrNoPath is the error for text that is not a table of files.
var ErrNoPath = errors.New("no column names the audio files: call it path, file, filename or audio_filepath")

// A Reader reads a table that has one of the [PathColumns]: JSON Lines, or
// cells between tabs, commas, semicolons or bars under a header.
//
// It does not use encoding/csv, where one unbalanced quote in a sentence
// swallows the rows that follow.
type Reader struct {
	// Columns are in lower case, with "_" between words. In JSON Lines they change with the row.
	Columns []string
	// Cells and Line are those of the current row. A cell keeps its whole line in memory.
	Cells []string
	Line  int
	// Fault says why the row cannot be read. Its cells are then empty, and the rows after it are not affected.
	Fault error

	lines     *Lines
	separator string // empty for JSON Lines
}

// NewReader reads the header.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{lines: NewLines(src)}
	for i := range maxTitle + 1 {
		header, ok := r.lines.peek(i)
		if !ok {
			break
		}
		if i == 0 && strings.HasPrefix(strings.TrimSpace(header.text), "{") {
			if err := r.object(header.text); err != nil {
				return nil, fmt.Errorf("line %d: %w", header.number, err)
			}
			if r.Column(PathColumns...) == "" {
				return nil, ErrNoPath
			}
			return r, nil
		}
		for _, separator := range []string{"\t", ",", ";", "|"} {
			names, _ := split(nil, header.text, separator)
			for j := range names {
				names[j] = ColumnName(names[j])
			}
			if len(names) > len(r.Columns) && slices.ContainsFunc(names, func(n string) bool { return slices.Contains(PathColumns, n) }) {
				r.Columns, r.separator = names, separator
			}
		}
		if r.Columns != nil {
			r.lines.drop(i + 1)
			return r, nil
		}
	}
	if err := r.lines.Err(); err != nil {
		return nil, err
	}
	if first, _ := r.lines.peek(0); strings.HasPrefix(first.text, "[") {
		return nil, fmt.Errorf("%w, with one JSON object on each line and no list around them", ErrNoPath)
	}
	return nil, ErrNoPath
}

// Column returns the first of the names that the table has, or "".
func (r *Reader) Column(names ...string) string { return firstOf(names, r.Columns) }

// Get returns the row's cell in the first of the columns that the table has.
func (r *Reader) Get(columns ...string) string {
	for _, name := range columns {
		if i := slices.Index(r.Columns, name); i >= 0 {
			return strings.TrimSpace(r.Cells[i])
		}
	}
	return ""
}

// Next moves to the next row that is not empty. Afterwards there is a cell for every column.
func (r *Reader) Next() bool {
	for {
		text, number := r.lines.Next()
		if number == 0 {
			return false
		}
		r.Line = number
		if r.separator == "" {
			r.Fault = r.object(text)
		} else {
			r.Fault = r.row(text)
		}
		if r.Fault != nil {
			r.Cells = make([]string, len(r.Columns))
			return true
		}
		if slices.ContainsFunc(r.Cells, func(c string) bool { return strings.TrimSpace(c) != "" }) {
			return true
		}
	}
}

// Err is what ended the reading early.
func (r *Reader) Err() error { return r.lines.Err() }

func (r *Reader) object(text string) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		return fmt.Errorf("not a JSON object: %w", err)
	}
	r.Columns, r.Cells = r.Columns[:0], r.Cells[:0]
	for _, key := range slices.Sorted(maps.Keys(object)) {
		var cell string
		if json.Unmarshal(object[key], &cell) != nil {
			cell = string(object[key])
		}
		r.Columns, r.Cells = append(r.Columns, ColumnName(key)), append(r.Cells, cell)
	}
	return nil
}

func (r *Reader) row(text string) error {
	want := len(r.Columns)
	var open bool
	if r.Cells, open = split(r.Cells[:0], text, r.separator); open {
		r.join(text)
	}
	if len(r.Cells) < want && strings.Count(text, r.separator) == want-1 {
		// Stray quotes in two cells looked like a pair.
		r.Cells = strings.Split(text, r.separator)
	}
	if len(r.Cells) > want && !r.mendSentence() {
		if strings.TrimSpace(strings.Join(r.Cells[want:], "")) != "" {
			return fmt.Errorf("%d cells under %d columns: put quotes around a cell that holds %q", len(r.Cells), want, r.separator)
		}
		r.Cells = r.Cells[:want]
	}
	for len(r.Cells) < want {
		r.Cells = append(r.Cells, "")
	}
	return nil
}

// join takes in the following lines if they close a quote that text opened, and are not rows themselves.
func (r *Reader) join(text string) {
	want := len(r.Columns)
	for i := range maxJoined {
		next, ok := r.lines.peek(i)
		if !ok {
			return
		}
		if alone, _ := split(nil, next.text, r.separator); len(alone) >= want && len(r.Cells) >= want {
			return
		}
		text += "\n" + next.text
		if cells, open := split(nil, text, r.separator); !open {
			if len(cells) == want {
				r.Cells = cells
				r.lines.drop(i + 1)
			}
			return
		}
	}
}

// mendSentence puts together a sentence that was cut at its own commas, which a space follows.
func (r *Reader) mendSentence() bool {
	at := slices.Index(r.Columns, r.Column(TextColumns...))
	if at < 0 || r.Columns[at] == "" {
		return false
	}
	end := at + 1 + len(r.Cells) - len(r.Columns)
	if slices.ContainsFunc(r.Cells[at+1:end], func(c string) bool { return !strings.HasPrefix(c, " ") }) {
		return false
	}
	r.Cells = slices.Replace(r.Cells, at, end, strings.Join(r.Cells[at:end], r.separator))
	return true
}

// split appends the cells of a line. A quote that does not enclose a whole
// cell is text. open reports one that a later line might close.
func split(cells []string, text, separator string) (_ []string, open bool) {
	for more := true; more; {
		if quoted, ok := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); ok {
			end := closingQuote(quoted)
			if end < 0 {
				open = true
			} else if rest := strings.TrimLeft(quoted[end+1:], " "); rest == "" || strings.HasPrefix(rest, separator) {
				cells = append(cells, strings.ReplaceAll(quoted[:end], `""`, `"`))
				text, more = strings.CutPrefix(rest, separator)
				continue
			}
		}
		var cell string
		cell, text, more = strings.Cut(text, separator)
		cells = append(cells, cell)
	}
	return cells, open
}

func closingQuote(s string) int {
	for i := 0; i < len(s); i++ {
		if s[i] == '"' {
			if i+1 == len(s) || s[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return -1
}
