package plain

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding is wrapped by the error for a line in any other encoding.
var ErrEncoding = errors.New(`not UTF-8: save the file as UTF-8, which spreadsheets call "CSV UTF-8"`)

// NewReader removes a byte order mark, and converts the UTF-16 that one
// announces. Other bytes pass unchanged, so give what it reads to [CheckEncoding].
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// CheckEncoding refuses text that is not UTF-8. The text starts on line first.
func CheckEncoding(text string, first int) error {
	if valid(text) {
		return nil
	}
	for line := range strings.Lines(text) {
		if !valid(line) {
			break
		}
		first++
	}
	return fmt.Errorf("line %d is %w", first, ErrEncoding)
}

// valid refuses a zero byte too, which is how UTF-16 looks without its mark.
func valid(text string) bool { return utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 }

// Decode returns a whole file's text.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if err := CheckEncoding(string(text), 1); err != nil {
		return nil, err
	}
	return text, nil
}
