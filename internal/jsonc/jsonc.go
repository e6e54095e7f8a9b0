// Package jsonc reads JSON with comments, as OpenVoiceOS writes its mycroft.conf.
package jsonc

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// ReadFile reads a file that holds one object.
func ReadFile(path string) (map[string]any, error) {
	text, err := strictyaml.ReadFile(path)
	if err != nil {
		return nil, err
	}
	top, err := parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return top, nil
}

func parse(text string) (map[string]any, error) {
	var lines []string
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
		// Upstream also takes whole lines that start with # for comments.
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			line = "\n"
		}
		lines = append(lines, line)
	}
	text = strings.Join(lines, "") + "\n"
	if err := checkDepth(text); err != nil {
		return nil, err
	}
	standard, err := hujson.Standardize([]byte(text))
	if err != nil {
		return nil, err
	}
	var top map[string]any
	if json.Unmarshal(standard, &top) != nil {
		return nil, fmt.Errorf("it must hold a JSON object, not %.20q", strings.TrimSpace(string(standard)))
	}
	return top, nil
}

// maxDepth limits the nesting of a file, which hujson follows by
// recursion with no limit of its own. The mycroft.conf that upstream ships has under 10 levels.
const maxDepth = 100

// opaque matches the strings and comments, in which a bracket is only text.
var opaque = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*(?:"|\z)|//[^\n]*|/\*.*?(?:\*/|\z)`)

func checkDepth(text string) error {
	var depth int
	for _, r := range opaque.ReplaceAllString(text, "") {
		switch r {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth > maxDepth {
			return fmt.Errorf("its brackets are nested deeper than the limit of %d levels", maxDepth)
		}
	}
	return nil
}
