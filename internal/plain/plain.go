// Package plain keeps file names and other people's text from acting on a terminal, a spreadsheet or a shell.
// It also decodes the files that people save: UTF-8, or UTF-16 with a byte order mark. Nothing else
// is guessed at, because a wrong guess changes words without any sign of it.
package plain

import (
	"regexp"
	"strconv"
	"strings"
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
