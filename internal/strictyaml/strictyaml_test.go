package strictyaml

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type Inner struct {
	Count int           `yaml:"count"`
	Wait  time.Duration `yaml:"wait"`
}

type file struct {
	Inner   `yaml:",inline"`
	Name    string    `yaml:"name"`
	On      bool      `yaml:"on"`
	Levels  []float64 `yaml:"levels"`
	Section *Inner    `yaml:"section"`
	Items   []Inner   `yaml:"items"`
}

func TestAccepts(t *testing.T) {
	for text, want := range map[string]file{
		"":                                      {},
		"# nothing\n---\n":                      {},
		"\ufeffcount: 3\r\nwait: 2s\r\n---\r\n": {Inner: Inner{3, 2 * time.Second}},
		`{count: "3", on: "true", name: 007}`:   {Inner: Inner{Count: 3}, On: true, Name: "007"},
		"count: 010\nlevels: [-010, 0.5, 0]":    {Inner: Inner{Count: 10}, Levels: []float64{-10, 0.5, 0}},
		"levels: 5":                             {Levels: []float64{5}},
		"section:":                              {Section: &Inner{}},
		"section: &s {count: 1}\nitems: [{<<: *s, wait: 1s}]": {Section: &Inner{Count: 1}, Items: []Inner{{1, time.Second}}},
	} {
		var got file
		_, err := Decode([]byte(text), &got)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"section:\n  cuont: 1":           `line 2: unknown key "cuont" in section: use count, wait`,
		"name: a\ncount: 1.5":            `line 2: count must be a whole number, not "1.5"`,
		"wait: 30":                       `line 1: wait must be a time with a unit`,
		"on: maybe\ncount: x":            "line 1: on must be true or false, not \"maybe\"\nline 2: count",
		`levels: [""]`:                   `line 1: levels must be a number`,
		"levels: 1,5":                    `line 1: levels must be a number`,
		"levels:\n- 1\n-":                "line 3: an item of levels is empty",
		"levels: {a: 1}":                 "line 1: levels must be a list",
		"section: off":                   "line 1: section must hold keys and values",
		"name: {a: b}":                   "line 1: name must be text",
		"name: a\nname: b":               `line 2: mapping key "name" already defined`,
		"on: true\nname: @daily":         "starts with @ in quotes",
		"on: true\nname: */5 * * * *":    "line 2: put a value that starts with *",
		"name: a\n---\n---\nname: b":     "more after the first",
		"items: [{<<: [{size: 1}]}]":     `unknown key "size"`,
		"section: &s {<<: *s, count: 1}": "contains itself",
	} {
		if _, err := Decode([]byte(text), &file{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
