package worker

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/piwwbench/piwwbench/internal/child"
)

// noise matches what crash handlers print around a library's own message.
var noise = regexp.MustCompile(`^(\[stack trace: ]|terminate called|qemu: |.*\[0x[0-9a-f]+]$|(.*/)?[^ ]+\(.*\+0x[0-9a-f]+\))`)

// goCrash matches the Go runtime's report of a fatal signal, which goes on to list the registers.
var goCrash = regexp.MustCompile(`(?s)(SIG[A-Z]+: [^\n]*)\nPC=.*`)

// explain makes one line of a worker's failure and what the engine printed.
// Either lost says how the worker was lost, or reported is the error it sent.
func explain(lost error, reported *failure, printed string, secrets []string) error {
	f := reported
	switch {
	case errors.Is(lost, child.ErrSilent):
		f = &failure{Message: "it hung: " + lost.Error()}
	case lost != nil:
		f = &failure{Message: "it crashed: " + lost.Error()}
		if m := goCrash.FindStringSubmatch(printed); m != nil {
			printed = strings.TrimSuffix(printed, m[0])
			signal, _, _ := strings.Cut(m[1], ":")
			f.Message = "it crashed (" + signal + ")"
		}
	}
	for _, secret := range secrets {
		if secret != "" {
			printed = strings.ReplaceAll(printed, secret, "[secret]")
			f.Message = strings.ReplaceAll(f.Message, secret, "[secret]")
		}
	}
	var lines []string
	for line := range strings.Lines(printed) {
		line = strings.Join(strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
		line = strings.TrimPrefix(line, "what(): ")
		if line != "" && !noise.MatchString(line) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) > 0 {
		said := strings.Join(lines[max(0, len(lines)-5):], "; ")
		f.Message += ": " + strings.ToValidUTF8(said[:min(len(said), 1000)], "")
	}
	return f
}
