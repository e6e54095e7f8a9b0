package all_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/all"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestMain(m *testing.M) {
	child.Main()
	os.Exit(m.Run())
}

// alexa is a synthetic utterance that an engine detects at its default setting.
func alexa(t *testing.T, engine string) []int16 {
	t.Helper()
	clip := dataset.Clip{Path: "slt-slow.flac"}
	if engine == "template" {
		clip.Path = "awb-slow.flac"
	}
	set := dataset.Dataset{FS: sample.Folder("positives")}
	samples, err := set.Load(clip, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

// hear runs a spec at its one setting on alexa.
func hear(t *testing.T, text, keyword string) (engines.Info, []worker.Step, error) {
	t.Helper()
	spec, err := engines.ParseSpec(text)
	if err != nil {
		t.Fatal(err)
	}
	testenv.Engines(t, spec.Name)
	e, err := worker.Prepare(t.Context(), spec, keyword, worker.Options{})
	if err != nil {
		return engines.Info{}, nil, err
	}
	setting, err := e.Setting()
	if err != nil {
		t.Fatal(err)
	}
	out, err := e.Run(t.Context(), setting, audio.Concat(audio.Silence(time.Second), audio.FromSamples(alexa(t, spec.Name)), audio.Silence(time.Second)))
	return e.Info, out.Steps, err
}

func TestConformance(t *testing.T) {
	// The packages of exec and wyoming run the suite, with a plug-in and a service, and that of sherpa with its test model.
	for _, spec := range append(engines.Names(), "openwakeword:runtime=onnx") {
		if spec == "exec" || spec == "wyoming" || spec == "sherpa" {
			continue
		}
		t.Run(spec, func(t *testing.T) {
			name, _, peer := strings.Cut(spec, ":")
			if _, err := os.Stat(disk.EngineDir(disk.Home(), "onnxruntime")); peer && err != nil {
				testenv.Missing(t, "needs onnxruntime, which \"make test\" installs")
			}
			testenv.Engines(t, name)
			enginetest.Conform(t, spec, sample.Keyword, alexa(t, name))
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, tt := range []struct {
		spec, keyword string
		cause         error
		want          string
	}{
		{"pocketsphinx", "hey snowboy", engines.ErrNoModel, `no pronunciation for "snowboy".*phrase=.*phones=`},
		{"pocketsphinx:phones=AH QQ", "alexa", engines.ErrOption, `"QQ" is not a phone`},
		{"pocketsphinx:phones=AH/", "alexa", engines.ErrOption, `empty pronunciation`},
		{"pocketsphinx:phones=AH,phrase=a", "alexa", engines.ErrOption, `not both`},
		{"pocketsphinx:dict=testdata/foreign.dict", "alexa", engines.ErrOption, `lacks one of the phones`},
		{"pocketsphinx:model=nowhere", "alexa", engines.ErrOption, `nowhere`},
		{"snowboy", "hey you", engines.ErrNoModel, `comes with alexa, smart mirror, snowboy`},
		{"snowboy:gain=NaN", "alexa", engines.ErrOption, `gain=NaN`},
		{"snowboy:model=nowhere.pmdl", "alexa", engines.ErrOption, `nowhere.pmdl`},
		{"snowboy:blas=nowhere.so", "alexa", engines.ErrOption, `nowhere.so`},
		{"snowboy", "jarvis", engines.ErrNoModel, `has expired; give your own`},
		{"snowboy:model=testdata/foreign.dict", "alexa", nil, `^it crashed \(SIGABRT\): [^;\n]*ERROR[^;\n]*$`},
		{"porcupine", "hey you", engines.ErrNoModel, `comes with alexa, .*hey google`},
		{"porcupine", "siri", engines.ErrNoModel, `try that of "hey siri" with 'porcupine:model=.*/hey siri.ppn'$`},
		{"porcupine:model=testdata/foreign.dict", "alexa", nil, `could not start with .*foreign.dict: .*\[ERROR\]`},
		{"openwakeword", "jarvis", engines.ErrNoModel, `comes with alexa, .* try that of "hey jarvis" with openwakeword:model=.*hey_jarvis_v0.1.onnx`},
		{"template", "hey you", engines.ErrNoModel, `enroll=DIR`},
		{"template:enroll=testdata", "hey you", engines.ErrOption, `has 0 recordings`},
		{"template:enroll=testdata/foreign.dict", "hey you", engines.ErrOption, `foreign.dict`},
	} {
		t.Run(tt.spec+" "+tt.keyword, func(t *testing.T) {
			_, _, err := hear(t, tt.spec, tt.keyword)
			if err == nil || tt.cause != nil && !errors.Is(err, tt.cause) || !regexp.MustCompile(tt.want).MatchString(err.Error()) {
				t.Errorf("got %v\nwant %s, caused by %v", err, tt.want, tt.cause)
			}
		})
	}
}

func TestNotInstalled(t *testing.T) {
	for _, name := range []string{"microwakeword", "openwakeword", "porcupine", "sherpa", "snowboy"} {
		_, err := worker.Prepare(t.Context(), engines.Spec{Name: name}, "alexa", worker.Options{Home: t.TempDir()})
		if !errors.Is(err, engines.ErrNotInstalled) || !strings.Contains(err.Error(), "engines install "+name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestPathsInsideOptionsFollowTheirFile(t *testing.T) {
	for text, want := range map[string]string{
		"exec:command=./mine.py":       "exec:command=./mine.py,dir=/etc/piwwbench",
		"wyoming:uri=unix://wake.sock": "wyoming:uri=unix:///etc/piwwbench/wake.sock",
	} {
		if spec, err := engines.ParseSpec(text); err != nil || spec.RelativeTo("/etc/piwwbench").String() != want {
			t.Errorf("got %v, %v; want %s", spec.RelativeTo("/etc/piwwbench"), err, want)
		}
	}
}

func TestPocketSphinxSpellings(t *testing.T) {
	_, want, err := hear(t, "pocketsphinx", "alexa")
	if err != nil || len(want) == 0 {
		t.Fatalf("got %v, %v", want, err)
	}
	for _, option := range []string{"phrase=Alexa", "phones=ah0 l eh1 k s ah0", "phones=B OY B OY/AH L EH K S AH", "phones=AH L EH K S AH/B OY B OY", "dictionary=full,phrase=alexa"} {
		if _, got, err := hear(t, "pocketsphinx:"+option, "zzyzzx"); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", option, got, err, want)
		}
	}
	info, got, err := hear(t, "pocketsphinx:phrase=snow boy", "snowboy")
	if err != nil || len(got) > 0 || info.Options["pronunciations"] != "boy B OY; snow S N OW" {
		t.Errorf("another phrase: got %v, %v with %v", got, err, info.Options)
	}
}

func TestSnowboyRecordsItsFrontend(t *testing.T) {
	testenv.Engines(t, "snowboy")
	personal := filepath.Join(t.TempDir(), "mine.pmdl")
	if err := os.WriteFile(personal, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for _, tt := range [][3]string{
		{"snowboy", "Alexa", "true"},
		{"snowboy:frontend=0", "alexa", "false"},
		{"snowboy", "smart_mirror", "false"},
		{"snowboy:frontend=true", "smart mirror", "true"},
		{"snowboy:model=" + personal, "alexa", "false"},
	} {
		if info := testenv.Prepare(t, tt[0], tt[1]).Info; info.Options["frontend"] != tt[2] || info.Options["blas"] == "" {
			t.Errorf("%q: got %v", tt, info.Options)
		}
	}
}

func TestSnowboyModelWithACommaInItsName(t *testing.T) {
	wantInfo, want, err := hear(t, "snowboy", "alexa")
	dir := t.TempDir()
	if err := errors.Join(err, os.Symlink(filepath.Join(disk.EngineDir(disk.Home(), "snowboy"), "alexa.umdl"), filepath.Join(dir, "a,b.umdl"))); err != nil {
		t.Fatal(err)
	}
	info, got, err := hear(t, "snowboy:model="+dir+`/a\,b.umdl`, "alexa")
	if err != nil || !slices.Equal(got, want) || !cmp.Equal(info, wantInfo) {
		t.Errorf("got %v, %v, %v; want %v, %v", info, got, err, wantInfo, want)
	}
}
