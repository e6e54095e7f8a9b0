package worker

import (
	"context"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/pcm"
)

// A Step is a frame on which an engine fired.
type Step struct {
	// End is the number of samples up to the end of the frame.
	End   int64
	Score float64
}

// Output is what an engine made of some audio.
type Output struct {
	Steps []Step
	// Frames is the number of whole frames processed, and MaxScore the highest of their scores.
	Frames   int
	MaxScore float64
	// CPU is the time spent inside the engine's calls, on all threads.
	CPU time.Duration
	// FrameTimes is the wall-clock time of each frame. Only FeedTimed fills it.
	FrameTimes []time.Duration
}

// A Session is a fresh engine in a running worker. It must be closed.
type Session struct {
	engine   *Engine
	process  *child.Process
	loadTime time.Duration
	memory   Memory
}

// Start opens the engine at a setting. An engine that scores then reports
// every step whose score reaches the setting.
func (e *Engine) Start(ctx context.Context, setting float64) (*Session, error) {
	return e.start(ctx, setting, false)
}

func (e *Engine) start(ctx context.Context, setting float64, measureMemory bool) (*Session, error) {
	request := opening{MeasureMemory: measureMemory, Action: actionOpen, Setting: setting, FrameLength: e.Info.FrameLength, Scores: e.Info.Scores, Floor: 1}
	if e.Info.Scores {
		request.Floor = setting
	}
	p, reply, err := e.begin(ctx, request)
	if err != nil {
		return nil, err
	}
	return &Session{engine: e, process: p, loadTime: reply.LoadTime}, nil
}

// PID is the worker's process ID.
func (s *Session) PID() int { return s.process.PID() }

// LoadTime is how long the engine took to open, its library included.
func (s *Session) LoadTime() time.Duration { return s.loadTime }

// Feed continues the stream with up to a second of samples. A partial frame
// waits for the next call. After an error the worker is gone.
func (s *Session) Feed(samples []int16) (Output, error) { return s.feed(samples, false) }

// FeedTimed is like Feed, and also times each frame.
func (s *Session) FeedTimed(samples []int16) (Output, error) { return s.feed(samples, true) }

func (s *Session) feed(samples []int16, timed bool) (Output, error) {
	var reply processed
	if err := s.engine.exchange(s.process, block{PCM: pcm.Bytes(samples), Timed: timed}, &reply, &reply.Failure); err != nil {
		return Output{}, err
	}
	s.memory = reply.Memory
	return reply.Output, nil
}

// Close ends the worker.
func (s *Session) Close() { s.process.Stop() }

// A SourceError is a failure of the audio, not of the engine.
type SourceError struct{ error }

// Unwrap returns the source's own error.
func (e SourceError) Unwrap() error { return e.error }

// Run feeds all of src to a fresh engine. A last partial frame is dropped.
func (e *Engine) Run(ctx context.Context, setting float64, src audio.Source) (Output, error) {
	s, err := e.Start(ctx, setting)
	if err != nil {
		return Output{}, err
	}
	defer s.Close()
	return s.drain(src)
}

// Memory is the peak of each kind of memory above an empty worker's, in bytes.
// Mapped counts the whole of each mapped file that holds no code.
type Memory struct{ CHeap, GoHeap, Mapped int64 }

// MeasureMemory feeds all of src to a fresh engine, and watches its memory.
func (e *Engine) MeasureMemory(ctx context.Context, setting float64, src audio.Source) (Memory, error) {
	s, err := e.start(ctx, setting, true)
	if err != nil {
		return Memory{}, err
	}
	defer s.Close()
	_, err = s.drain(src)
	return s.memory, err
}

func (s *Session) drain(src audio.Source) (total Output, err error) {
	var samples []int16
	for {
		if samples, err = audio.Append(samples[:0], src, audio.SampleRate); err != nil {
			return Output{}, SourceError{err}
		}
		if len(samples) == 0 {
			return total, nil
		}
		out, err := s.Feed(samples)
		if err != nil {
			return Output{}, err
		}
		if out.Frames > 0 && (total.Frames == 0 || out.MaxScore > total.MaxScore) {
			total.MaxScore = out.MaxScore
		}
		total.Steps = append(total.Steps, out.Steps...)
		total.Frames += out.Frames
		total.CPU += out.CPU
	}
}
