package effect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func init() {
	for _, name := range []string{"add", "also", "first"} {
		register(definition{
			name:       name,
			params:     []param{{name: "n", fallback: 1, min: -9, max: 9}},
			partOfWord: name == "first",
			describe:   func(v values) string { return fmt.Sprint("plus ", v["n"]) },
			start: func(v values, _ *Segment) func(*Block) error {
				return func(b *Block) error {
					b.Samples[0] = 10*b.Samples[0] + int16(v["n"])
					return nil
				}
			},
		})
	}
}

func TestEffectsApplyInOrder(t *testing.T) {
	const c Condition = "also:n=3+add+first:n=2"
	apply, err := c.Start(&Segment{})
	must.OK(t, err)
	b := &Block{Samples: []int16{0}}
	must.OK(t, apply(b))
	if d := c.Describe(); b.Samples[0] != 231 || d.SNR != nil || !slices.Equal(d.Phrases, []string{"plus 3", "plus 1", "plus 2"}) {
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
		"noisy-NaNdb": "a number from -40 to 60", "noise:snr=99": "a number from", "add:m=1": `no key "m": it takes n`,
		"room:size=1": "it takes none", "add+add": "add is in it twice", "add:n=1,n=2": "n is given twice", "home+level": "home by itself",
		"noisy-10db": "no usable noise",
	} {
		if _, err := c.Start(&Segment{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", c, err, want)
		}
	}
}

func TestPlainForms(t *testing.T) {
	for spec, want := range map[string]Condition{
		"room+noise:snr=5": "room+noise:snr=5", "Room + noise:SNR=5.0": "room+noise:snr=5", "level:db=+6": "level:db=6",
		"noise+room": "noise+room", "clean": Clean, "noisy--5db": "noisy--5db",
	} {
		if got, err := Parse(spec); err != nil || got != want {
			t.Errorf("%q is %q (%v), want %q", spec, got, err, want)
		}
	}
	for c, want := range map[Condition]Condition{"command": Clean, "room+command+level:db=3": "room+level:db=3", "room": "room", "noisy-5db": "noisy-5db", Clean: Clean} {
		if got := c.OutsideKeywords(); got != want {
			t.Errorf("%s shares the background of %s, want %s", c, got, want)
		}
	}
}

func TestChoose(t *testing.T) {
	noise := Inputs{Noise: true}
	for _, c := range []struct {
		snrs  []float64
		specs []string
		given Inputs
		want  string
	}{
		{nil, nil, Inputs{}, "[clean] []"},
		{nil, nil, noise, "[clean noisy-10db] []"},
		{nil, []string{"home"}, noise, "[clean room room+noise room+talker room+level:db=-20 command] []"},
		{nil, []string{"room", "Home", "clean"}, Inputs{}, "[clean room room+talker room+level:db=-20 command] [The condition room+noise is left out of home, because no noise was given.]"},
		{[]float64{0, 10, 0}, []string{"room+noise", "noisy-0db"}, noise, "[clean noisy-10db noisy-0db room+noise] []"},
		{nil, []string{"level"}, Inputs{true, true, true}, "[clean noisy-10db level room talker] []"},
		{nil, []string{"room+command", "command+room"}, Inputs{}, "[clean room+command] [The condition command+room is left out, because it is the same as room+command.]"},
		{nil, []string{"room+talker", "talker+room"}, Inputs{}, "[clean room+talker talker+room] []"},
		{nil, []string{"room+noise"}, Inputs{}, "room+noise needs noise"},
		{[]float64{5}, nil, Inputs{}, "an SNR needs noise"},
		{[]float64{61}, nil, noise, "outside -40 to 60"},
	} {
		conditions, notes, err := Choose(c.snrs, c.specs, c.given)
		if got := fmt.Sprint(conditions, notes, err); !strings.Contains(got, c.want) {
			t.Errorf("%v and %v gave %s, want %s", c.snrs, c.specs, got, c.want)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add("noise:snr=5+add:n=1,n=2")
	f.Add("noisy--5db")
	f.Fuzz(func(t *testing.T, text string) {
		if plain, err := Parse(text); err == nil {
			if again, err := Parse(plain.String()); err != nil || again != plain {
				t.Errorf("%q became %q, and then %q (%v)", text, plain, again, err)
			}
		}
		steps, err := Condition(text).steps()
		if got := len(Condition(text).Describe().Phrases); err == nil && text != "clean" && got != len(steps) {
			t.Errorf("%d phrases for %d effects", got, len(steps))
		}
	})
}
