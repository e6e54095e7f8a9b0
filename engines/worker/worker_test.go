package worker_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// flaws spoil the Info of the engine "flawed", which has no model for other keywords.
var flaws = map[string]func(*engines.Info){
	"no frame":          func(i *engines.Info) { i.FrameLength = 0 },
	"no sweep":          func(i *engines.Info) { i.Sweep = nil },
	"repeated setting":  func(i *engines.Info) { i.Sweep = []float64{0.6, 0.4, 0.6} },
	"wild setting":      func(i *engines.Info) { i.Sweep = []float64{math.NaN()} },
	"wild default":      func(i *engines.Info) { i.DefaultSetting = 2 },
	"unknown cost":      func(i *engines.Info) { i.Measured = "plugin" },
	"hides its service": func(*engines.Info) {},
	"hides its scores":  func(i *engines.Info) { i.Scores = false },
}

func init() {
	fake := enginetest.Fake("fake")
	fake.Secrets = func(engines.Config) []string { return []string{"", "hunter2"} }
	engines.Register(fake)

	flawed := enginetest.Fake("flawed")
	flawed.Describe = func(c engines.Config) (engines.Info, error) {
		info, err := fake.Describe(c)
		if flaws[c.Keyword] == nil {
			return info, engines.ErrNoModel
		}
		flaws[c.Keyword](&info)
		return info, err
	}
	flawed.Open = func(c engines.Config, setting float64) (engines.Engine, error) {
		e, err := fake.Open(c, setting)
		if c.Keyword == "hides its service" {
			e = remote{e}
		}
		return e, err
	}
	engines.Register(flawed)

	needy := enginetest.Fake("needy")
	needy.Options = append(needy.Options, engines.Option{Name: "uri", Required: true})
	needy.Describe = func(c engines.Config) (engines.Info, error) {
		if c.Options["uri"] == "" {
			return engines.Info{}, fmt.Errorf("%w: give uri=", engines.ErrNoModel)
		}
		return fake.Describe(c)
	}
	engines.Register(needy)
}

type remote struct{ engines.Engine }

func (remote) Collect(bool) ([]engines.Detection, error) { return nil, nil }
func (remote) PIDs() []int                               { return nil }

func TestMain(m *testing.M) {
	if os.Getenv("FORGET_MAIN") != "" {
		_, err := worker.Prepare(context.Background(), engines.Spec{Name: "fake"}, "beep", worker.Options{})
		fmt.Print(err)
		return
	}
	child.Main()
	os.Exit(m.Run())
}

func parse(t *testing.T, texts ...string) (specs []engines.Spec) {
	t.Helper()
	for _, text := range texts {
		spec, err := engines.ParseSpec(text)
		if err != nil {
			t.Fatal(err)
		}
		specs = append(specs, spec)
	}
	return specs
}

// beeps has 125 whole frames. The 1st is at a quarter of full scale, the 51st
// at three quarters, the 125th at half, and the partial one after it at full.
func beeps() audio.Source {
	samples := make([]int16, 40100)
	samples[0], samples[16000], samples[39999], samples[40000] = 8192, -24576, 16384, 32767
	return audio.FromSamples(samples)
}

func TestRun(t *testing.T) {
	for spec, want := range map[string]worker.Output{
		"fake":                    {Steps: []worker.Step{{16320, 1}, {40000, 1}}, Frames: 125, MaxScore: 1},
		"fake:print=chatter,at=1": {Steps: []worker.Step{{16320, 1}, {40000, 1}}, Frames: 125, MaxScore: 1},
		"fake:scores=true":        {Steps: []worker.Step{{16320, 0.75}, {40000, 0.5}}, Frames: 125, MaxScore: 0.75},
	} {
		got, err := testenv.Prepare(t, spec, "beep").Run(t.Context(), 0.5, beeps())
		want.CPU = got.CPU
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", spec, err, diff)
		}
	}
}

func TestFailuresAreExplained(t *testing.T) {
	for _, tt := range []struct{ spec, keyword, want string }{
		{"fake:fault=abort,at=describe,print=no licence", "", `it crashed \(SIGABRT\): no licence`},
		{"fake:fault=abort,print=no licence", "", `it crashed \(SIGABRT\): no licence`},
		{"fake:fault=abort,at=1.5", "", `it crashed \(SIGABRT\)`},
		{"fake:fault=error", "", `the fake failed`},
		{"fake:fault=error,at=2,print=one\n\ttwo\x1b\none", "", `the fake failed: one; two`},
		{"fake:fault=nan,at=2", "", `it gave a score of NaN`},
		{"fake:fault=error,print=key hunter2 refused", "", `the fake failed: key \[secret\] refused`},
		{"fake:at=hunter2", "", `bad option: at=\[secret\]: .*`},
		// Only the end of what was printed is kept, and the cut falls inside the secret.
		{"fake:fault=error,print=hunter2 " + strings.Repeat("x", 16<<10-7), "", `the fake failed: x+`},
		{"flawed", "no frame", `its frame length of 0 .*`},
		{"flawed", "no sweep", `.* no default sweep .*`},
		{"flawed", "repeated setting", `its sweep has 0.6 twice`},
		{"flawed", "wild setting", `its sweep: .* NaN is outside 0 to 1`},
		{"flawed", "wild default", `its default setting: .* 2 is outside 0 to 1`},
		{"flawed", "unknown cost", `its Info.Measured, "plugin", is none .*`},
		{"flawed", "hides its service", `it is a Remote, .*`},
		{"flawed:scores=true", "hides its scores", `it gave a score of 0.25, .*Info.Scores.*`},
	} {
		e, err := worker.Prepare(t.Context(), parse(t, tt.spec)[0], tt.keyword, worker.Options{})
		if err == nil {
			_, err = e.Run(t.Context(), 0.5, beeps())
		}
		if err == nil || !regexp.MustCompile("^"+tt.want+"$").MatchString(err.Error()) {
			t.Errorf("%.60q %s: got %.200v, want %s", tt.spec, tt.keyword, err, tt.want)
		}
	}
}

func TestHangIsCutShort(t *testing.T) {
	_, err := worker.Prepare(t.Context(), parse(t, "fake:fault=hang,at=describe")[0], "beep", worker.Options{Timeout: 50 * time.Millisecond})
	if err == nil || err.Error() != "it hung: no answer in 50ms" {
		t.Errorf("got %v", err)
	}
}

type sourceFunc func([]int16) (int, error)

func (f sourceFunc) Read(p []int16) (int, error) { return f(p) }

func TestCancellingIsNoFailureOfTheEngine(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := testenv.Prepare(t, "fake:fault=hang,at=0", "beep").Run(ctx, 0.5, sourceFunc(func(p []int16) (int, error) {
		cancel()
		return len(p), nil
	}))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadAudioIsNoFailureOfTheEngine(t *testing.T) {
	bad := errors.New("bad sector")
	_, err := testenv.Prepare(t, "fake", "beep").Run(t.Context(), 0.5,
		audio.Concat(beeps(), sourceFunc(func([]int16) (int, error) { return 0, bad })))
	if _, ok := errors.AsType[worker.SourceError](err); !ok || !errors.Is(err, bad) {
		t.Errorf("got %#v", err)
	}
}

func TestForgottenMain(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), "FORGET_MAIN=1")
	// Starting a copy would run the program's main, and its side effects, again.
	if out, err := cmd.Output(); err != nil || !strings.HasPrefix(string(out), "this program must call worker.Main") {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestChoose(t *testing.T) {
	const twice = "fake is given twice: join its settings with slashes, or tell the two apart with label="
	for _, tt := range []struct{ specs, keyword, want string }{
		{"", "beep", "ready fake; absent flawed"},
		{"", "no frame", "ready fake; failed flawed"},
		{"flawed fake:label=mine", "beep", "ready mine; failed flawed"},
		{"fake:fault=uninstalled,at=describe", "beep", "failed fake"},
		{"fake:scores=maybe", "beep", "fake: bad option: scores=maybe: use true or false"},
		{"needy", "beep", "needy: no model: give uri="},
		{"fake:version=2 needy:uri=here", "beep", "ready fake; ready needy"},
		{"fake fake:version=2,setting=0.5", "beep", "ready fake; ready fake:version=2"},
		{"fake:version=2 fake:label=old", "beep", "ready fake; ready old"},
		{"fake:setting=0.4 fake:setting=0.5", "beep", twice},
		{"fake flawed:label=fake", "beep", twice},
		{"fake", " _ ", "the keyword is empty"},
	} {
		c, err := worker.Choose(t.Context(), parse(t, strings.Fields(tt.specs)...), tt.keyword, worker.Options{})
		var got []string
		for _, e := range c.Ready {
			got = append(got, "ready "+e.Label)
		}
		for _, p := range c.Absent {
			got = append(got, "absent "+p.Label)
		}
		for _, p := range c.Failed {
			got = append(got, "failed "+p.Label)
		}
		if err != nil {
			got = append(got, err.Error())
		}
		if strings.Join(got, "; ") != tt.want {
			t.Errorf("%q for %q: got %q, want %q", tt.specs, tt.keyword, got, tt.want)
		}
	}
}
