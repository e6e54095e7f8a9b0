package openwakeword

import (
	"errors"
	"fmt"
	"io"
)

// The three stages, which either runtime can run.
type (
	melStage interface {
		// Compute fills out with the rows of samples, in decibels.
		Compute(samples, out []float32) error
	}
	embeddingStage interface {
		// Fill returns the embedding of a window that holds one value. Next slides that window by a step.
		Fill(value float32) ([]float32, error)
		Next(rows []float32) ([]float32, error)
	}
)

// A frontEnd takes audio through the first two stages, as one upstream library does.
// Both methods return the newest embeddings, oldest first, which are valid until the next call.
type frontEnd interface {
	// start gives the embeddings that stand for the time before any audio.
	start() ([]float32, error)
	next(frame []int16) ([]float32, error)
}

// A headStage is the last.
type headStage struct {
	// input holds the newest embeddings, oldest first. run fills output from it.
	input, output []float32
	run           func() error
	// foresee is optional. See head.Network.Foresee.
	foresee func(history []float32, stride, runs int)
}

// A scorer turns embeddings into one head's scores.
type scorer struct {
	headStage
	// class is the output that is the score, and file the head's, for errors.
	class int
	file  string
	// muted counts the steps to come for which upstream gives no score.
	muted int
}

// score runs the head on the newest embeddings of a history.
func (s *scorer) score(history []float32) (float64, error) {
	copy(s.input, history[len(history)-len(s.input):])
	if err := s.run(); err != nil {
		return 0, err
	}
	score := float64(s.output[s.class])
	// A head that ends in a logit would otherwise be judged by thresholds meant for a probability.
	if inRange := score >= 0 && score <= 1+1e-6; !inRange {
		return 0, fmt.Errorf("%s gave %g, which is no score from 0 to 1: its last operator should be a sigmoid or a softmax", s.file, score)
	}
	if s.muted > 0 {
		s.muted--
		return 0, nil
	}
	return score, nil
}

// A stream gives a front end's embeddings to one head or more.
type stream struct {
	front   frontEnd
	heads   []*scorer
	closers []io.Closer
	// history has the embeddings, oldest first. Between calls it is as long as the longest head's input.
	history []float32
}

func (s *stream) start() error {
	first, err := s.front.start()
	for _, h := range s.heads {
		for err == nil && len(s.history) < len(h.input) {
			s.history = append(s.history, first...)
		}
	}
	return err
}

// Process makes a stream of one head an engine.
func (s *stream) Process(frame []int16) (float64, error) {
	latest, err := s.front.next(frame)
	if err != nil {
		return 0, err
	}
	copy(slide(s.history, len(latest)), latest)
	return s.heads[0].score(s.history)
}

// slide drops the oldest n values of a window, and returns the room for as many new ones.
func slide(window []float32, n int) []float32 { return window[copy(window, window[n:]):] }

func (s *stream) Close() error {
	var errs []error
	for _, c := range s.closers {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}
