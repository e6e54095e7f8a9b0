package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// maxTitle is how many lines may stand above the header.
	maxTitle = 10
	// maxJoined is how many lines a quoted cell may span.
	maxJoined = 50
)

var (
	// errNoPath is the error for text that is not a table of files.
	errNoPath = errors.New("no column names the audio files: call it path, file, filename or audio_filepath")
	// ErrEmpty is the error for a file with no text, or with an empty JSON list.
	ErrEmpty = errors.New("the table is empty")
)

// A Reader reads a table of audio files: JSON Lines, a JSON list of objects, or
// cells between tabs, commas, semicolons or bars. The files are always in one
// of the [PathColumns]: a column that names them under another heading is called "path".
//
// It does not use encoding/csv, where one unbalanced quote in a sentence
// swallows the rows that follow.
type Reader struct {
	// Columns are in lower case, with "_" between words. In JSON they change with the row.
	Columns []string
	// Cells are those of the current row. A cell keeps its whole line in memory.
	Cells []string
	// Line is the row's line, or its number in a JSON list.
	Line int
	// Fault says why the row cannot be read. Its cells are then empty, and the rows after it are not affected.
	Fault error
	// Form says how the column of files was found.
	Form Form

	lines     *Lines
	separator string // empty for JSON
	list      *list  // nil unless the table is a JSON list
	// pathKey is the JSON key that names the files, if it is none of the PathColumns.
	pathKey string
}

// A Form is how plainly a table says which column names its files.
type Form int

// The forms, the plainest first.
const (
	// Declared tables have one of the [PathColumns] in a header or in JSON Lines.
	Declared Form = iota
	// Inferred tables are JSON lists, or have audio files under another heading.
	Inferred
	// Headerless tables start with a row. Their columns of words are called label_2, label_3 and so on.
	Headerless
)

// NewReader reads the header.
func NewReader(src io.Reader) (*Reader, error) {
	text := bufio.NewReader(decoded(src))
	start, _ := text.Peek(text.Size()) // a fault comes again when the text is read
	r := &Reader{list: listIn(text, start)}
	var err error
	if r.list != nil {
		err = r.startList()
	} else {
		r.lines = linesOf(text)
		err = r.readHeader()
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Place names the current row for a message.
func (r *Reader) Place() string {
	if r.list != nil {
		return fmt.Sprint("item ", r.Line)
	}
	return fmt.Sprint("line ", r.Line)
}

// Column returns the first of the names that the table has, or "".
func (r *Reader) Column(names ...string) string { return firstOf(names, r.Columns) }

// Has reports whether the table has all the columns.
func (r *Reader) Has(columns ...string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool { return !slices.Contains(r.Columns, name) })
}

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
		text, number := r.nextText()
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

func (r *Reader) nextText() (text string, number int) {
	if r.list != nil {
		return r.list.next()
	}
	return r.lines.Next()
}

// Err is what ended the reading early.
func (r *Reader) Err() error {
	if r.list != nil {
		return r.list.err
	}
	return r.lines.Err()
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
	if len(r.Cells) > want && r.Form == Headerless && want > 1 {
		// Only the first row gave the width, and a later sentence may hold the separator.
		r.Cells = append(r.Cells[:want-1], strings.Join(r.Cells[want-1:], r.separator))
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
