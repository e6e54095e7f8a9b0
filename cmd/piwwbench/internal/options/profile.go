package options

import (
	"log/slog"
	"time"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/profile"
	"github.com/piwwbench/piwwbench/internal/sample"
)

// Profile is a measurement of cost. With no audio it runs on the embedded sample's speech.
type Profile struct {
	Keyword       string        `yaml:"keyword"`
	Engines       []string      `yaml:"engines"`
	Audio         []string      `yaml:"audio"`
	FileChannel   int           `yaml:"file_channel"`
	Length        time.Duration `yaml:"length"`
	Runs          int           `yaml:"runs"`
	Paced         bool          `yaml:"paced"`
	EngineTimeout time.Duration `yaml:"engine_timeout"`
}

// Declare implements [Section].
func (p *Profile) Declare() []Option {
	return []Option{
		{Value: &p.Keyword, Flag: "keyword", Default: sample.Keyword, Help: "the wake `WORD` to listen for"},
		engineSpecs(&p.Engines),
		{Value: &p.Audio, Help: "a file or folder `PATH` to time the engines on"},
		FileChannel(&p.FileChannel),
		{Value: &p.Length, Flag: "length", Default: profile.DefaultLength, Check: AboveZero("must be at least 1s"),
			Help: "time at most this `DURATION` of audio in each run"},
		{Value: &p.Runs, Flag: "runs", Default: profile.DefaultRuns, Check: AtLeastOne, Help: "time each engine `N` times"},
		{Value: &p.Paced, Flag: "paced", Help: "feed the audio in real time, as a microphone would"},
		EngineTimeout(&p.EngineTimeout),
	}
}

// Options loads the audio and parses the specs.
func (p Profile) Options(log *slog.Logger) (profile.Options, error) {
	fillDefaults(p.Declare())
	opts := profile.Options{Keyword: p.Keyword, Runs: p.Runs, Paced: p.Paced}
	opts.Worker.Timeout = p.EngineTimeout
	var err error
	if opts.Engines, err = Specs(p.Engines); err != nil {
		return opts, err
	}
	_, embedded := bench.Sample()
	sets := embedded.Background
	if len(p.Audio) > 0 {
		if sets, err = Recordings(p.Audio, p.FileChannel); err != nil {
			return opts, err
		}
	}
	sound, skipped, err := profile.Load(sets, p.Length)
	for _, s := range skipped {
		log.Warn("skipped", "file", s.File, "reason", s.Reason)
	}
	opts.Audio = sound
	return opts, err
}
