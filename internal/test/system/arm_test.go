//go:build system

package system

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestARMDetectsTheSame(t *testing.T) {
	var clips []string
	// Emulation is slow, so these are short. Every engine hears the first, and only some the second.
	for _, name := range []string{"2", "32"} {
		clips = append(clips, testenv.Data(t, "data/keywords/alexa/"+name+".flac"))
	}
	for _, engine := range []string{"pocketsphinx", "snowboy", "porcupine", "template:setting=0.6", "openwakeword", "microwakeword"} {
		args := append([]string{"detect", "--json", "--pad", "1s", "--keyword", "alexa", "--engine", engine, "--engine-timeout", "5m"}, clips...)
		want := decode[detect.Result](t, native(t).run(t, args...))
		if !slices.ContainsFunc(want, func(r detect.Result) bool { return len(r.Detections) > 0 }) {
			t.Fatalf("%s detects nothing, so there is nothing to compare", engine)
		}
		for _, arch := range armArchs {
			// That library comes from its makers' repository, which CI cannot reach. It is tested when installed.
			if _, err := os.Stat(disk.EngineDirFor(disk.Home(), arch, engine)); err != nil && engine == "porcupine" && arch == "arm64" {
				continue
			}
			t.Run(arch+"/"+engine, func(t *testing.T) {
				// The vector kernels round differently.
				var options []cmp.Option
				if engine == "openwakeword" {
					options = append(options, cmpopts.EquateApprox(0, 1e-4))
				}
				if diff := cmp.Diff(want, decode[detect.Result](t, emulated(t, arch).run(t, args...)), options...); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestARMSherpaDetectsTheSame(t *testing.T) {
	args := []string{"detect", "--json", "--pad", "1s", "--keyword", "alexa", "--engine-timeout", "5m",
		"--engine", "sherpa:model=" + testenv.Data(t, "data/other-models/sherpa-kws")}
	for _, name := range []string{"0", "1", "2"} {
		args = append(args, testenv.Data(t, "data/keywords/alexa/"+name+".flac"))
	}
	want := decode[detect.Result](t, native(t).run(t, args...))
	if len(want[0].Detections) == 0 {
		t.Fatal("it detects nothing, so there is nothing to compare")
	}
	for _, arch := range armArchs {
		t.Run(arch, func(t *testing.T) {
			t.Parallel()
			got := decode[detect.Result](t, emulatedWithCPUInfo(t, arch).run(t, args...))
			// ONNX Runtime's 8-bit arithmetic differs between processors, which can move a detection by one decoding step.
			if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 0.321)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// These packages have vector code or decoders of which each architecture builds its own.
func TestARMArithmetic(t *testing.T) {
	for pkg, test := range map[string]string{
		"engines/openwakeword/internal/kernel":   "TestVectorMatchesPlain",
		"engines/microwakeword/internal/network": "TestVectorKernelsEqualThePlainOnes",
		"engines/microwakeword":                  "TestClipMatchesStepByStep",
		"audio/decode":                           "TestSamplesAreTheSameEverywhere",
		"audio/room":                             "TestSameBitsEverywhere",
		"audio/corpus":                           "TestConditionsKeepTheClipsWhereTheyAre",
	} {
		for _, arch := range armArchs {
			cmd := emulator(t, arch).command(t, crossTests(t, arch, "./"+pkg), "-test.v", "-test.run", test)
			cmd.Dir = filepath.Join(testenv.Root(), pkg)
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+test) {
				t.Errorf("%s on %s: %v: %s", pkg, arch, err, out)
			}
		}
	}
}

func TestARMHearsTheSameCorpus(t *testing.T) {
	// One clip at another rate brings the resampler into the comparison.
	background := t.TempDir()
	sample := filepath.Join(testenv.Root(), "internal/sample/data")
	binary{testenv.Program(t, "sox")}.run(t, sample+"/background/00.flac", "-r", "44100", "-c", "2", background+"/00.wav")
	bench := func(b binary) metrics.Results {
		return decode[metrics.Results](t, b.run(t, "bench", "--json", "--out", t.TempDir(), "--seed", "7", "--engine", "template",
			"--keyword", "alexa", "--positives", sample+"/positives/slt-slow.flac", "--background", background, "--noise", sample+"/noise"))[0]
	}
	want := bench(native(t))
	for _, arch := range armArchs {
		got := bench(emulated(t, arch))
		if !got.Board.Emulated || got.Board.Arch != arch || want.Board.Emulated {
			t.Errorf("%s: boards %+v and %+v", arch, got.Board, want.Board)
		}
		for i, c := range want.Conditions {
			if got.Corpus.Plan != want.Corpus.Plan || got.Conditions[i].Audio != c.Audio {
				t.Errorf("%s: the %s audio differs", arch, c.Name)
			}
		}
	}
}
