package worker

import (
	"context"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines/worker/footprint"
	"github.com/piwwbench/piwwbench/internal/child"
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
	// CPU is the time spent inside the engine's calls, on all threads, or else that
	// of the processes that Info.Measured names. It is 0 when those are unknown.
	CPU time.Duration
	// FrameTimes is the wall-clock time of each frame. Only FeedTimed fills it, and not for a service.
	FrameTimes []time.Duration
	// Lags go with a service's steps. Each is how long after the end of its frame the answer came,
	// had the audio come from a microphone. Ages are how long each then waited in the worker.
	Lags, Ages []time.Duration
	// Behind is how far a service has fallen behind a microphone, at the end of the audio.
	Behind time.Duration
}

// Add extends the output with that of the audio that followed.
func (o *Output) Add(next Output) {
	// Scores may all be negative, so the zero of an output that has none must not count.
	switch {
	case next.Frames == 0 && len(next.Steps) == 0:
	case o.Frames == 0:
		o.MaxScore = next.MaxScore
	default:
		o.MaxScore = max(o.MaxScore, next.MaxScore)
	}
	o.Steps, o.FrameTimes = append(o.Steps, next.Steps...), append(o.FrameTimes, next.FrameTimes...)
	o.Lags = append(o.Lags, next.Lags...)
	o.Behind = next.Behind
	o.Frames, o.CPU = o.Frames+next.Frames, o.CPU+next.CPU
}

// A Session is a fresh engine in a running worker. It must be closed.
type Session struct {
	ctx       context.Context
	engine    *Engine
	process   *child.Process
	loadTime  time.Duration
	memory    footprint.Bytes
	footprint Footprint
	// companions gather the output of the engines that run together with this one.
	companions []Output
	clock      microphoneClock
	// ruling is nil unless the engine has a deployed rule.
	ruling *ruling
	// lead is the number of samples that the engine had before the stream.
	lead int64
}

// Start opens the engine at a setting. An engine that scores then reports
// every step whose score reaches the setting, or under a deployed rule every detection.
func (e *Engine) Start(ctx context.Context, setting float64) (*Session, error) {
	return e.start(ctx, opening{Setting: setting})
}

func (e *Engine) start(ctx context.Context, request opening) (*Session, error) {
	request.Action, request.FrameLength, request.Scores = actionOpen, e.Info.FrameLength, e.Info.Scores
	request.Measured, request.Service = e.Info.Measured, e.Info.Service != ""
	request.Floor = 1
	if e.Info.Scores {
		request.Floor = e.Floor(request.Setting)
	}
	p, reply, err := e.begin(ctx, request)
	if err != nil {
		return nil, err
	}
	s := &Session{ctx: ctx, engine: e, process: p, loadTime: reply.LoadTime, companions: make([]Output, len(request.Companions))}
	var lead int
	if e.primed {
		lead = e.Info.Memory
	}
	if e.Rule != nil {
		lead = int(e.Rule.Lead)
		s.ruling, err = e.startRuling(ctx, request.Setting)
	}
	if err == nil {
		err = s.leadIn(lead)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// leadIn gives the engine silence that is no part of the stream, and drops its steps.
func (s *Session) leadIn(samples int) error {
	s.lead += int64(samples)
	for silence := range slices.Chunk(make([]int16, samples), audio.SampleRate) {
		if _, err := s.send(block{PCM: pcm.Bytes(silence)}); err != nil {
			return err
		}
	}
	return nil
}

// PID is the worker's process ID.
func (s *Session) PID() int { return s.process.PID() }

// LoadTime is how long the engine took to open, its library included.
func (s *Session) LoadTime() time.Duration { return s.loadTime }

// Footprint is the memory of a plug-in or a measured service. It is zero for other engines.
func (s *Session) Footprint() Footprint { return s.footprint }

// Feed continues the stream with up to a second of samples. A partial frame
// waits for the next call. After an error the worker is gone. A service's steps
// may come with a later call, or with Finish.
func (s *Session) Feed(samples []int16) (Output, error) { return s.feed(samples, false) }

// FeedTimed is like Feed, and also times each frame.
func (s *Session) FeedTimed(samples []int16) (Output, error) { return s.feed(samples, true) }

// Finish ends the stream, and returns the steps that a service still owed.
func (s *Session) Finish() (Output, error) {
	if s.engine.Info.Service == "" {
		return Output{}, nil
	}
	if s.paced() {
		return s.sendPaced(block{Last: true})
	}
	return s.sendUnpaced(block{Last: true})
}

func (s *Session) paced() bool { return s.engine.Info.RealTime && !s.engine.live }

func (s *Session) feed(samples []int16, timed bool) (Output, error) {
	b := block{PCM: pcm.Bytes(samples), Timed: timed}
	switch {
	case s.paced():
		return s.feedPaced(samples, timed)
	case s.engine.Info.Service != "":
		return s.sendUnpaced(b)
	}
	out, err := s.send(b)
	for i := range out.Steps {
		out.Steps[i].End -= s.lead
	}
	if err == nil && s.ruling != nil {
		err = s.ruling.apply(samples, &out)
	}
	return out, err
}

func (s *Session) send(b block) (Output, error) {
	var reply processed
	if err := s.engine.exchange(s.process, b, &reply, &reply.Failure); err != nil {
		return Output{}, err
	}
	s.memory, s.footprint = reply.Memory, reply.Footprint
	for i, out := range reply.Companions {
		s.companions[i].Add(out)
	}
	return reply.Output, nil
}

// Close ends the worker.
func (s *Session) Close() {
	s.process.Stop()
	s.ruling.close()
}
