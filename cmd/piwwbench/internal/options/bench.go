// Package options holds each measurement's options as users give them, in flags or
// in a configuration file, and turns them into the harnesses' options.
package options

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/listener"
)

// Bench is an accuracy benchmark. With no datasets it runs on the embedded sample.
type Bench struct {
	Keyword       string   `yaml:"keyword"`
	Positives     []string `yaml:"positives"`
	Background    []string `yaml:"background"`
	Noise         []string `yaml:"noise"`
	Negatives     []string `yaml:"negatives"`
	FileChannel   int      `yaml:"file_channel"`
	Selection     `yaml:",inline"`
	MaxUnusable   *Percent      `yaml:"max_unusable"`
	Playable      int           `yaml:"playable"`
	SNRs          []float64     `yaml:"snr"`
	Engines       []string      `yaml:"engines"`
	MaxSettings   int           `yaml:"max_settings"`
	Sweep         string        `yaml:"sweep"`
	NoRefine      bool          `yaml:"no_refine"`
	Targets       []float64     `yaml:"targets"`
	Seed          uint64        `yaml:"seed"`
	Tail          time.Duration `yaml:"tail"`
	Shard         string        `yaml:"-"`
	Jobs          int           `yaml:"jobs"`
	EngineTimeout time.Duration `yaml:"engine_timeout"`
	Listeners     []string      `yaml:"listeners"`
	MycroftConf   string        `yaml:"mycroft_conf"`
	NoProfile     bool          `yaml:"no_profile"`
	Acoustic      bool          `yaml:"acoustic"`
	Speaker       string        `yaml:"speaker"`
	Microphone    Device        `yaml:"microphone"`
}

// DefaultMaxUnusable stands for a MaxUnusable that is nil.
const DefaultMaxUnusable Percent = 0.05

// Selection chooses among a dataset's clips.
type Selection struct {
	ExcludeWords []string `yaml:"exclude_words"`
	MinUpVotes   *int     `yaml:"min_up_votes"`
	MaxDownVotes int      `yaml:"max_down_votes"`
	// Hours is for each background dataset.
	Hours float64 `yaml:"hours"`
}

// For says which clips a run takes from a dataset in that role.
func (s Selection) For(role dataset.Role, keyword string, seed uint64) dataset.Options {
	opts := dataset.Options{
		Role: role, Keyword: engines.NormalKeyword(keyword), ExcludeWords: s.ExcludeWords, Seed: seed,
		Votes: &dataset.Votes{MinUp: *cmp.Or(s.MinUpVotes, new(2)), MaxDown: s.MaxDownVotes},
	}
	if role == dataset.Background {
		opts.Hours = s.Hours
	}
	return opts
}

// Options lists the datasets and parses the specs. It leaves Out for the caller.
func (b Bench) Options() (bench.Options, error) {
	opts := bench.Options{Keyword: b.Keyword, SNRs: b.SNRs, MaxSettings: b.MaxSettings, Targets: b.Targets, Jobs: b.Jobs}
	opts.Worker.Timeout, opts.Profile = b.EngineTimeout, !b.NoProfile
	opts.Sweep, opts.Refine = bench.Sweep(b.Sweep), !b.NoRefine
	opts.MaxUnusable, opts.Playable = (*float64)(cmp.Or(b.MaxUnusable, new(DefaultMaxUnusable))), b.Playable
	room := mic.Room{Speaker: mic.Options{Device: b.Speaker, Backend: b.Microphone.Backend}, Microphone: mic.Options(b.Microphone)}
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
		if opts.Shard, err = bench.ParseShard(b.Shard); err != nil {
			return opts, err
		}
	}
	opts.Listeners = b.Listeners
	if b.MycroftConf != "" {
		if len(b.Listeners) == 0 {
			return opts, errors.New("a mycroft.conf is for a run through listeners only")
		}
		opts.ListenerConfig = new(listener.DefaultConfig())
		if err := opts.ListenerConfig.ReadMycroftConf(b.MycroftConf); err != nil {
			return opts, err
		}
	}
	if opts.Engines, err = Specs(b.Engines); err != nil {
		return opts, err
	}
	switch {
	case len(b.Positives) == 0 && len(b.Background) == 0:
		opts.Keyword, opts.Corpus = bench.Sample()
		if b.Keyword != "" && engines.NormalKeyword(b.Keyword) != opts.Keyword {
			return opts, fmt.Errorf("the embedded sample says %q: give positives and background for %q", opts.Keyword, b.Keyword)
		}
	case len(b.Positives) == 0:
		return opts, errors.New("positives are needed too: recordings of the keyword, to measure misses on")
	case len(b.Background) == 0:
		return opts, errors.New("background is needed too: speech without the keyword, to measure false alarms on")
	case b.Keyword == "":
		return opts, errors.New("a keyword is needed: the word that is spoken in the positives")
	}
	opts.Corpus.Seed, opts.Corpus.Tail = b.Seed, b.Tail
	return opts, b.open(opts.Keyword, &opts.Corpus)
}

func (b Bench) open(keyword string, c *corpus.Options) (err error) {
	for _, role := range []struct {
		name  dataset.Role
		paths []string
		sets  *[]*dataset.Dataset
	}{
		{dataset.Positives, b.Positives, &c.Positives}, {dataset.Background, b.Background, &c.Background},
		{dataset.Noise, b.Noise, &c.Noise}, {dataset.Negatives, b.Negatives, &c.Negatives},
	} {
		choice := b.For(role.name, keyword, b.Seed)
		if len(role.paths) > 0 {
			if *role.sets, err = list(role.paths, func(path string) (*dataset.Dataset, error) { return dataset.Find(path, choice) }); err != nil {
				return fmt.Errorf("%s: %w", role.name, err)
			}
			UseChannel(*role.sets, b.FileChannel)
		}
	}
	return nil
}

func list(paths []string, open func(string) (*dataset.Dataset, error)) ([]*dataset.Dataset, error) {
	sets := make([]*dataset.Dataset, len(paths))
	for i, path := range paths {
		var err error
		if sets[i], err = open(path); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// UseChannel makes the datasets read one channel of their files, counted from 1. Zero leaves the choice to the decoder.
func UseChannel(sets []*dataset.Dataset, channel int) {
	for _, set := range sets {
		set.Channel = channel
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
