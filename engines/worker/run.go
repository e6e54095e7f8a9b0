package worker

import (
	"context"
	"errors"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines/worker/footprint"
)

// A SourceError is a failure of the audio, not of the engine.
type SourceError struct{ error }

// Unwrap returns the source's own error.
func (e SourceError) Unwrap() error { return e.error }

// Run feeds all of src to a fresh engine. A last partial frame is dropped.
func (e *Engine) Run(ctx context.Context, setting float64, src audio.Source) (Output, error) {
	all, err := e.run(ctx, opening{Setting: setting}, src)
	return all.Output, err
}

// MeasureMemory feeds all of src to a fresh engine, and returns the peak of each kind of memory above an empty worker's.
func (e *Engine) MeasureMemory(ctx context.Context, setting float64, src audio.Source) (footprint.Bytes, error) {
	all, err := e.run(ctx, opening{Setting: setting, MeasureMemory: true}, src)
	return all.Memory, err
}

// A Member is an engine at a setting.
type Member struct {
	Engine  *Engine
	Setting float64
}

// RunTogether is like [Engine.Run] for engines of one kind whose Info.Shares is
// the same, in one worker. Each gets the steps that it would give alone. The
// other figures are of all together, and are in the first output.
func RunTogether(ctx context.Context, members []Member, src audio.Source) ([]Output, error) {
	first := members[0].Engine
	var companions []companion
	for _, m := range members[1:] {
		if info := m.Engine.Info; !info.Scores || info.Shares == "" || info.Shares != first.Info.Shares || m.Engine.Spec.Name != first.Spec.Name {
			return nil, errors.New(m.Engine.Label + " has nothing to share with " + first.Label)
		}
		companions = append(companions, companion{m.Engine.config, m.Setting})
	}
	all, err := first.run(ctx, opening{Setting: members[0].Setting, Companions: companions}, src)
	return slices.Insert(all.Companions, 0, all.Output), err
}

// run adds up a worker's answers to all of src.
func (e *Engine) run(ctx context.Context, request opening, src audio.Source) (processed, error) {
	s, err := e.start(ctx, request)
	if err != nil {
		return processed{}, err
	}
	defer s.Close()
	out, err := s.drain(src)
	return processed{Output: out, Memory: s.memory, Companions: s.companions}, err
}

func (s *Session) drain(src audio.Source) (total Output, err error) {
	var samples []int16
	for {
		if samples, err = audio.Append(samples[:0], src, audio.SampleRate); err != nil {
			return Output{}, SourceError{err}
		}
		if len(samples) == 0 {
			out, err := s.Finish()
			total.Add(out)
			return total, err
		}
		out, err := s.Feed(samples)
		if err != nil {
			return Output{}, err
		}
		total.Add(out)
	}
}
