// Package plain keeps file names and other people's text from acting on a terminal, a spreadsheet or a shell.
// It also decodes the files that people save: UTF-8, or UTF-16 with a byte order mark. Nothing else
// is guessed at, because a wrong guess changes words without any sign of it.
package plain

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Text returns s, or s as a quoted string if it holds control characters,
// those that reorder text included, or is not UTF-8.
func Text(s string) string {
	if strings.ContainsFunc(s, isControl) || !utf8.ValidString(s) {
		return strconv.Quote(s)
	}
	return s
}

func isControl(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }

// Cell keeps a spreadsheet from taking s for a formula.
func Cell(s string) string {
	if strings.IndexAny(strings.TrimSpace(s), "=+-@") == 0 {
		return "'" + s
	}
	return s
}

var bareWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Word quotes s, if need be, as one word of a command line that is shown to be pasted.
func Word(s string) string {
	if bareWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// A Writer spells out the characters that would act on a terminal: controls other than
// the line feed and the tab, those that reorder text, and bytes that are not UTF-8.
// A character becomes \u001b, so JSON keeps its meaning. It is safe for concurrent use.
type Writer struct {
	out io.Writer

	mu sync.Mutex
	// begun is the start of a character whose rest is yet to be written.
	begun []byte
}

// NewWriter returns a Writer that writes to out.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

func (w *Writer) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := slices.Concat(w.begun, p)
	safe := make([]byte, 0, len(text))
	for utf8.FullRune(text) {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == utf8.RuneError && size == 1:
			safe = fmt.Appendf(safe, `\x%02x`, text[0])
		case isControl(r) && r != '\n' && r != '\t':
			safe = fmt.Appendf(safe, `\u%04x`, r)
		default:
			safe = append(safe, text[:size]...)
		}
		text = text[size:]
	}
	w.begun = slices.Clone(text)
	if _, err := w.out.Write(safe); err != nil {
		return 0, err
	}
	return len(p), nil
}
