package options

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/profile"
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

// Options loads the audio and parses the specs.
func (p Profile) Options(log *slog.Logger) (profile.Options, error) {
	keyword, sample := bench.Sample()
	opts := profile.Options{Keyword: cmp.Or(p.Keyword, keyword), Runs: p.Runs, Paced: p.Paced}
	opts.Worker.Timeout = p.EngineTimeout
	var err error
	if opts.Engines, err = Specs(p.Engines); err != nil {
		return opts, err
	}
	sets := sample.Background
	if len(p.Audio) > 0 {
		if sets, err = Recordings(p.Audio); err != nil {
			return opts, err
		}
		UseChannel(sets, p.FileChannel)
	}
	sound, skipped, err := profile.Load(sets, p.Length)
	for _, s := range skipped {
		log.Warn("skipped", "file", s.File, "reason", s.Reason)
	}
	opts.Audio = sound
	return opts, err
}
