package options

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/metrics"
)

// Bench is an accuracy benchmark. With no datasets it runs on the embedded sample.
type Bench struct {
	Keyword       string   `yaml:"keyword"`
	Positives     []string `yaml:"positives"`
	Background    []string `yaml:"background"`
	Noise         []string `yaml:"noise"`
	Negatives     []string `yaml:"negatives"`
	Conditions    []string `yaml:"conditions"`
	Rooms         []string `yaml:"rooms"`
	Talkers       []string `yaml:"talkers"`
	FileChannel   int      `yaml:"file_channel"`
	Selection     `yaml:",inline"`
	MaxUnusable   *Percent      `yaml:"max_unusable"`
	Playable      int           `yaml:"playable"`
	SNRs          []float64     `yaml:"snr"`
	Engines       []string      `yaml:"engines"`
	Models        []string      `yaml:"models"`
	Deploy        string        `yaml:"deploy"`
	MaxSettings   int           `yaml:"max_settings"`
	Sweep         string        `yaml:"sweep"`
	NoRefine      bool          `yaml:"no_refine"`
	Targets       []float64     `yaml:"targets"`
	Seed          uint64        `yaml:"seed"`
	Tail          time.Duration `yaml:"tail"`
	Jobs          int           `yaml:"jobs"`
	EngineTimeout time.Duration `yaml:"engine_timeout"`
	Listeners     []string      `yaml:"listeners"`
	Python        string        `yaml:"python"`
	MycroftConf   string        `yaml:"mycroft_conf"`
	ESPHomeYAML   string        `yaml:"esphome_yaml"`
	NoProfile     bool          `yaml:"no_profile"`
	Acoustic      bool          `yaml:"acoustic"`
	Speaker       string        `yaml:"speaker"`
	Microphone    mic.Options   `yaml:"microphone"`

	// These have no keys, because the appliance runs whole benchmarks in folders of its own.
	Shard  string `yaml:"-"`
	Out    string `yaml:"-"`
	Export string `yaml:"-"`
}

// RunsFolder holds the runs that were given no folder.
const RunsFolder = "piwwbench-runs"

// Declare implements [Section].
func (b *Bench) Declare() []Option {
	defaults := bench.DefaultOptions()
	return slices.Concat(
		Under("Audio", slices.Concat([]Option{
			{Value: &b.Keyword, Flag: "keyword", Help: "the wake `WORD` that the engines listen for"},
			{Value: &b.Positives, Flag: "positives", Help: "dataset `PATH` of recordings of the word, one utterance in each (repeatable; without any, only false alarms are measured)"},
			{Value: &b.Background, Flag: "background", Help: "dataset `PATH` of audio without the word (repeatable)"},
			{Value: &b.Negatives, Flag: "negatives", Help: "dataset `PATH` of near misses, one utterance in each, which should wake nothing (repeatable)"},
			FileChannel(&b.FileChannel),
		}, b.Selection.Declare(), []Option{
			{Value: &b.MaxUnusable, Flag: "max-unusable", Default: (*Percent)(defaults.MaxUnusable),
				Help: "stop when more than this `PERCENT` of a dataset's files cannot be read; 100 always goes on"},
			{Value: &b.Seed, Flag: "seed", Help: "seed `N` for the order of clips, the stretches of noise and --hours (default 0)"},
			{Value: &b.Tail, Flag: "tail", Default: corpus.DefaultTail, Check: AboveZero("must be longer than 0, such as 1s"),
				Help: "`DURATION` of silence after each keyword in which a detection still counts, at most 30s"},
		})...),
		Under("Conditions beside clean", []Option{
			{Value: &b.Conditions, Flag: "condition",
				Help: "a `CONDITION`: effects joined by +, as in room+noise:snr=5, or home for the standard set (repeatable); " +
					"the effects are room, noise:snr=DB, talker:snr=DB, level:db=DB and command"},
			{Value: &b.Noise, Flag: "noise", Help: "dataset `PATH` of noise, which adds noisy conditions (repeatable)"},
			{Value: &b.SNRs, Flag: "snr", Help: "signal-to-noise ratio in `DB` of a noisy condition, from -40 to 60 (repeatable; default: 10)"},
			{Value: &b.Rooms, Flag: "rooms", Help: "`PATH` of impulse responses of up to 10 s, in place of the built-in rooms (repeatable)"},
			{Value: &b.Talkers, Flag: "talkers", Help: "dataset `PATH` of speech for talker and command, in place of the background's (repeatable)"},
		}...),
		Under("Engines and settings", []Option{
			engineSpecs(&b.Engines),
			{Value: &b.Models, Flag: "models", Help: "run every model file at `PATH` (.onnx, .tflite or .json), each on the engine that it fits (repeatable)"},
			Deploy(&b.Deploy),
			{Value: &b.Targets, Flag: "target", Help: "false alarms per hour `FA` to advise a setting for (repeatable; default: 0.1, 0.5 and 1)"},
			{Value: &b.Sweep, Flag: "sweep", Default: string(defaults.Sweep),
				Help: "`KIND` of sweep: full, or targeted for the same advice in less time"},
			{Value: &b.MaxSettings, Flag: "max-settings", Check: NotNegative, Help: "thin each default sweep to `N` settings, for a quick look"},
			{Value: &b.NoRefine, Flag: "no-refine", Help: "add no settings to a sweep: neither finer ones beside the advised setting, nor the default"},
			{Value: &b.NoProfile, Flag: "no-profile", Help: "do not end with a short measurement of each engine's cost"},
			{Value: &b.Listeners, Flag: "listener", Commas: true,
				Help: "also run each engine behind this `KIND` of listener: dinkum, simple or classic (repeatable)"},
			{Value: &b.Python, Flag: "python", Help: "with --listener: run the listeners that are installed for the Python at `PATH`, in place of the ports"},
			mycroftConf(&b.MycroftConf),
			ESPHomeYAML(&b.ESPHomeYAML),
			{Value: &b.Jobs, Flag: "jobs", Check: AtLeastOne, Help: "run `N` engines at once (default: one for each core, if memory allows)"},
			{Value: &b.Shard, Flag: "shard", Help: "compute only part `I/N` of the benchmark, counted from 1, for merge to join"},
			EngineTimeout(&b.EngineTimeout),
		}...),
		Under("Results", []Option{
			{Value: &b.Out, Flag: "out", Help: "the run's folder `DIR` (default: a new one under " + RunsFolder + "/)"},
			{Value: &b.Playable, Flag: "playable", Help: "let the report play up to `N` missed clips and false alarms; 0 keeps recordings out of it"},
			{Value: &b.Export, Flag: "export", Help: "write every missed clip and false alarm as WAV into folder `DIR`"},
		}...),
		Under("Through a real room", append([]Option{
			{Value: &b.Acoustic, Flag: "acoustic", Help: "play the corpus through a speaker, and score what the microphone hears"},
			{Value: &b.Speaker, Flag: "speaker", Help: "the speaker's ID, or part of its `NAME` (default: the system's)"},
		}, Microphone(&b.Microphone)...)...),
	)
}

// Options lists the datasets and parses the specs.
func (b Bench) Options() (bench.Options, error) {
	fillDefaults(b.Declare())
	opts := bench.Options{
		Keyword:     b.Keyword,
		SNRs:        b.SNRs,
		Conditions:  b.Conditions,
		Models:      b.Models,
		MaxSettings: b.MaxSettings,
		Sweep:       bench.Sweep(b.Sweep),
		Refine:      !b.NoRefine,
		Targets:     b.Targets,
		Out:         b.Out,
		Jobs:        b.Jobs,
		Worker:      worker.Options{Timeout: b.EngineTimeout, Deploy: b.Deploy},
		Listeners:   b.Listeners,
		Python:      b.Python,
		MycroftConf: b.MycroftConf,
		Profile:     !b.NoProfile,
		MaxUnusable: (*float64)(b.MaxUnusable),
		Playable:    b.Playable,
		Export:      b.Export,
	}
	room := mic.Room{Speaker: mic.Options{Device: b.Speaker, Backend: b.Microphone.Backend}, Microphone: b.Microphone}
	if b.Acoustic {
		opts.Room = &room
	} else if room != (mic.Room{}) {
		return opts, errors.New("a speaker and a microphone are for an acoustic run only")
	}
	err := room.Microphone.Check()
	if err != nil {
		return opts, err
	}
	if b.Shard != "" {
		if opts.Shard, err = metrics.ParseShard(b.Shard); err != nil {
			return opts, err
		}
	}
	if b.MycroftConf != "" {
		opts.ListenerConfig = new(listener.DefaultConfig())
		if err := opts.ListenerConfig.ReadMycroftConf(b.MycroftConf); err != nil {
			return opts, err
		}
	}
	// Listing the datasets can take minutes, and a slip in a spec should not wait for that.
	if _, _, err := effect.Expand(b.Conditions, true); err != nil {
		return opts, err
	}
	if err := deploy.Check(b.Deploy); err != nil {
		return opts, err
	}
	if opts.Engines, err = Specs(b.Engines); err != nil {
		return opts, err
	}
	var spoken string
	switch {
	case len(b.Positives) == 0 && len(b.Background) == 0:
		spoken, opts.Corpus = bench.Sample()
		if b.Keyword != "" && engines.NormalKeyword(b.Keyword) != spoken {
			return opts, fmt.Errorf("the embedded sample says %q: give positives and background for %q", spoken, b.Keyword)
		}
	case len(b.Background) == 0:
		return opts, errors.New("background is needed too: speech without the keyword, to measure false alarms on")
	}
	if err := b.configure(&opts, spoken); err != nil {
		return opts, err
	}
	if opts.Keyword == "" {
		return opts, errors.New("a keyword is needed: the word that the engines listen for")
	}
	opts.Corpus.Seed = b.Seed
	opts.Corpus.Tail = b.Tail
	err = b.open(opts.Keyword, &opts.Corpus)
	return opts, err
}

// configure takes what the user left open from a device's file. spoken is the embedded sample's keyword, if that is the corpus.
func (b Bench) configure(opts *bench.Options, spoken string) error {
	device, err := deploy.ReadDevice(b.ESPHomeYAML, b.MycroftConf, len(b.Listeners) > 0)
	if err != nil {
		return err
	}
	c, err := device.Choose(deploy.Choice{Keyword: b.Keyword, Specs: opts.Engines, Target: b.Deploy}, spoken)
	if err != nil {
		return err
	}
	if c.Configured && len(b.Models) > 0 {
		return errors.New("the device's file names the model: leave out either that file or the models")
	}
	opts.Keyword = engines.NormalKeyword(c.Keyword)
	opts.Engines = c.Specs
	opts.Worker.Deploy = c.Target
	opts.NoSweep = c.Configured
	opts.Warnings = c.Warnings
	return nil
}

func (b Bench) open(keyword string, c *corpus.Options) (err error) {
	paths := map[dataset.Role][]string{
		dataset.Positives: b.Positives, dataset.Background: b.Background, dataset.Noise: b.Noise,
		dataset.Negatives: b.Negatives, dataset.Talkers: b.Talkers, dataset.Rooms: b.Rooms,
	}
	for role, sets := range c.Roles {
		if len(paths[role]) == 0 {
			continue
		}
		choice := b.For(role, keyword, b.Seed)
		find := func(path string) (*dataset.Dataset, error) { return dataset.Find(path, choice) }
		switch role {
		case dataset.Talkers:
			choice.Role = dataset.Background
		case dataset.Rooms:
			find = dataset.List
		}
		if *sets, err = list(paths[role], b.FileChannel, find); err != nil {
			return fmt.Errorf("%s: %w", role, err)
		}
	}
	return nil
}
