package worker

import (
	"fmt"
	"math"
	"time"

	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/engines"
)

// stream cuts blocks into frames for one engine.
type stream struct {
	engine      engines.Engine
	frameLength int
	floor       float64
	scores      bool
	pending     []int16
	position    int64
	// companions get each frame after the engine.
	companions []stream
}

func (s *stream) process(samples []int16, timed bool, out *processed) error {
	s.pending = append(s.pending, samples...)
	rest := s.pending
	if len(s.companions) > 0 {
		out.Companions = make([]Output, len(s.companions))
	}
	// Reading this clock is a system call, so it brackets the block and not each frame.
	start := cpuTime()
	for ; len(rest) >= s.frameLength; rest = rest[s.frameLength:] {
		frame := rest[:s.frameLength:s.frameLength]
		err := s.step(frame, timed, &out.Output)
		for i := 0; i < len(s.companions) && err == nil; i++ {
			err = s.companions[i].step(frame, false, &out.Companions[i])
		}
		if err != nil {
			return err
		}
	}
	out.CPU = cpuTime() - start
	s.pending = s.pending[:copy(s.pending, rest)]
	return nil
}

func (s *stream) step(frame []int16, timed bool, out *Output) error {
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
	if math.IsNaN(score) || math.IsInf(score, 0) {
		return fmt.Errorf("it gave a score of %v", score)
	}
	// Passing over these would count every keyword as a miss.
	if !s.scores && score != 0 && score != 1 {
		return fmt.Errorf("it gave a score of %v, but without Info.Scores it may give only 0 or 1", score)
	}
	s.position += int64(len(frame))
	if score >= s.floor {
		out.Steps = append(out.Steps, Step{End: s.position, Score: score})
	}
	if out.Frames == 0 || score > out.MaxScore {
		out.MaxScore = score
	}
	out.Frames++
	return nil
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
