// Package enginetest tests engines. [Conform] is the suite that every engine
// passes, [Firings] runs one on audio of your choice, and [Fake] stands in for
// one in tests of whatever runs engines.
//
// Engines run in workers here too, so the test binary must register them from
// init, and call Main of package engines/worker:
//
//	func TestMain(m *testing.M) {
//		worker.Main()
//		m.Run()
//	}
//
//	func TestMine(t *testing.T) {
//		enginetest.Conform(t, "mine:model=alexa.bin", "alexa", recording)
//	}
package enginetest

import (
	"slices"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
)

// Conform checks what benchmarks rely on. spec is as on the command line, with
// at most one setting. positive is a recording of the keyword that the engine
// detects at that setting, or its default, with a second of silence on each side.
func Conform(t *testing.T, spec, keyword string, positive []int16) {
	t.Helper()
	e, setting := prepare(t, spec, keyword)
	second := make([]int16, audio.SampleRate)
	padded := slices.Concat(second, positive, second)
	first := listen(t, e, setting, padded, audio.SampleRate)

	t.Run("describes itself", func(t *testing.T) { checkInfo(t, e) })
	t.Run("fires on the keyword", func(t *testing.T) {
		if len(first) == 0 || first[0].End <= audio.SampleRate {
			t.Errorf("fired at %v, want a firing, and none in the first second", first)
		}
	})
	t.Run("ignores silence", func(t *testing.T) {
		if steps := listen(t, e, setting, make([]int16, audio.Samples(3*time.Second)), audio.SampleRate); len(steps) > 0 {
			t.Errorf("fired at %v", steps)
		}
	})
	t.Run("repeats itself", func(t *testing.T) {
		if again := listen(t, e, setting, padded, audio.SampleRate); !slices.Equal(again, first) {
			t.Errorf("a second fresh engine gave %v, the first %v", again, first)
		}
	})
	t.Run("ignores block sizes", func(t *testing.T) {
		if got := listen(t, e, setting, padded, 1, 7, 4001, e.Info.FrameLength, 159); !slices.Equal(got, first) {
			t.Errorf("uneven blocks gave %v, whole seconds %v", got, first)
		}
	})
	t.Run("runs at both ends of its sweep", func(t *testing.T) {
		listen(t, e, e.Info.Sweep[0], second, audio.SampleRate)
		if len(listen(t, e, e.Info.Sweep[len(e.Info.Sweep)-1], padded, audio.SampleRate)) == 0 {
			t.Error("missed the keyword at the sweep's last setting, which must be its most sensitive")
		}
	})
}

// Firings feeds samples to a fresh engine, and returns the end of each frame on
// which it fires, in seconds. spec is as for [Conform]. A benchmark would count
// firings less than a second apart as one detection. A failure ends the test.
func Firings(t testing.TB, spec, keyword string, samples []int16) (seconds []float64) {
	t.Helper()
	e, setting := prepare(t, spec, keyword)
	for _, step := range listen(t, e, setting, samples, audio.SampleRate) {
		seconds = append(seconds, audio.Seconds(step.End))
	}
	return seconds
}

func prepare(t testing.TB, text, keyword string) (e *worker.Engine, setting float64) {
	t.Helper()
	e, setting, err := worker.PrepareText(t.Context(), text, keyword)
	if err != nil {
		t.Fatal(err)
	}
	return e, setting
}

// checkInfo goes beyond worker.Prepare, which refuses only what cannot run or would give a wrong figure.
func checkInfo(t *testing.T, e *worker.Engine) {
	info := e.Info
	d, err := engines.Lookup(e.Spec.Name)
	if err != nil {
		t.Fatal(err)
	}
	for field, text := range map[string]string{
		"Info.Version": info.Version, "Info.Runtime": info.Runtime, "Definition.Licence": d.Licence, "Definition.Setting.Help": d.Setting.Help,
	} {
		if text == "" {
			t.Errorf("%s is empty, and users are shown it", field)
		}
	}
	reversed := slices.Clone(info.Sweep)
	slices.Reverse(reversed)
	if !slices.IsSorted(reversed) && (info.Scores || !slices.IsSorted(info.Sweep)) {
		t.Errorf("the sweep %v does not run from least to most sensitive", info.Sweep)
	}
}

// listen feeds samples to a fresh engine in blocks of the given sizes, in turn.
func listen(t testing.TB, e *worker.Engine, setting float64, samples []int16, sizes ...int) []worker.Step {
	t.Helper()
	session, err := e.Start(t.Context(), setting)
	if err != nil {
		t.Fatalf("opening at %g: %v", setting, err)
	}
	defer session.Close()
	var steps []worker.Step
	for i := 0; len(samples) > 0; i++ {
		n := min(sizes[i%len(sizes)], len(samples))
		out, err := session.Feed(samples[:n])
		if err != nil {
			t.Fatalf("listening at %g: %v", setting, err)
		}
		steps, samples = append(steps, out.Steps...), samples[n:]
	}
	out, err := session.Finish()
	if err != nil {
		t.Fatalf("finishing at %g: %v", setting, err)
	}
	return append(steps, out.Steps...)
}
