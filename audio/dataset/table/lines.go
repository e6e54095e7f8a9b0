// Package table reads tables and label files as people save them, a row at a time.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/piwwbench/piwwbench/internal/plain"
)

const maxLine = 1 << 20

// Lines reads the lines of a text that are not blank. It ends with an error
// at the first line that [plain.CheckEncoding] refuses.
type Lines struct {
	scanner *bufio.Scanner
	read    int
	ahead   []line
	err     error
}

type line struct {
	text   string
	number int
}

// NewLines starts reading r.
func NewLines(r io.Reader) *Lines { return linesOf(decoded(r)) }

func decoded(r io.Reader) io.Reader { return plain.NewReader(bufio.NewReaderSize(r, 32<<10)) }

func linesOf(text io.Reader) *Lines {
	s := bufio.NewScanner(text)
	s.Buffer(nil, maxLine)
	s.Split(anyLineEnd)
	return &Lines{scanner: s}
}

// anyLineEnd is bufio.ScanLines that also ends a line at a lone CR, as Excel for Mac does.
func anyLineEnd(data []byte, atEOF bool) (int, []byte, error) {
	n, text, err := bufio.ScanLines(data, atEOF)
	if n == 0 && len(data) > 0 {
		text = data[:len(data)-1] // an LF may follow the last byte
	}
	if i := bytes.IndexByte(text, '\r'); i >= 0 {
		return i + 1, data[:i], nil
	}
	if n == 0 {
		return 0, nil, err
	}
	return n, text, err
}

// peek returns the line that is n after the next.
func (l *Lines) peek(n int) (line, bool) {
	for len(l.ahead) <= n && l.err == nil && l.scanner.Scan() {
		l.read++
		text := l.scanner.Text()
		l.err = plain.CheckEncoding(text, l.read)
		if l.err == nil && strings.TrimSpace(text) != "" {
			l.ahead = append(l.ahead, line{text, l.read})
		}
	}
	if len(l.ahead) <= n {
		return line{}, false
	}
	return l.ahead[n], true
}

func (l *Lines) drop(n int) { l.ahead = append(l.ahead[:0], l.ahead[n:]...) }

// Next returns a line and its number, which is 0 at the end and after an error.
func (l *Lines) Next() (text string, number int) {
	next, ok := l.peek(0)
	if ok {
		l.drop(1)
	}
	return next.text, next.number
}

// Err is what ended the reading early.
func (l *Lines) Err() error {
	if l.err != nil {
		return l.err
	}
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of 1 MiB", l.read+1)
	}
	return l.scanner.Err()
}

// Skim gives look the lines of a file that could not be read, until look
// returns false. The lines may not be text, and a very long one comes in pieces.
// It is for deciding whether the file's fault matters, and never for its data.
func Skim(r io.Reader, look func(line string) bool) {
	lines := bufio.NewReaderSize(decoded(r), 64<<10)
	for {
		line, _, err := lines.ReadLine()
		if err != nil || len(line) > 0 && !look(string(line)) {
			return
		}
	}
}
