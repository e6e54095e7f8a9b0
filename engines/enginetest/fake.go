package enginetest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
)

// Fake defines an engine to pass to [engines.Register]. For any keyword, it
// fires on each 20 ms frame whose peak, as a share of full scale, reaches its
// setting. Its sweep is 0.8, 0.6, 0.4 and 0.2, and its default 0.5.
//
// Its options make it misbehave, as in "fake:fault=abort,at=2.5,print=oops":
//
//	scores=true  return the peak as a score
//	nested=true  claim Info.Nested, which is true of it
//	fault=KIND   abort, hang, error, nan, uninstalled or nomodel
//	at=WHEN      describe, open (the default), or seconds into the audio
//	print=TEXT   write a line to standard output at that moment
//	version=V    report another version than 1
func Fake(name string) engines.Definition {
	return engines.Definition{
		Name:    name,
		Licence: "Apache-2.0",
		Setting: engines.Setting{Help: "least peak level; smaller is more sensitive", Min: 0, Max: 1},
		Options: []engines.Option{
			{Name: "scores", Help: "true to score and not decide"},
			{Name: "nested", Help: "true to claim that its settings are nested"},
			{Name: "fault", Help: "abort, hang, error, nan, uninstalled or nomodel"},
			{Name: "at", Help: "when to print and fail: describe, open or a number of seconds"},
			{Name: "print", Help: "a line for standard output"},
			{Name: "version", Help: "the version to report"},
		},
		Describe: func(c engines.Config) (engines.Info, error) {
			f, err := newFake(c, "describe")
			return engines.Info{
				Version:        cmp.Or(c.Options["version"], "1"),
				Runtime:        "go",
				FrameLength:    audio.SampleRate / 50,
				Scores:         f.scores,
				Nested:         c.Options["nested"] == "true",
				Sweep:          []float64{0.8, 0.6, 0.4, 0.2},
				DefaultSetting: 0.5,
			}, err
		},
		Open: func(c engines.Config, setting float64) (engines.Engine, error) {
			f, err := newFake(c, "open")
			f.setting = setting
			return f, err
		},
	}
}

type fake struct {
	setting        float64
	scores, broken bool
	fault, line    string
	// heard and due are in seconds. Nothing is due once due is infinite.
	heard, due float64
}

func newFake(c engines.Config, stage string) (*fake, error) {
	f := &fake{line: c.Options["print"], due: math.Inf(1)}
	var err error
	if f.scores, err = c.Bool("scores", false); err != nil {
		return f, err
	}
	if f.fault, err = c.Choice("fault", "none", "abort", "hang", "error", "nan", "uninstalled", "nomodel"); err != nil {
		return f, err
	}
	switch at := cmp.Or(c.Options["at"], "open"); at {
	case stage:
		return f, f.misbehave()
	case "describe", "open":
	default:
		if f.due, err = strconv.ParseFloat(at, 64); err != nil {
			return f, fmt.Errorf("%w: at=%s: use describe, open or a number of seconds", engines.ErrOption, at)
		}
	}
	return f, nil
}

func (f *fake) misbehave() error {
	if f.line != "" {
		fmt.Println(f.line)
	}
	switch f.fault {
	case "abort":
		_ = syscall.Kill(os.Getpid(), syscall.SIGABRT)
		fallthrough
	case "hang":
		time.Sleep(math.MaxInt64)
	case "error":
		return errors.New("the fake failed")
	case "nan":
		f.broken = true
	case "uninstalled":
		return engines.ErrNotInstalled
	case "nomodel":
		return engines.ErrNoModel
	}
	return nil
}

func (f *fake) Process(frame []int16) (float64, error) {
	if f.heard += audio.Seconds(int64(len(frame))); f.heard >= f.due {
		f.due = math.Inf(1)
		if err := f.misbehave(); err != nil {
			return 0, err
		}
	}
	var peak int
	for _, s := range frame {
		peak = max(peak, int(s), -int(s))
	}
	switch level := float64(peak) / 32768; {
	case f.broken:
		return math.NaN(), nil
	case f.scores:
		return level, nil
	case level >= f.setting:
		return 1, nil
	}
	return 0, nil
}

func (f *fake) Close() error { return nil }
