package record

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// word is a second of a quiet room, with a tone between two times.
func word(amplitude, from, to float64) []int16 {
	samples := make([]int16, audio.SampleRate)
	for i := range samples {
		v := 5 * math.Sin(float64(i))
		if at := audio.Seconds(int64(i)); at >= from && at < to {
			v = amplitude * math.Sin(float64(i)/5)
		}
		samples[i] = pcm.Quantize(float32(v))
	}
	return samples
}

func good(n int) take { return take{samples: word(float64(5000+n), .3, .7)} }

var silent = take{samples: make([]int16, audio.SampleRate)}

func TestJudge(t *testing.T) {
	offset, click := word(100, .3, .7), good(0).samples
	for i := range offset {
		offset[i] += 3000
	}
	click[100] = 20000
	for i, c := range []struct {
		samples []int16
		want    string
	}{
		{good(0).samples, ""}, {click, ""}, {word(400, .1, .9), ""},
		{silent.samples, "silent"},
		{word(100, .3, .7), ""}, {offset, ""},
		{word(100, 0, 1), "very quiet (-53 dBFS)"},
		{word(50000, .3, .7), "clipped"},
		{word(5000, 0, 1), "no louder than the room"},
		{word(5000, 0, .4), "cut off at the start"},
		{word(5000, .6, 1), "cut off at the end"},
	} {
		if got, _, _ := strings.Cut(judge(c.samples), ":"); got != c.want {
			t.Errorf("case %d is %q, want %q", i, got, c.want)
		}
	}
}

// A speaker reads the prompts, and gives its next take at each. At other times
// the microphone hears a din. With no take left, it is lost.
type speaker struct {
	takes []take
	lost  func()

	mu     sync.Mutex
	screen strings.Builder
	saying take
	gone   bool
}

func (s *speaker) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if strings.Contains(string(p), "now.") {
		if s.gone = len(s.takes) == 0; !s.gone {
			s.saying, s.takes = s.takes[0], s.takes[1:]
		}
	}
	return s.screen.Write(p)
}

func (s *speaker) Next() (mic.Block, error) {
	time.Sleep(100 * time.Microsecond) // or it would take a core
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gone {
		if s.lost != nil {
			s.lost()
		}
		return mic.Block{}, errors.New("the device was lost")
	}
	if n := min(len(s.saying.samples), mic.BlockLength); n > 0 {
		b := mic.Block{Samples: s.saying.samples[:n], Gaps: s.saying.gaps}
		s.saying.samples = s.saying.samples[n:]
		return b, nil
	}
	return mic.Block{Samples: slices.Repeat([]int16{32767}, mic.BlockLength), Gaps: 1}, nil
}

func options(t *testing.T, takes int) Options {
	return Options{Keyword: "hey pi", Dir: t.TempDir(), Takes: takes, Length: time.Second}
}

func (s *speaker) run(ctx context.Context, opts Options, answers string) error {
	r, err := New(opts, s)
	if err != nil {
		return err
	}
	defer r.Close()
	return r.Run(ctx, s, strings.NewReader(answers))
}

// wantTakes wants exactly these samples, a row for each, and no other file.
func wantTakes(t *testing.T, dir string, want ...take) {
	t.Helper()
	m, files, err := (&folder{dir: dir}).read()
	must.OK(t, err)
	names := m.cells("path")
	if len(names) != len(want) || len(files) != len(want)+min(1, len(want)) {
		t.Fatalf("want %d takes; the manifest has %q and the folder %q", len(want), names, files)
	}
	for i, name := range names {
		d, err := audio.Open(filepath.Join(dir, name))
		must.OK(t, err)
		got, err := audio.Append(nil, d, 2*audio.SampleRate)
		if must.OK(t, errors.Join(err, d.Close())); !slices.Equal(got, want[i].samples) {
			t.Errorf("%s is not what was said", name)
		}
	}
}

func TestConversations(t *testing.T) {
	type takes = []take
	a, b, c := good(1), good(2), good(3)
	for name, test := range map[string]struct {
		attended    bool
		answers     string
		said, saved takes
		shown, err  string
	}{
		"enough":               {false, "\n\r\n\n\n", takes{a, b, c}, takes{a, b}, "Take 2 of 2", ""},
		"answers end":          {false, "\n", takes{a, b}, takes{a}, "Saved take-0001.wav", ""},
		"stop":                 {false, "\nQ\n\n", takes{a, b}, takes{a}, "", ""},
		"redo":                 {false, "\nr\n\n", takes{a, b, c}, takes{b, c}, "Replaced take-0001.wav", ""},
		"redo twice":           {false, "\nr\n\n", takes{a, silent, c}, takes{c}, "Take 1 again", ""},
		"redo in vain":         {false, "\nr\nq\n", takes{a, silent}, takes{a}, "", ""},
		"redo the final":       {true, "\n\nr\n\n\n", takes{a, b, c, a}, takes{a, c}, "Enter finishes", ""},
		"ask again":            {false, "\n\n\n", takes{silent, a, b}, takes{a, b}, "That was silent", ""},
		"gaps":                 {false, "\n\n", takes{{a.samples, 1}, b}, takes{b}, "audio was lost", ""},
		"keep anyway":          {true, "\nk\nk\n", takes{silent}, takes{silent}, "k keeps", ""},
		"a person mistypes":    {true, "r\nx\n\n", takes{a}, takes{a}, "", ""},
		"a script mistypes":    {false, "y\n", nil, nil, "", `the answer "y"`},
		"nobody is there":      {false, strings.Repeat("\n", 9), slices.Repeat(takes{silent}, 9), nil, "", "5 takes in a row"},
		"a microphone is lost": {false, "\n\n", takes{a}, takes{a}, "", "was lost"},
	} {
		t.Run(name, func(t *testing.T) {
			s, opts := &speaker{takes: test.said}, options(t, 2)
			opts.Attended = test.attended
			err := s.run(t.Context(), opts, test.answers)
			if (err == nil) != (test.err == "") || !strings.Contains(fmt.Sprint(err), test.err) || !strings.Contains(s.screen.String(), test.shown) {
				t.Errorf("got %v after:\n%s", err, &s.screen)
			}
			wantTakes(t, opts.Dir, test.saved...)
		})
	}
}

func TestAnInterruptionKeepsTheTakes(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, opts := &speaker{takes: []take{good(1)}, lost: cancel}, options(t, 2)
	if err := s.run(ctx, opts, "\n\n"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantTakes(t, opts.Dir, good(1))
}

func TestLaterRunsAdd(t *testing.T) {
	opts := options(t, 1)
	path := filepath.Join(opts.Dir, manifestName)
	run := func(want string) string {
		t.Helper()
		s := &speaker{takes: []take{good(1)}}
		must.OK(t, s.run(t.Context(), opts, "\n"))
		got, err := os.ReadFile(path)
		must.OK(t, err)
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Error(diff)
		}
		return s.screen.String()
	}
	opts.Person = `Zoë "Z", 7`
	const first = `take-0001.wav,hey pi,"Zoë ""Z"", 7"`
	run("path,text,speaker\n" + first + "\n")
	opts.Person, opts.Columns = "=1+1", []Column{{"gain", "-6 dB"}}
	run("path,text,speaker,gain\n" + first + ",\ntake-0002.wav,hey pi,'=1+1,'-6 dB\n")

	// A spreadsheet has saved it, and the files of its rows are not those in the folder.
	must.OK(t, os.WriteFile(path, []byte("\ufeffGain;Path;notes\r\n\r\n1,5;take-0007.wav;a\r\n"), 0o644))
	screen := run("\ufeffGain;Path;notes;text;speaker\n1,5;take-0007.wav;a;;\n'-6 dB;take-0008.wav;;hey pi;'=1+1\n")
	if !strings.Contains(screen, "take-0001.wav (2 in all)") {
		t.Errorf("no warning in:\n%s", screen)
	}
	must.OK(t, os.Remove(path))
	run("path,text,speaker,gain\ntake-0009.wav,hey pi,'=1+1,'-6 dB\n")

	set, err := dataset.Find(opts.Dir, dataset.Options{Role: dataset.Positives, Keyword: opts.Keyword})
	must.OK(t, err)
	if diff := cmp.Diff(map[string]string{"speaker": "=1+1", "gain": "-6 dB"}, set.Clips[0].Details.Columns); diff != "" {
		t.Errorf("a benchmark reads other columns than were given:\n%s", diff)
	}
}

func TestRefusals(t *testing.T) {
	holding := func(text string) func(*Options) {
		return func(o *Options) { must.OK(t, os.WriteFile(filepath.Join(o.Dir, manifestName), []byte(text), 0o644)) }
	}
	for want, change := range map[string]func(*Options){
		"--keyword":          func(o *Options) { o.Keyword = " " },
		"--length":           func(o *Options) { o.Length = time.Hour },
		"control character":  func(o *Options) { o.Person = "a\x1b" },
		"starts with a":      func(o *Options) { o.Columns = []Column{{"@a", ""}} },
		"meaning of its own": func(o *Options) { o.Columns = []Column{{"Start", "3"}} },
		"given twice":        func(o *Options) { o.Columns = []Column{{"a b", "1"}, {"A-B", "2"}} },
		"--person":           func(o *Options) { o.Columns = []Column{{"Speaker", "A"}} },
		`takes of "alexa"`:   holding("path,text\na.wav,alexa\n"),
		`a "path" column`:    holding("name\na.wav\n"),
		"line 2":             holding("path,text\n\"a.wav,hey pi\n"),
		"3 cells":            holding("path,text\na.wav,hey,pi\n"),
		"is at work": func(o *Options) {
			r, err := New(*o, io.Discard)
			must.OK(t, err)
			t.Cleanup(r.Close)
		},
	} {
		opts := options(t, 1)
		change(&opts)
		if _, err := New(opts, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add("path,text\na.wav,\"b,c\"\n", "x")
	f.Add("\ufeffa;PATH\r\n1\r\n", "=x;y")
	f.Fuzz(func(t *testing.T, text, value string) {
		m, err := parseManifest([]byte(text))
		opts := Options{Keyword: value, Dir: ".", Takes: 1, Length: time.Second}
		if err != nil || opts.check() != nil {
			return
		}
		m.add(append([]Column{{"path", "new.wav"}}, opts.cells()...))
		again, err := parseManifest(m.bytes())
		must.OK(t, err)
		if texts := again.cells("text"); len(again.rows) != len(m.rows) || texts[len(texts)-1] != plain.Cell(strings.TrimSpace(value)) {
			t.Errorf("%q was read back as %q", m.rows, again.rows)
		}
	})
}
