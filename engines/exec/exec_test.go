package exec

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/profile"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/proc"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestMain(m *testing.M) {
	child.Main()
	os.Exit(m.Run())
}

var loud = slices.Repeat([]int16{20000}, 800)

// python passes over a version manager's wrapper, which takes longer to start than Python does.
func python(t *testing.T) string {
	t.Helper()
	path, err := exec.Command(testenv.Program(t, "python3"), "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		t.Fatal(err)
	}
	return "'" + strings.TrimSpace(string(path)) + "' -B "
}

func spec(command string) engines.Spec {
	return engines.Spec{Name: "exec", Options: map[string]string{"command": command}}
}

func TestExample(t *testing.T) {
	t.Parallel()
	text := "exec:dir=plugins,command=" + python(t) + "example.py"
	enginetest.Conform(t, text, "alexa", loud)
	if info := testenv.Prepare(t, text, "alexa").Info; !info.Scores || len(info.Sweep) < 50 || info.Files["argument example.py"] == "" {
		t.Errorf("%+v", info)
	}
}

func TestOpenVoiceOS(t *testing.T) {
	t.Parallel()
	adapter := "env PYTHONPATH=testdata/site " + python(t) + "plugins/ovos.py "
	enginetest.Conform(t, "exec:command="+adapter+"new --knob sensitivity", "alexa", loud)
	for _, c := range []struct {
		arguments string
		setting   float64
		want      int
	}{{"old", 0, 1}, {"old sensitivity=0.1", 0, 0}, {"new --knob sensitivity", 0.1, 0}, {"new --knob sensitivity", 0.9, 1}} {
		e := testenv.Prepare(t, "exec:command="+adapter+c.arguments, "alexa")
		out, err := e.Run(t.Context(), c.setting, audio.Concat(audio.FromSamples(loud), audio.Silence(time.Second)))
		if err != nil || len(out.Steps) != c.want || e.Info.Version != "1.2" || e.Info.Files["file stand_in"] == "" {
			t.Errorf("%s at %g: %v, %v, %+v", c.arguments, c.setting, out.Steps, err, e.Info)
		}
	}
	if _, err := worker.Prepare(t.Context(), spec(adapter+"other"), "alexa", worker.Options{}); err == nil || !strings.Contains(err.Error(), "it has new, old") {
		t.Errorf("an unknown plugin: %v", err)
	}
}

func TestCostIsThatOfThePluginsDescendants(t *testing.T) {
	t.Parallel()
	p, err := profile.Run(t.Context(), profile.Options{
		// A virtual machine's stall can count as CPU time, which the median of three leaves out.
		Keyword: "alexa", Runs: 3, Audio: profile.Audio{Samples: make([]int16, 2*audio.SampleRate)},
		Engines: []engines.Spec{spec(python(t) + "testdata/hungry.py")},
	})
	if err != nil || len(p.Engines) != 1 {
		t.Fatalf("%+v, %v", p, err)
	}
	if c := p.Engines[0]; c.RealTimeFactor < 0.045 || c.RealTimeFactor > 0.08 || c.EngineMemoryBytes < 40e6 || c.PeakRSSBytes <= c.EngineMemoryBytes {
		t.Errorf("want a factor of 0.05 and over 40 MB: %+v", c)
	}
}

func TestFailuresLeaveNoProcess(t *testing.T) {
	t.Parallel()
	const good = `{"protocol": 1, "frame_length": 160}`
	for _, c := range []struct{ hello, command, want string }{
		{good, "sleep 60", "it hung"},
		{good, "echo no memory >&2; exit 3", "ended (exit status 3): no memory"},
		{good, "echo maybe", `"maybe", which is no number`},
		{good, "echo 0.5", `without "scores": true`},
		{good, `printf "0\n0\n"`, "more than one line"},
		{good, "head -c 70000 /dev/zero", "a line of over"},
		{`{"protocol": 1, "frame_length": 160, "scores": true}`, "echo nan", "NaN"},
		{"Loading model", "", "is no hello"},
		{`{"protocol": 1, "frame_length": 160, "score": true}`, "", `unknown field "score"`},
		{`{"protocol": 2, "frame_length": 160}`, "", "protocol 2"},
		{`{"protocol": 1}`, "", "frame_length of 0"},
		{`{"protocol": 1, "frame_length": 160, "files": {"model": "gone.onnx"}}`, "", "gone.onnx"},
		{`{"error": "no model for alexa"}`, "", "refused: no model for alexa"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			var opts worker.Options
			if c.want == "it hung" {
				opts.Timeout = 2 * time.Second
			}
			pidfile := filepath.Join(t.TempDir(), "pids")
			e, err := worker.Prepare(t.Context(), spec("sh testdata/faulty.sh '"+pidfile+"' '"+c.hello+"' '"+c.command+"'"), "alexa", opts)
			if err == nil {
				_, err = e.Run(t.Context(), 0.5, audio.Silence(time.Second))
			}
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
			pids, err := os.ReadFile(pidfile)
			if err != nil {
				t.Fatal(err)
			}
			for text := range strings.FieldsSeq(string(pids)) {
				pid, _ := strconv.Atoi(text)
				for deadline := time.Now().Add(10 * time.Second); proc.Of(pid).Usage().Processes > 0; time.Sleep(10 * time.Millisecond) {
					if time.Now().After(deadline) {
						t.Fatalf("process %d lives on", pid)
					}
				}
			}
		})
	}
}

func TestOptions(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var seen []map[string]string
	const script = `read -r _; echo '{"protocol": 1, "frame_length": 160, "files": {"model": "model"}}'`
	for _, file := range []string{"model", "run.sh", "model", "run.sh"} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(script+strings.Repeat("\n", 1+len(seen))), 0o600); err != nil {
			t.Fatal(err)
		}
		if e, err := worker.Prepare(t.Context(), engines.Spec{Name: "exec", Options: map[string]string{"command": "sh run.sh", "dir": dir}}, "alexa", worker.Options{}); err == nil {
			seen = append(seen, e.Info.Files)
		}
	}
	if len(seen) != 3 || maps.Equal(seen[0], seen[1]) || maps.Equal(seen[1], seen[2]) {
		t.Errorf("a changed model or script must change the hashes: %v", seen)
	}
	withSetting := engines.Spec{Name: "exec", Settings: []float64{0.5}, Options: map[string]string{"command": "sh run.sh", "dir": dir}}
	for _, c := range []struct {
		spec engines.Spec
		want error
	}{{spec(""), engines.ErrNoModel}, {spec("a 'b"), engines.ErrOption}, {withSetting, engines.ErrOption}} {
		if _, err := worker.Prepare(t.Context(), c.spec, "alexa", worker.Options{}); !errors.Is(err, c.want) {
			t.Errorf("%v: got %v, want %v", c.spec, err, c.want)
		}
	}
}

func TestWords(t *testing.T) {
	got, err := words(` a  "b c"'d "e' f\ g "" "\"\n" $HOME *`)
	if want := []string{"a", `b cd "e`, "f g", "", `"\n`, "$HOME", "*"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzParsers(f *testing.F) {
	f.Add(`{"protocol": 1, "frame_length": 160, "sweep": [1]}`)
	f.Add(`a "b\"" 'c'\ `)
	f.Fuzz(func(t *testing.T, text string) {
		if h, err := parseHello([]byte(text)); err == nil && (h.FrameLength < 1 || h.FrameLength > audio.SampleRate) {
			t.Errorf("accepted %+v", h)
		}
		list, err := words(text)
		if err != nil {
			return
		}
		var quoted string
		for _, word := range list {
			quoted += ` '` + strings.ReplaceAll(word, `'`, `'\''`) + `'`
		}
		if again, err := words(quoted); err != nil || !slices.Equal(again, list) {
			t.Errorf("%q became %q, %v", list, again, err)
		}
	})
}
