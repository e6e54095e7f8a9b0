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

	"github.com/piwwbench/piwwbench/internal/plain"
)

var errJSONForm = errors.New(`this form of JSON is not read: write a list of objects, or one on each line, such as {"path": "1.wav", "text": "hello"}`)

// firstObject finds the key that names the files.
func (r *Reader) firstObject(text string) error {
	if err := r.object(text); err != nil {
		return fmt.Errorf("%w (%w)", errJSONForm, err)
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
		if slices.ContainsFunc(r.Cells, func(cell string) bool { return strings.HasPrefix(cell, "{") || strings.HasPrefix(cell, "[") }) {
			return errJSONForm
		}
		return errNoPath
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
		name := ColumnName(key)
		if name == r.pathKey && name != "" {
			name = "path"
		}
		r.Columns = append(r.Columns, name)
		r.Cells = append(r.Cells, cellOf(object[key]))
	}
	return nil
}

// cellOf gives a value as text. Hugging Face writes a file as an object with a path.
func cellOf(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var file struct{ Path string }
	if value[0] == '{' && json.Unmarshal(value, &file) == nil && file.Path != "" {
		return file.Path
	}
	return string(value)
}

var (
	// listStart begins a list, which may be wrapped as in {"data": [...]}.
	listStart = regexp.MustCompile(`^\s*(\{\s*"(?:data|items|rows|records|files|clips|samples)"\s*:\s*)?\[\s*[{\]]`)
	// firstKey begins an object. If the key is a file's name, the object is a list of files.
	firstKey = regexp.MustCompile(`^\s*\{\s*"([^"]*)"\s*:`)
)

// listIn returns the list that a text with this start holds, or nil.
func listIn(text io.Reader, start []byte) *list {
	source := &itemSource{Reader: text}
	l := &list{decoder: json.NewDecoder(source), source: source, opening: 1, closing: 1}
	if m := listStart.FindSubmatch(start); m != nil {
		if m[1] != nil {
			l.opening = 3
			l.closing = 2
		}
		return l
	}
	if m := firstKey.FindSubmatch(start); m != nil && IsAudio(string(m[1])) {
		l.keyed = true
		return l
	}
	return nil
}

// A list reads a JSON list an item at a time, since the whole may be one line of many megabytes.
type list struct {
	decoder *json.Decoder
	source  *itemSource
	// opening and closing count the tokens around the items.
	opening, closing int
	// keyed is whether the items are an object's values, under the names of their files.
	keyed bool
	// first is the item that gave the columns, until next has returned it as a row.
	first string
	items int
	ended bool
	err   error
}

func (r *Reader) startList() error {
	r.Form = Inferred
	for range r.list.opening {
		if _, err := r.list.decoder.Token(); err != nil {
			return err
		}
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
	var file json.Token
	if l.keyed {
		var err error
		if file, err = l.decoder.Token(); err != nil {
			return "", fmt.Errorf("item %d of the JSON list: %w", l.items+1, err)
		}
	}
	var item json.RawMessage
	if err := l.decoder.Decode(&item); err != nil {
		return "", fmt.Errorf("item %d of the JSON list: %w", l.items+1, err)
	}
	text := string(item)
	if plain.CheckEncoding(text, 1) != nil {
		ahead, _ := io.ReadAll(l.decoder.Buffered()) // which is in memory
		return "", plain.CheckEncoding(text, 1+l.source.lineEnds-strings.Count(text+string(ahead), "\n"))
	}
	if l.keyed {
		return keyedRow(file, item)
	}
	return text, nil
}

// keyedRow makes a row of a file and its value, which is its label or an object of its other cells.
func keyedRow(file json.Token, value json.RawMessage) (string, error) {
	row := map[string]any{}
	if value[0] != '{' {
		row["label"] = value
	} else if err := json.Unmarshal(value, &row); err != nil {
		return "", err
	}
	row["path"] = file
	text, err := json.Marshal(row)
	return string(text), err
}

func (l *list) readEnd() error {
	for range l.closing {
		if _, err := l.decoder.Token(); err != nil {
			return fmt.Errorf("the JSON list has no end after item %d: %w", l.items, err)
		}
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
