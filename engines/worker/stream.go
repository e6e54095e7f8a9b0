package worker

import (
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/engines"
)

// A stream cuts blocks into frames, for either one engine or a batch.
type stream struct {
	engine engines.Engine
	batch  engines.Batch
	// floors has each configuration's lowest score that is reported, and table a batch's scores.
	floors []float64
	table  [][]float64

	frameLength int
	scores      bool
	pending     []int16
	position    int64
}

func (s *stream) process(samples []int16, timed bool, out *processed) (err error) {
	s.pending = append(s.pending, samples...)
	whole := len(s.pending) / s.frameLength * s.frameLength
	// Reading this clock is a system call, so it brackets the block and not each frame.
	start := cpuTime()
	switch {
	case whole == 0:
	case s.batch != nil:
		err = s.together(s.pending[:whole], out)
	default:
		err = s.frameByFrame(s.pending[:whole], timed, &out.Output)
	}
	out.CPU = cpuTime() - start
	s.position += int64(whole)
	s.pending = s.pending[:copy(s.pending, s.pending[whole:])]
	return err
}

func (s *stream) frameByFrame(frames []int16, timed bool, out *Output) error {
	for frame := range slices.Chunk(frames, s.frameLength) {
		var began time.Time
		if timed {
			began = time.Now()
		}
		score, err := s.engine.Process(frame)
		if timed {
			out.FrameTimes = append(out.FrameTimes, time.Since(began))
		}
		if err != nil {
			return err
		}
		if err := s.add(score, s.floors[0], out); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) together(frames []int16, out *processed) error {
	for i, row := range s.table {
		s.table[i] = append(row[:0], make([]float64, len(frames)/s.frameLength)...)
	}
	if err := s.batch.Process(frames, s.table); err != nil {
		return err
	}
	outputs := make([]Output, len(s.table))
	for i, row := range s.table {
		for _, score := range row {
			if err := s.add(score, s.floors[i], &outputs[i]); err != nil {
				return err
			}
		}
	}
	out.Output = outputs[0]
	out.Companions = outputs[1:]
	return nil
}

// add takes the score of the block's next frame.
func (s *stream) add(score, floor float64, out *Output) error {
	if math.IsNaN(score) || math.IsInf(score, 0) {
		return fmt.Errorf("it gave a score of %v", score)
	}
	// Passing over these would count every keyword as a miss.
	if !s.scores && score != 0 && score != 1 {
		return fmt.Errorf("it gave a score of %v, but without Info.Scores it may give only 0 or 1", score)
	}
	if out.Frames == 0 || score > out.MaxScore {
		out.MaxScore = score
	}
	out.Frames++
	if score >= floor {
		out.Steps = append(out.Steps, Step{End: s.position + int64(out.Frames*s.frameLength), Score: score})
	}
	return nil
}

func (s *stream) close() {
	if s.batch != nil {
		_ = s.batch.Close()
	} else {
		_ = s.engine.Close()
	}
}

// collect takes in what a service has answered.
func (s *stream) collect(last bool, out *Output) error {
	remote, ok := s.engine.(engines.Remote)
	if !ok {
		return nil
	}
	out.FrameTimes = out.FrameTimes[:0] // they are of the sending alone
	detections, err := remote.Collect(last)
	for _, d := range detections {
		out.Steps = append(out.Steps, Step{End: d.End, Score: 1})
		out.Ages = append(out.Ages, time.Since(d.Arrived))
		out.MaxScore = 1
	}
	return err
}

// cpuTime counts all threads.
func cpuTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
