package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/usertext"
)

// firstObject finds the key that names the files.
func (r *Reader) firstObject(text string) error {
	if err := r.object(text); err != nil {
		return err
	}
	if r.Column(PathColumns...) != "" {
		return nil
	}
	r.Form = Inferred
	r.pathKey = r.Column(idColumns...)
	if at := slices.IndexFunc(r.Cells, namesAudio); at >= 0 {
		r.pathKey = r.Columns[at]
	}
	if r.pathKey == "" {
		return ErrNoPath
	}
	return r.object(text)
}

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
		name := ColumnName(key)
		if name == r.pathKey && name != "" {
			name = "path"
		}
		r.Columns = append(r.Columns, name)
		r.Cells = append(r.Cells, cell)
	}
	return nil
}

var listStart = regexp.MustCompile(`^\s*\[\s*[{\]]`)

// A list reads a JSON list an item at a time, since the whole may be one line of many megabytes.
type list struct {
	decoder *json.Decoder
	source  *itemSource
	// first is the item that gave the columns, until next has returned it as a row.
	first string
	items int
	ended bool
	err   error
}

func (r *Reader) startList(text io.Reader) error {
	source := &itemSource{Reader: text}
	r.list = &list{decoder: json.NewDecoder(source), source: source}
	r.Form = Inferred
	if _, err := r.list.decoder.Token(); err != nil {
		return err
	}
	first, number := r.list.next()
	if r.list.err != nil {
		return r.list.err
	}
	if number == 0 {
		return ErrEmpty
	}
	r.list.first = first
	return r.firstObject(first)
}

// next returns an item and its number, which is 0 at the end and after an error.
func (l *list) next() (text string, number int) {
	if l.first != "" {
		text = l.first
		l.first = ""
		return text, 1
	}
	if l.ended {
		return "", 0
	}
	text, l.err = l.read()
	if l.ended = text == ""; l.ended {
		return "", 0
	}
	l.items++
	return text, l.items
}

// read returns "" after the last item.
func (l *list) read() (string, error) {
	l.source.spent = 0
	if !l.decoder.More() {
		return "", l.readEnd()
	}
	var item json.RawMessage
	if err := l.decoder.Decode(&item); err != nil {
		return "", fmt.Errorf("item %d of the JSON list: %w", l.items+1, err)
	}
	text := string(item)
	if usertext.Check(text, 1) != nil {
		ahead, _ := io.ReadAll(l.decoder.Buffered()) // which is in memory
		return "", usertext.Check(text, 1+l.source.lineEnds-strings.Count(text+string(ahead), "\n"))
	}
	return text, nil
}

func (l *list) readEnd() error {
	if _, err := l.decoder.Token(); err != nil {
		return fmt.Errorf("the JSON list has no end after item %d: %w", l.items, err)
	}
	if _, err := l.decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the JSON list")
	}
	return nil
}

// An itemSource limits what is read for one item, and counts lines for a message.
type itemSource struct {
	io.Reader
	spent, lineEnds int
}

func (s *itemSource) Read(p []byte) (int, error) {
	if s.spent > maxLine {
		return 0, errors.New("it is longer than the limit of 1 MiB")
	}
	n, err := s.Reader.Read(p)
	s.spent += n
	s.lineEnds += bytes.Count(p[:n], []byte("\n"))
	return n, err
}
