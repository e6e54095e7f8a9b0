package plain

import "testing"

func TestText(t *testing.T) {
	for in, want := range map[string]string{
		"smart mirror/ä.wav": "smart mirror/ä.wav",
		"a\x1b[2J":           `"a\x1b[2J"`,
		"a\nb":               `"a\nb"`,
		"\u009b":             `"\u009b"`,
		"a\u202eb":           `"a\u202eb"`,
		"\xff":               `"\xff"`,
	} {
		if got := Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}
