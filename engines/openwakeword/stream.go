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
	headStage struct {
		// input holds the newest embeddings, oldest first. run fills output from it.
		input, output []float32
		run           func() error
	}
)

// A frontEnd takes audio through the first two stages, as one upstream library does.
// Both methods return the newest embeddings, oldest first, which are valid until the next call.
type frontEnd interface {
	// start gives the embeddings that stand for the time before any audio.
	start() ([]float32, error)
	next(frame []int16) ([]float32, error)
}

// A stream gives a front end's embeddings to a head.
type stream struct {
	front frontEnd
	head  headStage
	// class is the output that is the score, and file the head's, for errors.
	class   int
	file    string
	closers []io.Closer
	// leader, if not nil, has just had each frame. Its embeddings, latest, then serve this stream, which has no front end.
	leader *stream
	latest []float32
	// muted counts the steps to come for which upstream gives no score.
	muted int
}

func (s *stream) start() (err error) {
	if s.leader != nil {
		s.latest = s.leader.latest
	} else if s.latest, err = s.front.start(); err != nil {
		return err
	}
	for i := 0; i < len(s.head.input); i += len(s.latest) {
		copy(s.head.input[i:], s.latest)
	}
	return nil
}

func (s *stream) Process(frame []int16) (_ float64, err error) {
	if s.leader != nil {
		s.latest = s.leader.latest
	} else if s.latest, err = s.front.next(frame); err != nil {
		return 0, err
	}
	copy(slide(s.head.input, len(s.latest)), s.latest)
	if err := s.head.run(); err != nil {
		return 0, err
	}
	score := float64(s.head.output[s.class])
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

// slide drops the oldest n values of a window, and returns the room for as many new ones.
func slide(window []float32, n int) []float32 { return window[copy(window, window[n:]):] }

func (s *stream) Close() error {
	var errs []error
	for _, c := range s.closers {
		errs = append(errs, c.Close())
	}
	return errors.Join(errs...)
}
