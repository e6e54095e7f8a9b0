package watch

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/worker"
	"github.com/piwwbench/piwwbench/metrics"
)

const (
	// queueBlocks is two seconds of a microphone's blocks.
	queueBlocks = 25
	// A worker that fails is restarted after firstBackOff, and after twice as
	// long each time, until it has once stayed up for lastBackOff.
	firstBackOff = time.Second
	lastBackOff  = time.Minute
	// factorMemory is the time constant of the real-time factor, in seconds of audio.
	factorMemory = 60
)

type queued struct {
	Block
	start   int64
	arrived time.Time
}

// A listener keeps one engine running on the watch's audio.
type listener struct {
	opts      *Options
	engine    *worker.Engine
	queue     chan queued
	debouncer metrics.Debouncer

	mu                     sync.Mutex
	state                  metrics.LiveEngine
	dropped                int64 // samples
	dropWarned             time.Time
	recentCPU, recentAudio float64
}

func (l *listener) update(change func(*metrics.LiveEngine)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.state)
}

func (l *listener) offer(ctx context.Context, q queued) {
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
		if l.drop(q); time.Since(l.dropWarned) > time.Minute {
			l.dropWarned = time.Now()
			l.opts.Log.Warn("an engine cannot keep up, and is losing audio", "engine", l.engine.Label)
		}
	}
}

func (l *listener) drop(q queued) {
	l.update(func(s *metrics.LiveEngine) {
		l.dropped += int64(len(q.Samples))
		s.DroppedFrames = l.dropped / int64(l.engine.Info.FrameLength)
	})
}

// run returns when the queue is closed and empty, or ctx ends. It calls loaded
// once the first worker has started or failed.
func (l *listener) run(ctx context.Context, loaded func()) {
	for wait := firstBackOff; ; wait = min(2*wait, lastBackOff) {
		started := time.Now()
		err := l.listen(ctx, loaded)
		if loaded(); err == nil || ctx.Err() != nil {
			return
		}
		if time.Since(started) > lastBackOff {
			wait = firstBackOff
		}
		l.update(func(s *metrics.LiveEngine) { s.Problem = err.Error() })
		l.opts.Log.Error("engine failed", "engine", l.engine.Label, "reason", err, "until_restart", wait)
		if !l.discardFor(ctx, wait) {
			return
		}
		l.update(func(s *metrics.LiveEngine) { s.Restarts++ })
	}
}

// discardFor drops what arrives during d, and reports whether the watch is still going.
func (l *listener) discardFor(ctx context.Context, d time.Duration) bool {
	for timeout := time.After(d); ; {
		select {
		case q, ok := <-l.queue:
			if !ok {
				return false
			}
			l.drop(q)
		case <-timeout:
			return true
		case <-ctx.Done():
			return false
		}
	}
}

func (l *listener) listen(ctx context.Context, loaded func()) error {
	session, err := l.engine.Start(ctx, l.state.Setting)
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
			if at := q.start + int64(len(q.Samples)) + step.End - fed; l.debouncer.Detect(at) {
				l.detect(q, at, step.Score)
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
	}
	out, err := session.Finish()
	report(out)
	return err
}

func (l *listener) account(out worker.Output, memory worker.Footprint) {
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
			s.FrameSeconds += t.Seconds()
			for i, bound := range metrics.FrameBuckets {
				if t.Seconds() <= bound {
					s.FrameCounts[i]++
				}
			}
		}
	})
}

func (l *listener) detect(q queued, at int64, score float64) {
	d := Detection{Engine: l.engine.Label, Seconds: audio.Seconds(at), Time: q.arrived, File: q.File}
	if l.engine.Info.Scores {
		d.Score = &score
	}
	l.update(func(s *metrics.LiveEngine) { s.Detections, s.LastDetection = s.Detections+1, d.Time })
	if l.opts.OnDetection != nil {
		l.opts.OnDetection(d)
	}
}
