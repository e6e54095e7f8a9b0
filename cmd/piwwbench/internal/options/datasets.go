package options

import (
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
)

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
