package native

import "testing"

func TestAdvice(t *testing.T) {
	for _, tt := range []struct {
		root, hasSudo bool
		want          string
	}{
		{true, false, "run: apt-get install npm g++"},
		{true, true, "run: apt-get install npm g++"},
		{false, true, "run: sudo apt-get install npm g++"},
		{false, false, "as root, run: apt-get install npm g++"},
	} {
		if got := advice(tt.root, tt.hasSudo, []string{"npm", "g++"}); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}
