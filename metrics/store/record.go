package store

import (
	"slices"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// A Place is one segment in one condition.
type Place struct {
	Condition string `json:"condition"`
	Segment   int    `json:"segment"`
}

// PlaceOf returns where a segment in a condition is stored, in a corpus that starts with so many keyword segments.
// Conditions that differ only in their keywords share the places of all other segments.
func PlaceOf(condition string, segment, keywordSegments int) Place {
	if segment >= keywordSegments {
		condition = effect.Condition(condition).OutsideKeywords().String()
	}
	return Place{condition, segment}
}

// By returns the pass of an engine, given by its id, over the place.
func (at Place) By(engine string, setting float64) Pass { return Pass{at, engine, setting} }

// A Pass is one engine at one setting over one place.
type Pass struct {
	Place
	Engine  string  `json:"engine,omitempty"`
	Setting float64 `json:"setting,omitempty"`
}

// A Record is a line of the journal: a place's labels, or the firings of a pass.
type Record struct {
	Pass
	Labels *corpus.Labels `json:"labels,omitempty"`
	// Void forgets the labels and firings that earlier lines gave the place, whose audio has changed.
	Void bool `json:"void,omitempty"`
	// Implied marks a pass that was not run. It has no firings, because a more sensitive setting had none.
	Implied bool `json:"implied,omitempty"`
	// Firings are the ends of frames, in samples. Scores go with them for an engine that scores.
	Firings []int64   `json:"firings,omitempty"`
	Scores  []float64 `json:"scores,omitempty"`
	// Outputs stand for both in the file, when they are a network's outputs at every step.
	Outputs *Outputs `json:"outputs,omitempty"`
	// Lags go with a service's firings, and Behind is how late it was at the segment's end. Both are in seconds.
	Lags   []float64 `json:"lags,omitempty"`
	Behind float64   `json:"behind,omitempty"`
}

// Outputs are 8-bit values, of which the first ends at First and the others each Step later.
type Outputs struct {
	First  int64  `json:"first"`
	Step   int64  `json:"step"`
	Values []byte `json:"values"`
}

// Pack turns the firings, which are a step apart and have whole scores up to 255, into outputs. Those take a ninth of the room.
func (r *Record) Pack(step int64) {
	if len(r.Firings) == 0 {
		return
	}
	r.Outputs = &Outputs{First: r.Firings[0], Step: step}
	for _, score := range r.Scores {
		r.Outputs.Values = append(r.Outputs.Values, byte(score))
	}
	r.Firings = nil
	r.Scores = nil
}

// Stream gives the scores for a deployed rule.
func (r *Record) Stream() trigger.Stream {
	if r.Outputs == nil {
		return trigger.Stream{Ends: r.Firings, Scores: r.Scores}
	}
	s := trigger.Stream{Ends: make([]int64, len(r.Outputs.Values)), Scores: make([]float64, len(r.Outputs.Values))}
	for i, v := range r.Outputs.Values {
		s.Ends[i] = r.Outputs.First + int64(i)*r.Outputs.Step
		s.Scores[i] = float64(v)
	}
	return s
}

// intact reports whether a record is of one kind, and has a score for each firing or for none.
func (r *Record) intact() bool {
	aboutPlace := r.Labels != nil || r.Void
	return aboutPlace == (r.Engine == "") && (r.Scores == nil || len(r.Scores) == len(r.Firings))
}

// FiringsAt returns the firings whose score, if they have one, reaches the setting.
func (r *Record) FiringsAt(setting float64) []int64 {
	if r.Scores == nil {
		return r.Firings
	}
	var firings []int64
	for i, score := range r.Scores {
		if score >= setting {
			firings = append(firings, r.Firings[i])
		}
	}
	return firings
}

// LagOf is how long after a firing's frame the answer came.
func (r *Record) LagOf(firing int64) float64 {
	if i, found := slices.BinarySearch(r.Firings, firing); found && i < len(r.Lags) {
		return r.Lags[i]
	}
	return 0
}
