package sherpa

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/install/installtest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}

// testModel has the English model's decoder, joiner and tokens, and an altered encoder.
func testModel(t testing.TB) string {
	testenv.Engines(t, name)
	return testenv.Data(t, "data/other-models/sherpa-kws")
}

func recording(t *testing.T, file string) []int16 {
	d, err := audio.Open(testenv.Data(t, "data/keywords/alexa/"+file))
	must.OK(t, err)
	defer d.Close()
	samples, err := audio.Append(nil, d, int(audio.Samples(time.Minute)))
	must.OK(t, err)
	return samples
}

func TestConformance(t *testing.T) {
	enginetest.Conform(t, "sherpa:model="+testModel(t), "alexa", recording(t, "0.flac"))
}

// decodingStep is how often the spotter can fire, with a little for rounding.
const decodingStep = 0.321

// The reference is from sherpa-onnx's Python package, with a second of silence on each side of a clip.
// ONNX Runtime's 8-bit arithmetic differs between processors, which moves a firing of that package by a step too.
func TestFiresWhenUpstreamDoes(t *testing.T) {
	rows := strings.Split(strings.TrimRight(string(must.Read(t, "testdata/sherpa-alexa.tsv")), "\n"), "\n")[1:]
	second := make([]int16, audio.SampleRate)
	near := func(got float64, cell string) bool {
		want, err := strconv.ParseFloat(cell, 64)
		must.OK(t, err)
		return math.Abs(got-want) < decodingStep
	}
	var differences []string
	for column, options := range []string{"setting=0.25", "setting=0.05,boost=3"} {
		// Loading takes most of the time, so the second column gets a few clips.
		for _, row := range rows[:[]int{40, 6}[column]] {
			cells := strings.Split(row, "\t")
			got := enginetest.Firings(t, "sherpa:model="+testModel(t)+","+options, "alexa", slices.Concat(second, recording(t, cells[0]), second))
			if want := strings.Fields(cells[1+column]); !slices.EqualFunc(got, want, near) {
				differences = append(differences, fmt.Sprintf("%s with %s: fired at %v, and upstream at %v", cells[0], options, got, want))
			}
		}
	}
	if len(differences) > 1 {
		t.Error(strings.Join(differences, "\n"))
	}
}

func TestSpelling(t *testing.T) {
	model := testModel(t)
	for _, tt := range [][3]string{
		{"", "Alexa", "▁A LE X A"},
		{"", "hello world", "▁HE LL O ▁WORLD"},
		{"", "hey siri", "▁HE Y ▁S I RI"},
		{",phrase=play music", "r2d2", "▁PLAY ▁MU S IC"},
		{",spelling=▁A  LE X", "alexa", "▁A LE X"},
	} {
		if got := testenv.Prepare(t, "sherpa:model="+model+tt[0], tt[1]).Info.Options["spelling"]; got != tt[2] {
			t.Errorf("%q: got %q", tt, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	model := "sherpa:model=" + testModel(t)
	several := installtest.Folder(t, map[string]string{"encoder-1.onnx": "", "encoder-2.onnx": "", "decoder.onnx": "", "joiner.onnx": "", "list.txt": "a b c"})
	for _, tt := range []struct {
		spec, keyword string
		cause         error
		want          string
	}{
		{model, "hey r2d2", engines.ErrNoModel, `cannot spell "r2d2".*phrase=.*spelling=`},
		{model, "привет", engines.ErrNoModel, `cannot spell "привет"`},
		{model, "a <unk>", engines.ErrNoModel, `cannot spell "<unk>"`},
		{model + ",spelling=▁A LEX :2", "alexa", engines.ErrOption, `"LEX" is not one of the model's tokens`},
		{model + ",spelling=▁A,phrase=a", "alexa", engines.ErrOption, `not both`},
		{model + ",boost=0", "alexa", engines.ErrOption, `boost=0`},
		{model + ",tokens=" + several + "/list.txt", "alexa", engines.ErrOption, `list.txt: line 1 is not a token and its number`},
		{model + "/tokens.txt", "alexa", engines.ErrOption, `takes a folder`},
		{"sherpa:model=" + several, "alexa", engines.ErrOption, `has 2 files named encoder\*.onnx`},
	} {
		_, _, err := worker.PrepareText(t.Context(), tt.spec, tt.keyword)
		if !errors.Is(err, tt.cause) || !regexp.MustCompile(tt.want).MatchString(err.Error()) {
			t.Errorf("%s for %q: got %v, want %s", tt.spec, tt.keyword, err, tt.want)
		}
	}
}

func FuzzSpelling(f *testing.F) {
	f.Add("<blk> 0\n▁A 1\nLE 2\r\nX 3\nA 4\n 5\n", "alexa a")
	f.Fuzz(func(t *testing.T, list, phrase string) {
		v, err := parseTokens(list)
		if err != nil {
			return
		}
		if spelling, err := v.spell(phrase); err == nil {
			if _, err := v.check(spelling); err != nil {
				t.Errorf("the library would exit on %q: %v", spelling, err)
			}
		}
	})
}

func TestInstall(t *testing.T) {
	packed := installtest.Pack(t, libraries["amd64"], libraryFile, runtimeFile, "index.js")
	opts := install.Options{Home: t.TempDir(), Arch: "amd64", From: installtest.Folder(t, map[string]string{libraries["amd64"].File: packed})}
	dir := disk.EngineDirFor(opts.Home, "amd64", name)
	installtest.WantError(t, name, opts, "not its English model: no "+modelArchive)
	if got := installtest.Contents(t, dir); len(got) != 2 || got[libraryFile] == "" {
		t.Errorf("without the model, it installed %v", got)
	}

	// The archive has empty files under the names that the makers' has.
	archive := must.Read(t, "testdata/names.tar.bz2")
	installtest.Pin(t, &englishModel, string(archive))
	must.OK(t, os.WriteFile(filepath.Join(opts.From, modelArchive), archive, 0o644))
	_, err := install.Engine(t.Context(), name, opts)
	must.OK(t, err)
	english := filepath.Join(dir, modelFolder)
	got, err := findModel(engines.Config{Options: map[string]string{"model": english}})
	const stem = "-epoch-12-avg-2-chunk-16-left-64"
	want := modelFiles{english + "/encoder" + stem + ".int8.onnx", english + "/decoder" + stem + ".onnx", english + "/joiner" + stem + ".int8.onnx", english + "/tokens.txt"}
	if err != nil || got != want {
		t.Errorf("got %v, %v", got, err)
	}
}
