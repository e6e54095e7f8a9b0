package console

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestOffATerminalThereAreOnlyPlainLines(t *testing.T) {
	var out strings.Builder
	c := &Console{out: &out}
	c.Meter(-20, -10, true)
	c.Progress(0, 0)
	c.Progress(0.25, 3*time.Minute)
	c.Progress(0.26, 3*time.Minute)
	c.Log().Error("engine failed", "engine", "a", "reason", errors.New("gone"), "until_restart", time.Second)
	if want := "25% done, about 3 minutes left\nengine failed: a: gone: 1s until restart\n"; out.String() != want {
		t.Errorf("got %q", &out)
	}
}

func TestMeter(t *testing.T) {
	for want, level := range map[string][2]float64{
		"[                              ] -100 dBFS":           {-100, -100},
		"[██████████         │          ]  -40 dBFS":           {-40, -20},
		"[██████████████████████████████]    0 dBFS  CLIPPING": {0, 0},
	} {
		var out strings.Builder
		if (&Console{out: &out, terminal: true}).Meter(level[0], level[1], level[1] == 0); out.String() != eraseLine+want {
			t.Errorf("got %q, want %q", &out, want)
		}
	}
}
