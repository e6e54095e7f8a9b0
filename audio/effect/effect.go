// Package effect changes audio as a home would, on its way to the engines.
//
// An effect is one kind of change, such as noise. A condition is a list of effects with
// their parameters, and a benchmark scores every engine in each of its conditions.
// Nothing outside this package tells one effect from another, so a new one is a file
// here that calls register.
//
// Stored runs depend on an effect's samples. They must follow from the seed, the segment
// and the block's place alone, and be the same on every architecture.
package effect

import (
	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/room"
)

// A definition is one kind of effect.
type definition struct {
	name   string
	params []param
	uses   Inputs
	// partOfWord marks an effect on how the keyword is said. It comes before all others, and changes only keyword segments.
	partOfWord bool
	// describe says what the effect does, for a reader who does not know it.
	describe func(values) string
	// start returns the effect for one segment, whose blocks it then gets in order.
	start func(values, *Segment) func(*Block) error
}

// Inputs say which kinds of audio effects draw on.
type Inputs struct{ Noise, Rooms, Speech bool }

// A param is a number in an effect's spec.
type param struct {
	name               string
	fallback, min, max float64
}

// values holds every parameter of an effect, by name.
type values map[string]float64

var definitions = map[string]definition{}

func register(d definition) { definitions[d.name] = d }

// A Clip is a clip of a dataset.
type Clip struct {
	Set *dataset.Dataset
	*dataset.Clip
}

// A Segment is the stream that a condition is applied to, and what its effects may draw on.
type Segment struct {
	Seed  uint64
	Index int
	// Noise are the usable clips of the noise datasets.
	Noise []Clip
	// Rooms is nil unless the condition uses them.
	Rooms *room.Set
	// Speech returns endless speech without the keyword. Each purpose gives another stream.
	Speech func(purpose string) audio.Source

	// Effects add the files that they could not read, and those that were interrupted recordings.
	Skipped []dataset.Skipped
	Cut     []string
}

// A Block is the next part of a segment. Effects change its samples in place.
type Block struct {
	// Place names the block within its segment, and so seeds what is random.
	Place string
	// Clip counts the clips of the segment's role, through all segments.
	Clip    int
	Samples []int16
	// Samples[From:To] is the clip, which sets levels. The rest is its lead and its tail.
	From, To int
	// WordEnd is where in Samples the keyword ends. It is 0 in any other clip.
	WordEnd int

	// An effect that mixes in other audio sets Mixed, the resulting SNR by RMS level, and where that audio was recorded.
	Mixed  bool
	RMSSNR float64
	Scene  string
	// Clarity is the C50 of the room that the clip was played in, if any.
	Clarity *float64
}
