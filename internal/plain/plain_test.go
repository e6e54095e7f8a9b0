package plain

import (
	"os/exec"
	"testing"
)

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

func TestWord(t *testing.T) {
	for _, in := range []string{"", "a/b.wav", "hey pi", "it's", "$HOME `id` \\ \"*\"", "~"} {
		out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '[%s]' `+Word(in)).Output()
		if err != nil || string(out) != "["+in+"]" {
			t.Errorf("a shell read %s as %s (%v)", Word(in), out, err)
		}
	}
}
