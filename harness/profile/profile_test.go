package profile

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/all"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/profile/internal/ballast"
	"github.com/piwwbench/piwwbench/internal/board/boardtest"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestMain(m *testing.M) {
	engines.Register(ballast.Definition)
	engines.Register(enginetest.Fake("fake"))
	worker.Main()
	m.Run()
}

// options are for one run over a second of silence.
func options(t *testing.T, specs ...string) Options {
	opts := Options{Keyword: "alexa", Runs: 1, Audio: Audio{"silence", make([]int16, audio.SampleRate)}}
	for _, text := range specs {
		spec, err := engines.ParseSpec(text)
		must.OK(t, err)
		opts.Engines = append(opts.Engines, spec)
	}
	return opts
}

func cost(t *testing.T, opts Options) metrics.Cost {
	t.Helper()
	p, err := Run(t.Context(), opts)
	must.OK(t, err)
	must.OK(t, p.Failure())
	return p.Engines[0]
}

func near[N int64 | float64](t *testing.T, what string, got N, want, slack float64) {
	t.Helper()
	t.Logf("%s is %v", what, got)
	if math.Abs(float64(got)-want) > slack {
		t.Errorf("%s is not within %g of %g", what, slack, want)
	}
}

// The engine burns by its threads' CPU clocks, so load on the machine does not change the answer.
func TestKnownCPU(t *testing.T) {
	for spec, want := range map[string]float64{"ballast:burn=10ms": 0.1, "ballast:burn=10ms,threads=2": 0.2} {
		t.Run(spec, func(t *testing.T) {
			opts := options(t, spec)
			opts.Runs, opts.Audio.Samples = 2, make([]int16, audio.SampleRate+1500) // ends in most of a frame
			c := cost(t, opts)
			near(t, "the real-time factor", c.RealTimeFactor, want, 0.07*want)
			near(t, "the CPU percentage", c.CPUPercent, 100*want, 7*want)
			if c.RealTimeFactorLow > c.RealTimeFactor || c.RealTimeFactor > c.RealTimeFactorHigh {
				t.Errorf("the factor is outside its range: %+v", c)
			}
			if f := c.Frames; f.Count != 20 || f.MedianSeconds < 0.009 || f.DeadlineSeconds != ballast.Frame.Seconds() {
				t.Errorf("want 20 frames of at least 10 ms, none from the warm-up: %+v", f)
			}
		})
	}
}

func TestSleepIsFrameTimeButNotCPU(t *testing.T) {
	opts := options(t, "ballast:sleep=120ms")
	opts.Audio.Samples[0], opts.Audio.Samples[audio.SampleRate/2] = 1, 1
	c := cost(t, opts)
	near(t, "the real-time factor, where sleep would add 0.24,", c.RealTimeFactor, 0, 0.03)
	if f := c.Frames; f.Late < 2 || f.Late == f.Count || f.P99Seconds < 0.12 || f.WorstSeconds < f.P99Seconds || f.MedianSeconds >= f.WorstSeconds {
		t.Errorf("want two of ten frames late: %+v", f)
	}
}

func TestPaced(t *testing.T) {
	opts := options(t, "ballast:burn=10ms")
	opts.Paced = true
	started := time.Now()
	c := cost(t, opts)
	if took := time.Since(started); took < 2*time.Second {
		t.Errorf("a second of warm-up and one of audio came in %v", took)
	}
	near(t, "the real-time factor", c.RealTimeFactor, 0.1, 0.01)
}

func TestKnownMemory(t *testing.T) {
	model := filepath.Join(t.TempDir(), "a model")
	must.OK(t, os.WriteFile(model, make([]byte, 2<<20), 0o600))
	for spec, want := range map[string]struct{ c, golang, mapped float64 }{
		"ballast": {},
		"ballast:c=8000000,go=5000000,map=" + model: {8e6, 5e6, 2 << 20},
	} {
		c := cost(t, options(t, spec))
		near(t, "the C heap", c.CHeapBytes, want.c, 50e3)
		near(t, "the Go heap", c.GoHeapBytes, want.golang, 35e3)
		near(t, "the mapped memory", c.MappedBytes, want.mapped, 0)
		near(t, "the engine's memory", c.EngineMemoryBytes, want.c+want.golang+want.mapped, 55e3)
		if float64(c.PeakRSSBytes) < want.c+1e6 {
			t.Errorf("a peak RSS of %d cannot hold the worker and its C heap", c.PeakRSSBytes)
		}
	}
}

func speech(t *testing.T, length time.Duration) Audio {
	set, err := dataset.FromFS("speech", sample.Folder("background"))
	must.OK(t, err)
	sound, _, err := Load([]*dataset.Dataset{set}, length)
	must.OK(t, err)
	return sound
}

// The references are the peak heaps that valgrind's massif found in C programs. It cannot see mapped files.
func TestRealEnginesAgreeWithMassif(t *testing.T) {
	testenv.Engines(t, "pocketsphinx", "snowboy", "porcupine")
	sound := speech(t, 5*time.Second)
	for spec, massif := range map[string]float64{"snowboy": 2.81e6, "porcupine": 1.02e6, "pocketsphinx": 3.6e6} {
		t.Run(spec, func(t *testing.T) {
			opts := options(t, spec)
			opts.Audio = sound
			c := cost(t, opts)
			if !strings.HasPrefix(spec, "pocketsphinx") {
				near(t, "the engine's memory", c.EngineMemoryBytes, massif, 0.2*massif)
				return
			}
			near(t, "the C heap", c.CHeapBytes, massif, 0.2*massif)
			var pages int64
			page := int64(os.Getpagesize())
			for _, name := range []string{"mdef", "sendump"} {
				info, err := os.Stat("/usr/share/pocketsphinx/model/en-us/en-us/" + name)
				must.OK(t, err)
				pages += (info.Size() + page - 1) / page
			}
			near(t, "the mapped memory", c.MappedBytes, float64(pages*page), 0)
		})
	}
}

func TestBoardIsRecorded(t *testing.T) {
	opts := options(t, "fake")
	opts.board = boardtest.New(t, map[string]string{
		"sys/firmware/devicetree/base/model":                   "Raspberry Pi 3 Model B",
		"sys/class/thermal/thermal_zone0/temp":                 "81500",
		"sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "600000",
		"sys/devices/system/cpu/cpu0/cpufreq/scaling_governor": "ondemand",
		boardtest.ThrottleFile:                                 "50005",
	})
	c := cost(t, opts)
	want := metrics.Environment{Governor: "ondemand", ClockLowHz: 6e8, ClockHighHz: 6e8, PeakCelsius: new(81.5), Throttled: []string{"under voltage", "throttled"}}
	if diff := cmp.Diff(want, c.Environment, cmpopts.IgnoreFields(want, "OtherCores")); diff != "" {
		t.Error(diff)
	}
	if got := strings.Join(c.Warnings, "\n"); !strings.Contains(got, "emulation") || !strings.Contains(got, "throttled (under voltage, throttled)") {
		t.Errorf("warnings: %s", got)
	}
}

func TestThrottlingWhileAnEngineIsBusy(t *testing.T) {
	for name, test := range map[string]struct {
		before, words string
		want          []string
	}{
		"none":                         {"0", "0", []string{}},
		"a dip of two seconds":         {"0", "0 10000 0", []string{"under voltage"}},
		"a second dip":                 {"10000", "0 10000 0", []string{"under voltage"}},
		"only what is remembered anew": {"10000", "90000", []string{"soft temperature limit"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := boardtest.New(t, map[string]string{boardtest.ThrottleFile: test.before})
			o := observe(t.Context(), b)
			boardtest.Show(t, b, strings.Fields(test.words)...)
			if diff := cmp.Diff(test.want, o.finish().Throttled); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		})
	}
}

func TestWarnings(t *testing.T) {
	for want, c := range map[string]metrics.Cost{
		"":                       {RealTimeFactor: 1, RealTimeFactorLow: 0.9, RealTimeFactorHigh: 1.1, Environment: metrics.Environment{OtherCores: 0.1}},
		"its runs differ by 50%": {RealTimeFactor: 1, RealTimeFactorLow: 0.9, RealTimeFactorHigh: 1.4},
		"other work kept 1.0 cores busy, which slows an engine": {Environment: metrics.Environment{OtherCores: 1}},
	} {
		if got := strings.Join(warnings(c, metrics.Board{}), ";"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFailedEngineIsAResult(t *testing.T) {
	p, err := Run(t.Context(), options(t, "fake:label=bad,fault=abort,at=1.5", "ballast:burn=2ms", "fake"))
	must.OK(t, err)
	if len(p.Failed) != 1 || p.Failed[0].Engine != "bad" || p.CostOf("bad") != nil || len(p.Engines) != 2 || p.Engines[0].Engine.Engine != "fake" {
		t.Errorf("want bad to fail, and the others cheapest first: %+v", p)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"101 runs":          func(o *Options) { o.Runs = 101 },
		"at least a second": func(o *Options) { o.Audio.Samples = o.Audio.Samples[1:] },
		"takes one setting": func(o *Options) { o.Engines[0].Settings = []float64{0.1, 0.2} },
	} {
		opts := options(t, "fake")
		change(&opts)
		if _, err := Run(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts := options(t, "fake")
	opts.Progress = func(float64) { cancel() }
	if _, err := Run(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted profile gave %v", err)
	}
}

func TestLoadPassesOverDamage(t *testing.T) {
	dir := t.TempDir()
	must.OK(t, os.CopyFS(dir, sample.Folder("background")))
	must.OK(t, os.WriteFile(filepath.Join(dir, "0.wav"), []byte("no audio"), 0o600))
	set, err := dataset.Open(dir)
	must.OK(t, err)
	got, skipped, err := Load([]*dataset.Dataset{set}, 2*time.Second)
	must.OK(t, err)
	if len(skipped) != 1 || len(got.Samples) != 2*audio.SampleRate || !slices.Equal(got.Samples, speech(t, 2*time.Second).Samples) {
		t.Errorf("got %d samples, and skipped %v", len(got.Samples), skipped)
	}
}
