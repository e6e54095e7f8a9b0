package engines_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
)

func init() { engines.Register(enginetest.Fake("fake")) }

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}

func ExampleParseSpec() {
	spec, err := engines.ParseSpec("fake:setting=0.4/0.6,scores=true")
	fmt.Println(spec.Name, spec.Settings, spec.Options, err)
	// Output: fake [0.4 0.6] map[scores:true] <nil>
}

func ExampleNormalKeyword() {
	fmt.Printf("%q %q\n", engines.NormalKeyword("Smart_Mirror"), engines.NormalKeyword(" smart -mirror"))
	// Output: "smart mirror" "smart mirror"
}

var goodSpecs = []struct {
	text, canonical string
	want            engines.Spec
}{
	{"fake", "fake", engines.Spec{}},
	{" Fake :,", "fake", engines.Spec{}},
	{"fake:setting=0.4/ 1e-1 /0.4/0/1", "fake:setting=0.4/0.1/0/1", engines.Spec{Settings: []float64{0.4, 0.1, 0, 1}}},
	{"fake:version = 2, label=my fake,at=open", "fake:label=my fake,at=open,version=2",
		engines.Spec{Label: "my fake", Options: map[string]string{"version": "2", "at": "open"}}},
	{`fake:print=a\,b=c:d\\,at=e\f`, `fake:at=e\\f,print=a\,b=c:d\\`,
		engines.Spec{Options: map[string]string{"print": `a,b=c:d\`, "at": `e\f`}}},
}

var badSpecs = map[string]string{
	"":                          "unknown engine",
	"faker":                     `unknown engine "faker": choose from `,
	"fake:colour=red":           `no option "colour": it has setting, label, scores`,
	"fake:setting=0.4,0.5":      "separate settings with slashes",
	"fake:print=":               "is not key=value",
	"fake:print=a,print=b":      "print is given twice",
	"fake:setting=high":         `"high" is not a number`,
	"fake:setting=0.4//0.5":     "is not a number",
	"fake:setting=1.01":         "outside 0 to 1",
	"fake:setting=0.5/-0.1":     "outside 0 to 1",
	"fake:setting=NaN":          "outside 0 to 1",
	"fake:setting=1,setting=.5": "setting is given twice",
}

func TestParseSpec(t *testing.T) {
	for _, tt := range goodSpecs {
		got, err := engines.ParseSpec(tt.text)
		tt.want.Name = "fake"
		if diff := cmp.Diff(tt.want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", tt.text, err, diff)
		}
		if got.String() != tt.canonical {
			t.Errorf("%q is written as %q, want %q", tt.text, got, tt.canonical)
		}
	}
	for text, want := range badSpecs {
		if _, err := engines.ParseSpec(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzSpecRoundTrip(f *testing.F) {
	for _, tt := range goodSpecs {
		f.Add(tt.text)
	}
	for text := range badSpecs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := engines.ParseSpec(text)
		if err != nil {
			return
		}
		again, err := engines.ParseSpec(spec.String())
		if diff := cmp.Diff(spec, again); err != nil || diff != "" {
			t.Errorf("%q, written as %q: %v\n%s", text, spec, err, diff)
		}
	})
}

func TestConfig(t *testing.T) {
	c := engines.Config{Options: map[string]string{"off": "false", "size": "full"}}
	if v, err := c.Bool("off", true); v || err != nil {
		t.Errorf("Bool(off) = %v, %v", v, err)
	}
	if v, err := c.Choice("unset", "a", "b"); v != "a" || err != nil {
		t.Errorf("Choice(unset) = %v, %v", v, err)
	}
	_, boolErr := c.Bool("size", true)
	_, choiceErr := c.Choice("size", "a", "b")
	if !errors.Is(boolErr, engines.ErrOption) || !errors.Is(choiceErr, engines.ErrOption) {
		t.Errorf("got %v and %v, want ErrOption", boolErr, choiceErr)
	}
}

func TestRegisterRefuses(t *testing.T) {
	for _, d := range []engines.Definition{enginetest.Fake("fake"), enginetest.Fake("Upper"), enginetest.Fake("a:b"), {Name: "hollow"}} {
		t.Run(d.Name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("it was accepted")
				}
			}()
			engines.Register(d)
		})
	}
}
