package plain

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"
)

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
