package synth

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/sphinx"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// The tests that need Piper itself are in internal/test/upstream.

func withDictionary(t *testing.T, o Options) Options {
	o.Home = disk.Home()
	if _, err := os.Stat(sphinx.Find(o.Home).Dictionary); err != nil {
		testenv.Missing(t, "needs PocketSphinx's dictionary, which \"make test\" installs")
	}
	return o
}

func TestNearMisses(t *testing.T) {
	for _, tt := range []struct {
		options    Options
		sound      string
		has, lacks []string
	}{
		{Options{Keyword: "Alexa"}, "AH L EH K S AH", []string{"alexis", "alex", "elixir"}, []string{"alexa", "alexander", "a lexus", "alex uh"}},
		{Options{Keyword: "hey marvin"}, "HH EY M AA R V IH N", []string{"marvin", "hey martin"}, []string{"hay marvin"}},
		{Options{Keyword: "snowboy"}, "S N OW B OY", []string{"snowball"}, []string{"snow boy"}},
		{Options{Keyword: "night"}, "N AY T", []string{"light"}, []string{"knight", "nights", "tonight"}},
		{Options{Keyword: "R2", Phones: "aa1 r t uw1", NearMisses: []string{"Arthur"}}, "AA R T UW", []string{"Arthur"}, []string{"are two", "arthur"}},
	} {
		tt.options.Similar = 40
		keyword, phrases, err := withDictionary(t, tt.options).chooseNearMisses()
		must.OK(t, err)
		if got := keyword.sounds[0].String(); got != tt.sound || len(phrases) < 20 {
			t.Errorf("%s is said %s, and has %d near misses", tt.options.Keyword, got, len(phrases))
		}
		for _, phrase := range slices.Concat(tt.has, tt.lacks) {
			if slices.Contains(phrases, phrase) != slices.Contains(tt.has, phrase) {
				t.Errorf("%s: wrong about %q in %q", tt.options.Keyword, phrase, phrases)
			}
		}
	}
}

func TestNearMissesThatCannotBeHad(t *testing.T) {
	for want, o := range map[string]Options{
		`"hay jarvis" holds "hey jarvis" or its sound`: {Keyword: "hey jarvis", NearMisses: []string{"hay jarvis"}},
		`no pronunciation .* --phones`:                 {Keyword: "hey r2d2", Similar: 1},
		`"QQ" is not a phone`:                          {Keyword: "alexa", Phones: "AH QQ"},
	} {
		_, _, err := withDictionary(t, o).chooseNearMisses()
		wantError(t, err, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	for part := range strings.SplitSeq(want, " .* ") {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"Piper is missing .* pipx install piper-tts":              func(o *Options) { o.Piper = "no-such-piper" },
		"is not the speech synthesiser .* pipx install piper-tts": func(o *Options) { o.Piper = "true" },
		`"a\nb" cannot be spoken`:                                 func(o *Options) { o.NearMisses = []string{"a\nb"} },
		`"[[ a ]]" cannot be spoken`:                              func(o *Options) { o.Keyword = "[[ a ]]" },
		"--takes must be from 1 to 10000":                         func(o *Options) { o.Takes = 10_001 },
	} {
		o := Options{Keyword: "alexa", Dir: filepath.Join(t.TempDir(), "out"), Takes: 1, Voices: DefaultVoices}
		change(&o)
		_, err := Write(t.Context(), o)
		wantError(t, err, want)
		if _, err := os.Stat(o.Dir); err == nil {
			t.Errorf("%s, and yet the folder was made", want)
		}
	}
}

func TestVoicesComeFromTheHubOnce(t *testing.T) {
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/rhasspy/piper-voices/resolve/main/en/en_US/many/low/en_US-many-low.onnx") {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write([]byte(`{"num_speakers": 9}`))
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	o := Options{Home: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
	for given, want := range map[string]string{
		"en_US-nobody-low": "cannot get the voice .* /en_US-nobody-low.onnx.json on another machine",
		"../en_US-x-low":   "is neither an .onnx file nor a name",
		"mine.onnx":        "with its .onnx.json beside it",
	} {
		_, err := o.openVoice(t.Context(), given)
		wantError(t, err, want)
	}
	for range 2 {
		if v, err := o.openVoice(t.Context(), "en_US-many-low"); err != nil || v.speakers != 9 {
			t.Errorf("got %+v, %v", v, err)
		}
		hub.Close()
	}
}

func planned(seed uint64) []reading {
	voices := []voice{{name: "one", digest: "1", speakers: 1}, {name: "many", digest: "2", speakers: 900}}
	return plan(Options{Keyword: "kettle", Takes: 400, Seed: seed}, voices, target{words: []string{"kettle"}}, []string{"=metal", "settle, down"})
}

func TestThePlanFollowsItsSeed(t *testing.T) {
	if !reflect.DeepEqual(planned(1), planned(1)) || reflect.DeepEqual(planned(1), planned(2)) {
		t.Error("it does not")
	}
}

func TestTheManifestGivesEachRoleItsClips(t *testing.T) {
	dir := t.TempDir()
	readings := planned(1)
	must.OK(t, writeManifest(dir, readings))
	for _, r := range readings {
		for _, c := range r.clips {
			must.OK(t, disk.Create(filepath.Join(dir, c.path), strings.NewReader("audio")))
		}
	}
	// One sentence holds the keyword.
	for role, want := range map[dataset.Role]int{dataset.Positives: 400, dataset.Negatives: 6, dataset.Background: 39} {
		d, err := dataset.Find(filepath.Join(dir, string(role)), dataset.Options{Role: role, Keyword: "kettle"})
		must.OK(t, err)
		if len(d.Clips) != want || d.SyntheticClips() != want || len(d.Warnings)+len(d.LeftOut) > 0 || d.Clips[0].Speaker() == "" {
			t.Errorf("%s: %d clips, of which %d are synthetic; %v %v", role, len(d.Clips), d.SyntheticClips(), d.Warnings, d.LeftOut)
		}
		if role == dataset.Negatives && !slices.ContainsFunc(d.Clips, func(c dataset.Clip) bool { return c.Details.Columns[dataset.PhraseColumn] == "=metal" }) {
			t.Errorf("the phrase changed on its way: %v", d.Clips[0].Details)
		}
	}

	must.OK(t, checkFolder(dir))
	manifest := filepath.Join(dir, manifestName)
	must.OK(t, os.WriteFile(manifest, append(must.Read(t, manifest), "mine.wav,kettle,true,me,,,,\n"...), 0o644))
	wantError(t, checkFolder(dir), "did not write")
	wantError(t, checkFolder(filepath.Join(dir, "positives")), "did not write")
}
