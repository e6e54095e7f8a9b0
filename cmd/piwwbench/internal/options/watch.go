package options

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/watch"
)

// Device chooses a microphone or a speaker. It converts to mic.Options.
type Device struct {
	Device  string `yaml:"device"`
	Backend string `yaml:"backend"`
	Channel int    `yaml:"channel"`
	Rate    int    `yaml:"rate"`
}

// Recordings lists every audio file in folders, whatever their layout, and the clips of tables and label files.
func Recordings(paths []string) ([]*dataset.Dataset, error) { return list(paths, dataset.List) }

// Sample stands for the embedded sample in a list of things to replay.
const Sample = "@sample"

// Watch is live listening: to the replay if there is one, and otherwise to the microphone.
type Watch struct {
	Keyword       string        `yaml:"keyword"`
	Engines       []string      `yaml:"engines"`
	Microphone    Device        `yaml:"microphone"`
	Replay        []string      `yaml:"replay"`
	FileChannel   int           `yaml:"file_channel"`
	Unpaced       bool          `yaml:"unpaced"`
	EngineTimeout time.Duration `yaml:"engine_timeout"`
}

// Options prepares the engines and lists the replay. The choice holds those that cannot run.
func (w Watch) Options(ctx context.Context, loop bool, log *slog.Logger) (watch.Options, worker.Choice, error) {
	opts := watch.Options{Log: log, Lossless: w.Unpaced}
	var choice worker.Choice
	specs, err := Specs(w.Engines)
	if err != nil {
		return opts, choice, err
	}
	if opts.Input, err = w.Input(loop, log); err != nil {
		return opts, choice, err
	}
	keyword, _ := bench.Sample()
	choice, err = worker.Choose(ctx, specs, cmp.Or(w.Keyword, keyword), worker.Options{Timeout: w.EngineTimeout})
	opts.Engines = choice.Ready
	return opts, choice, err
}

// Input lists the replay, or checks the microphone's options.
func (w Watch) Input(loop bool, log *slog.Logger) (watch.Input, error) {
	if len(w.Replay) == 0 {
		if w.Unpaced {
			return nil, errors.New("only a replay can be unpaced")
		}
		if w.FileChannel != 0 {
			return nil, errors.New("a file channel is for a replay: choose the microphone's with --channel, or channel under microphone")
		}
		return &watch.Microphone{Options: mic.Options(w.Microphone)}, mic.Options(w.Microphone).Check()
	}
	if w.Microphone != (Device{}) {
		return nil, errors.New("choose a microphone or a replay, not both")
	}
	replay := watch.Replay{Loop: loop, Unpaced: w.Unpaced, Log: log}
	for _, path := range w.Replay {
		_, sample := bench.Sample()
		sets := slices.Concat(sample.Positives, sample.Background)
		if path != Sample {
			var err error
			if sets, err = Recordings([]string{path}); err != nil {
				return nil, err
			}
		}
		replay.Sets = append(replay.Sets, sets...)
	}
	UseChannel(replay.Sets, w.FileChannel)
	if !slices.ContainsFunc(replay.Sets, func(d *dataset.Dataset) bool { return len(d.Clips) > 0 }) {
		return nil, errors.New("found no audio files to replay in " + replay.Sets[0].Name)
	}
	return replay, nil
}
