// Package worker runs engines in processes of their own.
//
// Native libraries abort, hang, print and keep global state. A worker contains
// all that, and makes CPU and memory attributable. Every run gets a new
// process, so no run can affect another.
//
// A worker is this same program started again, which must therefore call [Main].
// [Prepare] finds out whether an engine can run, and [Engine.Run] feeds it audio.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/home"
	"github.com/piwwbench/piwwbench/internal/pcm"
)

// DefaultTimeout is how long an engine may take to load, or over one second of audio.
const DefaultTimeout = 30 * time.Second

// Options apply to all the workers of a command.
type Options struct {
	// Home is where engines are installed: by default $PIWWBENCH_HOME or the XDG data folder.
	Home string
	// Timeout is DefaultTimeout when zero. An engine that exceeds it is killed.
	Timeout time.Duration
}

func (o Options) withDefaults() Options {
	return Options{Home: cmp.Or(o.Home, home.Dir()), Timeout: cmp.Or(o.Timeout, DefaultTimeout)}
}

// An Engine is a spec and a keyword that have been found to have a model.
// It is safe for concurrent use.
type Engine struct {
	// Label is the engine's name in results.
	Label string
	Spec  engines.Spec
	Info  engines.Info

	config  engines.Config
	timeout time.Duration
	secrets []string
}

// Prepare describes an engine, in a worker.
func Prepare(ctx context.Context, spec engines.Spec, keyword string, opts Options) (*Engine, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	opts = opts.withDefaults()
	e := &Engine{
		Label:   cmp.Or(spec.Label, spec.Name),
		Spec:    spec,
		config:  engines.Config{Keyword: engines.NormalKeyword(keyword), Home: opts.Home, Options: spec.Options},
		timeout: opts.Timeout,
	}
	if d, _ := engines.Lookup(spec.Name); d.Secrets != nil {
		e.secrets = d.Secrets(e.config)
	}
	p, reply, err := e.begin(ctx, opening{Action: actionDescribe})
	if err != nil {
		return nil, err
	}
	p.Stop()
	e.Info = reply.Info
	return e, nil
}

// Inventory asks an engine what it has installed, in a worker.
func Inventory(ctx context.Context, name string, opts Options) (engines.Inventory, error) {
	opts = opts.withDefaults()
	e := &Engine{Spec: engines.Spec{Name: name}, config: engines.Config{Home: opts.Home}, timeout: opts.Timeout}
	p, reply, err := e.begin(ctx, opening{Action: actionInventory})
	if err == nil {
		p.Stop()
	}
	return reply.Inventory, err
}

func (e *Engine) begin(ctx context.Context, request opening) (*child.Process, opened, error) {
	var reply opened
	if !mainCalled.Load() {
		return nil, reply, errors.New("this program must call worker.Main at the start of main or TestMain")
	}
	p, err := child.Start(ctx, role)
	if err != nil {
		return nil, reply, err
	}
	request.Engine, request.Config = e.Spec.Name, e.config
	if err := e.exchange(p, request, &reply, &reply.Failure); err != nil {
		return nil, reply, err
	}
	return p, reply, nil
}

// exchange makes one round trip. After an error the worker has been stopped.
func (e *Engine) exchange(p *child.Process, request, reply any, reported **failure) error {
	err := p.Send(request, e.timeout)
	if err == nil {
		err = p.Receive(reply, e.timeout)
	}
	if err == nil && *reported == nil {
		return nil
	}
	p.Stop()
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return explain(err, *reported, p.Printed(), e.secrets)
}

// Setting is the one setting to use where there is no sweep.
func (e *Engine) Setting() (float64, error) {
	switch len(e.Spec.Settings) {
	case 0:
		return e.Info.DefaultSetting, nil
	case 1:
		return e.Spec.Settings[0], nil
	}
	return 0, fmt.Errorf("%s: this command takes one setting, not %d", e.Label, len(e.Spec.Settings))
}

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
}

// A Session is a fresh engine in a running worker. It must be closed.
type Session struct {
	engine  *Engine
	process *child.Process
}

// Start opens the engine at a setting. An engine that scores then reports
// every step whose score reaches the setting.
func (e *Engine) Start(ctx context.Context, setting float64) (*Session, error) {
	request := opening{Action: actionOpen, Setting: setting, FrameLength: e.Info.FrameLength, Scores: e.Info.Scores, Floor: 1}
	if e.Info.Scores {
		request.Floor = setting
	}
	p, _, err := e.begin(ctx, request)
	if err != nil {
		return nil, err
	}
	return &Session{e, p}, nil
}

// Feed continues the stream with up to a second of samples. A partial frame
// waits for the next call. After an error the worker is gone.
func (s *Session) Feed(samples []int16) (Output, error) {
	var reply processed
	if err := s.engine.exchange(s.process, block{PCM: pcm.Bytes(samples)}, &reply, &reply.Failure); err != nil {
		return Output{}, err
	}
	return Output{Steps: reply.Steps, Frames: reply.Frames, MaxScore: reply.MaxScore, CPU: reply.CPU}, nil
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
	var total Output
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
