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

import "github.com/piwwbench/piwwbench/audio/dataset"

// A definition is one kind of effect.
type definition struct {
	name   string
	params []param
	// describe adds what the effect does, at these values, to a condition's description.
	describe func(values, *Description)
	// start returns the effect for one segment, whose blocks it then gets in order.
	start func(values, *Segment) (func(*Block) error, error)
}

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

	// Effects add the files that they could not read, and those that were interrupted recordings.
	Skipped []dataset.Skipped
	Cut     []string
}

// A Block is the next part of a segment. Effects change its samples in place.
type Block struct {
	// Place names the block within its segment, and so seeds what is random.
	Place   string
	Samples []int16
	// Samples[From:To] is the clip, which sets levels. The rest is its lead and its tail.
	From, To int

	// An effect that mixes in other audio sets Mixed, the resulting SNR by RMS level, and where that audio was recorded.
	Mixed  bool
	RMSSNR float64
	Scene  string
}
