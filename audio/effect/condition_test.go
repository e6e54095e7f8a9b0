package effect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func init() {
	register(definition{
		name:     "add",
		params:   []param{{name: "n", fallback: 1, min: -9, max: 9}},
		describe: func(v values, d *Description) { d.Phrases = append(d.Phrases, fmt.Sprint("plus ", v["n"])) },
		start: func(v values, _ *Segment) (func(*Block) error, error) {
			return func(b *Block) error {
				b.Samples[0] = 10*b.Samples[0] + int16(v["n"])
				return nil
			}, nil
		},
	})
}

func TestEffectsApplyInOrder(t *testing.T) {
	const c Condition = "add:n=3+add+add:n=2"
	apply, err := c.Start(&Segment{})
	must.OK(t, err)
	b := &Block{Samples: []int16{0}}
	must.OK(t, apply(b))
	if d := c.Describe(); b.Samples[0] != 312 || d.SNR != nil || !slices.Equal(d.Phrases, []string{"plus 3", "plus 1", "plus 2"}) {
		t.Errorf("got %d, described as %+v", b.Samples[0], d)
	}
}

func TestNoisyConditionsKeepTheirNames(t *testing.T) {
	for name, snr := range map[Condition]float64{"noisy-10db": 10, "noisy-0db": 0, "noisy--2.5db": -2.5} {
		if d := name.Describe(); Noisy(snr) != name || *d.SNR != snr {
			t.Errorf("%s is described as %+v, and %g is called %s", name, d, snr, Noisy(snr))
		}
	}
}

func TestConditionsThatCannotStart(t *testing.T) {
	for c, want := range map[Condition]string{
		"": "no effect", "10": "no effect", "noisy": "no effect", "noisy-10": "no effect", "noisy-1e1db": "no effect", "add+": "no effect",
		"noisy-NaNdb": "not a number from -40 to 60", "noise:snr=99": "not a number from", "add:m=1": `no parameter "m"`,
		"noisy-10db": "no usable noise",
	} {
		if _, err := c.Start(&Segment{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", c, err, want)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add("noise:snr=5+add:n=1,n=2")
	f.Add("noisy--5db")
	f.Fuzz(func(t *testing.T, text string) {
		steps, err := Condition(text).steps()
		if got := len(Condition(text).Describe().Phrases); err == nil && text != "clean" && got != len(steps) {
			t.Errorf("%d phrases for %d effects", got, len(steps))
		}
	})
}
