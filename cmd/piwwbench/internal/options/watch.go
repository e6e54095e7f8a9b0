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
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/watch"
	"github.com/piwwbench/piwwbench/internal/sample"
)

// Sample stands for the embedded sample in a list of things to replay.
const Sample = "@sample"

// Watch is live listening: to the replay if there is one, and otherwise to the microphone.
type Watch struct {
	Keyword       string        `yaml:"keyword"`
	Engines       []string      `yaml:"engines"`
	Deploy        string        `yaml:"deploy"`
	MycroftConf   string        `yaml:"mycroft_conf"`
	ESPHomeYAML   string        `yaml:"esphome_yaml"`
	Microphone    mic.Options   `yaml:"microphone"`
	Replay        []string      `yaml:"replay"`
	FileChannel   int           `yaml:"file_channel"`
	Unpaced       bool          `yaml:"unpaced"`
	EngineTimeout time.Duration `yaml:"engine_timeout"`
}

// Declare implements [Section].
func (w *Watch) Declare() []Option {
	return slices.Concat([]Option{
		{Value: &w.Keyword, Flag: "keyword", Help: "the wake `WORD` (default: that of a device's file, or else " + sample.Keyword + ")"},
		engineSpecs(&w.Engines),
		Deploy(&w.Deploy),
		{Value: &w.MycroftConf, Help: "a device's mycroft.conf `FILE`, whose wake word is listened for"},
		ESPHomeYAML(&w.ESPHomeYAML),
	}, Microphone(&w.Microphone), []Option{
		{Value: &w.Replay, Flag: "replay", NotAPath: Sample,
			Help: "play a file or folder `PATH` in place of the microphone (repeatable); " + Sample + " is the embedded sample"},
		FileChannel(&w.FileChannel),
		{Value: &w.Unpaced, Flag: "unpaced", Help: "replay as fast as the slowest engine goes"},
		EngineTimeout(&w.EngineTimeout),
	})
}

// Options prepares the engines and lists the replay. The choice holds those that cannot run.
func (w Watch) Options(ctx context.Context, loop bool, log *slog.Logger) (watch.Options, worker.Choice, error) {
	fillDefaults(w.Declare())
	opts := watch.Options{Log: log, Lossless: w.Unpaced}
	var choice worker.Choice
	specs, err := Specs(w.Engines)
	if err != nil {
		return opts, choice, err
	}
	if opts.Input, err = w.Input(loop, log); err != nil {
		return opts, choice, err
	}
	c, err := w.choose(specs, false, log)
	if err != nil {
		return opts, choice, err
	}
	choice, err = worker.Choose(ctx, c.Specs, c.Keyword, worker.Options{Timeout: w.EngineTimeout, Deploy: c.Target})
	opts.Engines = choice.Ready
	return opts, choice, err
}

// choose takes what the user left open from a device's file, and logs what it does not take.
func (w Watch) choose(specs []engines.Spec, listening bool, log *slog.Logger) (deploy.Choice, error) {
	device, err := deploy.ReadDevice(w.ESPHomeYAML, w.MycroftConf, listening)
	if err != nil {
		return deploy.Choice{}, err
	}
	var spoken string
	if slices.Contains(w.Replay, Sample) {
		spoken = sample.Keyword
	}
	c, err := device.Choose(deploy.Choice{Keyword: w.Keyword, Specs: specs, Target: w.Deploy}, spoken)
	c.Keyword = cmp.Or(c.Keyword, sample.Keyword)
	for _, warning := range c.Warnings {
		log.Warn(warning)
	}
	return c, err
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
		return &watch.Microphone{Options: w.Microphone}, w.Microphone.Check()
	}
	if w.Microphone != (mic.Options{}) {
		return nil, errors.New("choose a microphone or a replay, not both")
	}
	replay := watch.Replay{Loop: loop, Unpaced: w.Unpaced, Log: log}
	for _, path := range w.Replay {
		sets, err := w.recordings(path)
		if err != nil {
			return nil, err
		}
		replay.Sets = append(replay.Sets, sets...)
	}
	if !slices.ContainsFunc(replay.Sets, func(d *dataset.Dataset) bool { return len(d.Clips) > 0 }) {
		return nil, errors.New("found no audio files to replay in " + replay.Sets[0].Name)
	}
	return replay, nil
}

func (w Watch) recordings(path string) ([]*dataset.Dataset, error) {
	if path != Sample {
		return Recordings([]string{path}, w.FileChannel)
	}
	_, embedded := bench.Sample()
	sets := slices.Concat(embedded.Positives, embedded.Background)
	for _, set := range sets {
		set.Channel = w.FileChannel
	}
	return sets, nil
}
