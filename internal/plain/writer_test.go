package plain_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/plain"
)

// written passes text through a Writer in pieces of a size, and ends it with a line feed.
func written(text string, size int) string {
	var b strings.Builder
	w := plain.NewWriter(&b)
	for text += "\n"; text != ""; text = text[min(size, len(text)):] {
		_, _ = w.Write([]byte(text[:min(size, len(text))]))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func TestWriter(t *testing.T) {
	for text, want := range map[string]string{
		"алиса\t→ 語 \ufffd\n":     "алиса\t→ 語 \ufffd\n",
		"\x1b[2J\r\x7f":           `\u001b[2J\u000d\u007f`,
		"\u009b2J\u202egnp\u2066": `\u009b2J\u202egnp\u2066`,
		"\x9b2J\xe2\x80":          `\x9b2J\xe2\x80`,
	} {
		for _, size := range []int{1, 2, 100} {
			if got := written(text, size); got != want {
				t.Errorf("%q in pieces of %d: got %q", text, size, got)
			}
		}
	}
}

func FuzzWriter(f *testing.F) {
	f.Add("\x1b\\\u009b\u202e\xff語")
	f.Fuzz(func(t *testing.T, text string) {
		line := strings.NewReplacer("\n", "", "\t", "").Replace(written(text, 1))
		if plain.Text(line) != line {
			t.Errorf("got %q", line)
		}
		encoded, _ := json.Marshal(text)
		var want, got string
		_ = json.Unmarshal(encoded, &want)
		if err := json.Unmarshal([]byte(written(string(encoded), 3)), &got); err != nil || got != want {
			t.Errorf("JSON of %q became %q, %v", want, got, err)
		}
	})
}
