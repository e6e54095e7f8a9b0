package options

import (
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/worker"
)

// SpecHelp says how an engine spec is written.
const SpecHelp = `NAME[:key=value,…], such as snowboy:setting=0.4/0.5; "piwwbench engines NAME" lists the keys`

func engineSpecs(specs *[]string) Option {
	return Option{Value: specs, Flag: "engine", Help: "engine `SPEC` (repeatable; default: all with a model for the keyword): " + SpecHelp}
}

// EngineTimeout declares how long an engine may take.
func EngineTimeout(timeout *time.Duration) Option {
	return Option{Value: timeout, Flag: "engine-timeout", Default: worker.DefaultTimeout, Check: AboveZero("must be longer than 0, such as 30s"),
		Help: "give up on an engine that takes this `DURATION` to load, or over one second of audio"}
}

// Deploy declares the software whose trigger rule applies.
func Deploy(target *string) Option {
	return Option{Value: target, Flag: "deploy", Help: "detect as `TARGET` software does, and run only its engines: " + strings.Join(deploy.Targets(), ", ")}
}

// FileChannel declares the channel to read of audio files.
func FileChannel(channel *int) Option {
	return Option{Value: channel, Flag: "file-channel", Check: AtLeastOne,
		Help: "read channel `N` of files that have several, counted from 1 (default: the mean of two, or the first of more)"}
}

func mycroftConf(path *string) Option {
	return Option{Value: path, Flag: "mycroft-conf", Help: "take the wake word's model and setting, and a listener's timers and modes, from a device's mycroft.conf `FILE`"}
}

// ESPHomeYAML declares the file of a device whose models are measured.
func ESPHomeYAML(path *string) Option {
	return Option{Value: path, Flag: "esphome-yaml", Help: "take the wake word's model and settings from a device's ESPHome `FILE`, and detect as ESPHome does"}
}

// Microphone declares the choice of a microphone.
func Microphone(m *mic.Options) []Option {
	return []Option{
		{Value: &m.Device, Flag: "device", Help: "the microphone's ID, or part of its `NAME` (default: the system's); see listen --devices"},
		{Value: &m.Channel, Flag: "channel", Check: AtLeastOne, Help: "take channel `N` of the microphone, counted from 1 (default 1)"},
		{Value: &m.Rate, Flag: "rate", Check: NotNegative, Help: "open the microphone at `HZ` (default: its own rate)"},
		{Value: &m.Backend, Flag: "backend", Help: "sound `SYSTEM`: pulse or alsa (default: the first that has the device)"},
	}
}

// Specs parses engine specs.
func Specs(texts []string) ([]engines.Spec, error) {
	specs := make([]engines.Spec, len(texts))
	for i, text := range texts {
		var err error
		if specs[i], err = engines.ParseSpec(text); err != nil {
			return nil, err
		}
	}
	return specs, nil
}

// Selection chooses among a dataset's clips.
type Selection struct {
	ExcludeWords []string `yaml:"exclude_words"`
	MinUpVotes   *int     `yaml:"min_up_votes"`
	MaxDownVotes int      `yaml:"max_down_votes"`
	// Hours is for each background dataset.
	Hours float64 `yaml:"hours"`
}

// Declare implements [Section].
func (s *Selection) Declare() []Option {
	return []Option{
		{Value: &s.Hours, Flag: "hours", Check: NotNegative, Help: "take a seeded subset of about `H` hours from each background dataset (default: all)"},
		{Value: &s.ExcludeWords, Flag: "exclude-word", Help: "leave out background whose transcript holds this `WORD`, as for the keyword (repeatable)"},
		{Value: &s.MinUpVotes, Flag: "min-up-votes", Default: new(2), Help: "use Common Voice clips with at least `N` up-votes"},
		{Value: &s.MaxDownVotes, Flag: "max-down-votes", Help: "use Common Voice clips with at most `N` down-votes (default 0)"},
	}
}

// For says which clips a run takes from a dataset in that role.
func (s Selection) For(role dataset.Role, keyword string, seed uint64) dataset.Options {
	fillDefaults(s.Declare())
	opts := dataset.Options{
		Role: role, Keyword: engines.NormalKeyword(keyword), ExcludeWords: s.ExcludeWords, Seed: seed,
		Votes: &dataset.Votes{MinUp: *s.MinUpVotes, MaxDown: s.MaxDownVotes},
	}
	if role == dataset.Background {
		opts.Hours = s.Hours
	}
	return opts
}

// Recordings lists every audio file in folders, whatever their layout, and the clips of tables and label files.
// They are read at one channel, counted from 1. Zero leaves the choice to the decoder.
func Recordings(paths []string, channel int) ([]*dataset.Dataset, error) {
	return list(paths, channel, dataset.List)
}

func list(paths []string, channel int, open func(string) (*dataset.Dataset, error)) ([]*dataset.Dataset, error) {
	sets := make([]*dataset.Dataset, len(paths))
	for i, path := range paths {
		var err error
		if sets[i], err = open(path); err != nil {
			return nil, err
		}
		sets[i].Channel = channel
	}
	return sets, nil
}
