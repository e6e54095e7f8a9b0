// Package detect runs one engine at one setting on files, fresh for each file.
package detect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines/worker"
)

// Options adjust a run.
type Options struct {
	// Pad is the silence added on both sides of each file.
	Pad time.Duration
	// Jobs is how many files are processed at once: by default one for each core. A service gets one.
	Jobs int
}

// A Result is the outcome for one file. It has Detections, which may be
// empty, or else an Error that says why the file could not be read.
type Result struct {
	File       string      `json:"file"`
	Detections []Detection `json:"detections,omitzero"`
	// MaxScore is there for an engine that scores.
	MaxScore *float64 `json:"max_score,omitempty"`
	Error    string   `json:"error,omitempty"`
}

// A Detection is timed at the end of the detecting frame, padding included.
type Detection struct {
	Seconds float64 `json:"seconds"`
}

// An EngineError is the failure of the engine on a file. It ends the run.
type EngineError struct {
	File string
	Err  error
}

func (e *EngineError) Error() string { return fmt.Sprintf("on %s: %v", e.File, e.Err) }
func (e *EngineError) Unwrap() error { return e.Err }

// Run calls emit for every clip, in order.
func Run(ctx context.Context, e *worker.Engine, sets []*dataset.Dataset, opts Options, emit func(Result) error) error {
	setting, err := e.Setting()
	if err != nil {
		return err
	}
	if opts.Pad < 0 || opts.Pad > time.Minute {
		return fmt.Errorf("padding of %v is outside 0 to 1m", opts.Pad)
	}
	if opts.Pad < time.Second {
		e = e.Primed()
	}
	jobs := cmp.Or(max(0, opts.Jobs), runtime.GOMAXPROCS(0))
	if e.Info.Service != "" {
		jobs = 1
	}
	var tasks []task
	for _, set := range sets {
		for _, s := range set.Skipped {
			tasks = append(tasks, func(context.Context) (Result, error) { return Result{File: s.File, Error: s.Reason}, nil })
		}
		for _, clip := range set.Clips {
			tasks = append(tasks, func(ctx context.Context) (Result, error) { return one(ctx, e, setting, set, clip, opts.Pad) })
		}
	}
	return inOrder(ctx, tasks, jobs, emit)
}

// A task deals with one file. Its error is the engine's.
type task func(context.Context) (Result, error)

// inOrder runs up to jobs tasks at once, and leaves none running when it returns.
func inOrder(ctx context.Context, tasks []task, jobs int, emit func(Result) error) error {
	type outcome struct {
		Result
		err error
	}
	var started sync.WaitGroup
	defer started.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var running []chan outcome // oldest first
	for len(tasks)+len(running) > 0 {
		for len(tasks) > 0 && len(running) < jobs {
			next, done := tasks[0], make(chan outcome, 1)
			tasks, running = tasks[1:], append(running, done)
			started.Go(func() {
				result, err := next(ctx)
				done <- outcome{result, err}
			})
		}
		o := <-running[0]
		running = running[1:]
		if o.err != nil {
			return cmp.Or[error](ctx.Err(), &EngineError{o.File, o.err})
		}
		if err := emit(o.Result); err != nil {
			return err
		}
	}
	return nil
}

func one(ctx context.Context, e *worker.Engine, setting float64, set *dataset.Dataset, clip dataset.Clip, pad time.Duration) (Result, error) {
	result := Result{File: set.File(clip)}
	unreadable := func(reason error) Result { return Result{File: result.File, Error: reason.Error()} }
	dec, err := set.Open(clip)
	if err != nil {
		return unreadable(err), nil
	}
	defer dec.Close()
	// Padding must not make an empty file pass for silence.
	first, err := audio.Append(nil, dec, 1)
	if err != nil || len(first) == 0 {
		return unreadable(cmp.Or(err, dataset.ErrNoAudio)), nil
	}
	out, err := e.Run(ctx, setting, audio.Concat(audio.Silence(pad), audio.FromSamples(first), dec, audio.Silence(pad)))
	if _, badAudio := errors.AsType[worker.SourceError](err); badAudio {
		return unreadable(err), nil
	}
	if err != nil {
		return result, err
	}
	result.Detections = []Detection{}
	debouncer := e.Debouncer()
	for _, step := range out.Steps {
		if debouncer.Detect(step.End) {
			result.Detections = append(result.Detections, Detection{audio.Seconds(step.End)})
		}
	}
	if e.Info.Scores {
		result.MaxScore = &out.MaxScore
	}
	return result, nil
}
