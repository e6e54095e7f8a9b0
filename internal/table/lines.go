// Package table reads tables and label files as people save them, a row at a time.
package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxLine    = 1 << 20
	maxSeconds = 1000 * 3600
)

// Lines reads the lines of a text that are not blank. The text is UTF-8,
// UTF-16 with a byte order mark, or else Windows-1252.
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
func NewLines(r io.Reader) *Lines {
	s := bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(r, 32<<10), unicode.BOMOverride(transform.Nop)))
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
		if !utf8.ValidString(text) {
			text, _ = charmap.Windows1252.NewDecoder().String(text)
		}
		if strings.IndexByte(text, 0) >= 0 {
			l.err = fmt.Errorf("line %d is not text: save the file as UTF-8", l.read)
		} else if strings.TrimSpace(text) != "" {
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

// Seconds reads a time with a decimal point or comma.
func Seconds(text string) (float64, error) {
	v, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
	if err == nil && v >= 0 && v <= maxSeconds {
		return v, nil
	}
	return 0, fmt.Errorf("%.40q is not a number of seconds from 0 to %d", text, maxSeconds)
}
