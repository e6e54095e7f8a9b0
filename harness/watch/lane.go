package watch

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/retry"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

const (
	// queueBlocks is two seconds of a microphone's blocks.
	queueBlocks = 25
	// longestRestart is the longest wait before a worker that failed is started again.
	longestRestart = time.Minute
	// factorMemory is the time constant of the real-time factor, in seconds of audio.
	factorMemory = 60
)

// frameBuckets are in seconds.
var frameBuckets = []float64{0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.08, 0.25}

type queued struct {
	Block
	start   int64
	arrived time.Time
	muted   bool
}

func (q queued) end() int64 { return q.start + int64(len(q.Samples)) }

// A lane keeps one engine running on the watch's audio.
type lane struct {
	opts      *Options
	engine    *worker.Engine
	queue     chan queued
	debouncer *trigger.Debouncer
	// recorder is nil without captures, and knows the lane by its index.
	recorder *recorder
	index    int

	mu                     sync.Mutex
	state                  metrics.LiveEngine
	dropped                int64 // samples
	dropWarned             time.Time
	recentCPU, recentAudio float64
}

func newLane(opts *Options, e *worker.Engine) (*lane, error) {
	setting, err := e.Setting()
	if err != nil {
		return nil, err
	}
	if !opts.Lossless {
		e = e.Live()
	}
	return &lane{opts: opts, engine: e, debouncer: e.Debouncer(), state: metrics.LiveEngine{
		Engine: e.Label, Runtime: e.Info.Runtime, Setting: setting, Measured: metrics.Measured(e.Info.Measured),
		FrameTimes: metrics.NewHistogram(frameBuckets...),
	}}, nil
}

func (l *lane) update(change func(*metrics.LiveEngine)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.state)
}

func (l *lane) offer(ctx context.Context, q queued) {
	if l.opts.Lossless {
		select {
		case l.queue <- q:
		case <-ctx.Done():
		}
		return
	}
	select {
	case l.queue <- q:
	default:
		l.drop(q)
		if time.Since(l.dropWarned) > time.Minute {
			l.dropWarned = time.Now()
			l.opts.Log.Warn("an engine cannot keep up, and is losing audio", "engine", l.engine.Label)
		}
	}
}

func (l *lane) drop(q queued) {
	l.update(func(s *metrics.LiveEngine) {
		l.dropped += int64(len(q.Samples))
		s.DroppedFrames = l.dropped / int64(l.engine.Info.FrameLength)
	})
}

// run returns when the queue is closed and empty, or ctx ends. It calls loaded
// once the first worker has started or failed.
func (l *lane) run(ctx context.Context, loaded func()) {
	backoff := retry.Backoff{Longest: longestRestart}
	for {
		err := l.listen(ctx, loaded)
		loaded()
		if err == nil || ctx.Err() != nil {
			return
		}
		wait := backoff.Next()
		l.update(func(s *metrics.LiveEngine) { s.Problem = err.Error() })
		l.opts.Log.Error("engine failed", "engine", l.engine.Label, "reason", err, "until_restart", wait)
		if !l.discardFor(ctx, wait) {
			return
		}
		l.update(func(s *metrics.LiveEngine) { s.Restarts++ })
	}
}

// discardFor drops what arrives during d, and reports whether the watch is still going.
func (l *lane) discardFor(ctx context.Context, d time.Duration) bool {
	for timeout := time.After(d); ; {
		select {
		case q, ok := <-l.queue:
			if !ok {
				return false
			}
			l.drop(q)
			if l.recorder != nil {
				l.recorder.passed(l.index, q.end())
			}
		case <-timeout:
			return true
		case <-ctx.Done():
			return false
		}
	}
}

func (l *lane) listen(ctx context.Context, loaded func()) error {
	session, err := l.engine.Primed().Start(ctx, l.state.Setting)
	if err != nil {
		return err
	}
	l.update(func(s *metrics.LiveEngine) { s.PID = session.PID() })
	defer l.update(func(s *metrics.LiveEngine) { s.PID, s.ResidentBytes = 0, 0 })
	defer session.Close()
	loaded()

	var fed int64
	var q queued
	report := func(out worker.Output) {
		l.account(out, session.Footprint())
		for _, step := range out.Steps {
			// The engine counts only what it was fed; the watch's clock runs on through drops.
			if origin := q.end() - fed; l.debouncer.Detect(origin + step.End) {
				l.detect(q, origin, step)
			}
		}
	}
	for q = range l.queue {
		out, err := session.FeedTimed(q.Samples)
		if err != nil {
			if ctx.Err() == nil {
				l.drop(q)
			}
			return err
		}
		fed += int64(len(q.Samples))
		report(out)
		if l.recorder != nil {
			l.recorder.listened(cue{at: q.end(), time: q.arrived, lane: l.index, origin: q.end() - fed}, q, out.MaxScore)
		}
	}
	out, err := session.Finish()
	report(out)
	return err
}

func (l *lane) account(out worker.Output, memory worker.Footprint) {
	seconds := audio.Seconds(int64(out.Frames * l.engine.Info.FrameLength))
	l.update(func(s *metrics.LiveEngine) {
		// A plug-in or a service also works between frames.
		s.CPUSeconds, l.recentCPU = s.CPUSeconds+out.CPU.Seconds(), l.recentCPU+out.CPU.Seconds()
		if out.Frames == 0 {
			return
		}
		s.Problem, s.ResidentBytes = "", memory.Resident
		s.AudioSeconds += seconds
		s.Frames += uint64(out.Frames)
		decay := math.Exp(-seconds / factorMemory)
		l.recentCPU, l.recentAudio = l.recentCPU*decay, (l.recentAudio+seconds)*decay
		s.RealTimeFactor = l.recentCPU / l.recentAudio
		for _, t := range out.FrameTimes {
			s.FrameTimes.Add(t.Seconds())
		}
	})
}

func (l *lane) detect(q queued, origin int64, step worker.Step) {
	at := origin + step.End
	if l.recorder != nil {
		l.recorder.note(cue{kind: detected, at: at, time: q.arrived, lane: l.index, origin: origin})
	}
	d := Detection{Engine: l.engine.Label, Seconds: audio.Seconds(at), Time: q.arrived, File: q.File}
	if l.engine.Info.Scores {
		d.Score = &step.Score
	}
	l.update(func(s *metrics.LiveEngine) { s.Detections, s.LastDetection = s.Detections+1, d.Time })
	if l.opts.OnDetection != nil {
		l.opts.OnDetection(d)
	}
}
