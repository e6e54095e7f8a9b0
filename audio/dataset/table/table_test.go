package table

import (
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/piwwbench/piwwbench/internal/plain"
)

// read gives "path=text" for each row, and errors in their place.
func read(text string) string {
	r, err := NewReader(iotest.OneByteReader(strings.NewReader(text)))
	if err != nil {
		return err.Error()
	}
	var rows []string
	for r.Next() {
		if r.Fault != nil {
			rows = append(rows, fmt.Sprint(r.Line, ": ", r.Fault))
		} else {
			rows = append(rows, r.Get(PathColumns...)+"="+r.Get(TextColumns...))
		}
	}
	if r.Err() != nil {
		rows = append(rows, r.Err().Error())
	}
	return strings.Join(rows, " / ")
}

func TestFormsOfOneTable(t *testing.T) {
	const clean = "path,text\na,\"oui, café\"\nb,no\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, "sep=,\n" + clean, "Takes of May\n\n" + clean + ",\n",
		strings.ReplaceAll(clean, "\n", "\r\n\r\n"), strings.ReplaceAll(clean, "\n", "\r"),
		`[{"path": "a", "text": "oui, café"},` + "\n" + ` {"path": "b", "text": "no"}]`, "utt_id|text\na|oui, café\nb|no\n",
		"Sentence;File Name\noui, café;a\nno;b", "\"TEXT\"\t\"PATH\"\n\"oui, café\"\ta\nno\tb\t\t\n",
		"path, text, n\na, oui, café,1\nb, \"no\"\n",
		`{"Path": "a", "text": "oui, caf\u00e9"}` + "\n" + `{"text": "no", "file": "b", "more": [1]}`,
	} {
		if got := read(text); got != "a=oui, café / b=no" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestQuotesAndFaults(t *testing.T) {
	for text, want := range map[string]string{
		"path\ttext\tn\na\t\"open\t1\nb\tclose\"\t2\n":    `a="open / b=close"`,
		"path,text\na,\"Hi\" he said\nb,\"x \"\"y\"\"\"":  `a="Hi" he said / b=x "y"`,
		"path,text,n\na,\"one\ntwo\",1\nb,c,2\n":          "a=one\ntwo / b=c",
		"path\ttext\tn\na\t\"open\t5\"\n":                 `a="open`,
		"path,n\r\na,1,5\r\nb,2\r\n":                      `2: 3 cells under 2 columns: put quotes around a cell that holds "," / b=`,
		"{\"path\": \"a\"}\n{\"pa":                        "a= / 2: not a JSON object: unexpected end of JSON input",
		"p\x00a\x00t\x00h\x00":                            "line 1 is " + plain.ErrEncoding.Error(),
		"":                                                ErrEmpty.Error(),
		" [ ]":                                            ErrEmpty.Error(),
		"path,text\na,b\nc,caf\xe9\n":                     "a=b / line 3 is " + plain.ErrEncoding.Error(),
		"[\n{\"path\": \"a\"},\n{\"path\":\n\"\xe9\"}\n]": "a= / line 4 is " + plain.ErrEncoding.Error(),
		`[{"path": "a"}`:                                  "a= / the JSON list has no end after item 1: EOF",
		`[{"path": "a"}] []`:                              "a= / there is more after the JSON list",
		"a.wav,0.5,1.5,alexa\n":                           ErrNoHeader.Error(),
	} {
		if got := read(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if _, err := NewReader(strings.NewReader(strings.Repeat("x", maxLine+1))); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("an endless line gives %v", err)
	}
}

func TestLabels(t *testing.T) {
	for text, want := range map[string]string{
		"3\t3\n1,5\t2,5\thi there\r\n\\\t1\t2\n": "[{1.5 2.5 hi there} {3 3 }] <nil>",
		"1.5  2.5  hi\n":                         "[{1.5 2.5 hi}] <nil>",
		"0 46797 She had\n":                      "[] not an Audacity label file",
		"NaN\t1\n":                               "[] not an Audacity label file",
		"\"1\"\t\"2\"\t\"hi\"\n":                 "[{1 2 hi}] <nil>",
		"Takes\n1.000000\t2.000000\thi\n":        "[] line 1: a label is a start, an end and a text, with tabs between them",
		"2\t1\n":                                 "[] line 1: the label ends before it starts",
	} {
		if labels, err := Labels(strings.NewReader(text)); fmt.Sprint(labels, err) != want {
			t.Errorf("%q gives %v and %v, want %s", text, labels, err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{"path,text,\na,\"b\nc\", d,\n", "file\tsentence\n\"\t\"\t\n", "{\"path\":1}\nnull\n", "\xff\xfep\x00",
		`[{"f":"a.wav"},1]`, `{"data":[{"audio":{"path":"a"}}]}`, `{"a.wav":1,"b.wav":{"c":2}}`, "a.wav,b\nc.wav,d,e\n", "x,y\na.wav,1\n", "a1|b|2\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := NewReader(strings.NewReader(text))
		for err == nil && r.Next() {
			if len(r.Cells) != len(r.Columns) {
				t.Fatalf("cells %q under %q", r.Cells, r.Columns)
			}
		}
	})
}

// Whatever encoding/csv writes on single lines reads back the same.
func FuzzWellFormedCSV(f *testing.F) {
	f.Add(`a "b", c`, ` "`)
	f.Fuzz(func(t *testing.T, a, b string) {
		if strings.ContainsAny(a+b, "\r\n\x00") || strings.ToValidUTF8(a+" "+b, "") != a+" "+b {
			return
		}
		var text strings.Builder
		row := []string{"x.wav", a, b}
		if err := csv.NewWriter(&text).WriteAll([][]string{{"path", "text", "speaker"}, row}); err != nil {
			t.Fatal(err)
		}
		r, err := NewReader(strings.NewReader(text.String()))
		if err != nil || !r.Next() || !slices.Equal(r.Cells, row) {
			t.Fatalf("%q gives %+v and %v", &text, r, err)
		}
	})
}

func FuzzLabels(f *testing.F) {
	f.Add("1,5\t2.5\talexa\n\\\t1\t2\n3.0 3.0\n")
	f.Fuzz(func(t *testing.T, text string) {
		labels, _ := Labels(strings.NewReader(text))
		for i, l := range labels {
			if ok := 0 <= l.Start && l.Start <= l.End && l.End <= maxSeconds && (i == 0 || labels[i-1].Start <= l.Start); !ok {
				t.Fatalf("labels %v", labels)
			}
		}
	})
}

func TestDeepJSONIsRefused(t *testing.T) {
	for _, start := range []string{`{"path":`, `[{"path":`} {
		if _, err := NewReader(strings.NewReader(start + strings.Repeat("[", 900_000))); err == nil || !strings.Contains(err.Error(), "depth") {
			t.Errorf("%s gives %.100v", start, err)
		}
	}
}

func FuzzSeconds(f *testing.F) {
	f.Add("1:02:03,5")
	f.Add("1,500 ms")
	f.Fuzz(func(t *testing.T, text string) {
		for _, unit := range []Unit{Unstated, Millisecond, Minute, Sample} {
			if s, err := (TimeColumn{Unit: unit}).Seconds(text, 8000); err == nil && (s < 0 || s > maxSeconds || math.IsNaN(s)) {
				t.Fatalf("%g seconds", s)
			}
		}
	})
}
