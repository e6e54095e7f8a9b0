package bench

import (
	"sync"
	"time"
)

// Progress is how far the computing has come. Passes that were stored already do not count.
type Progress struct {
	// Left is the estimated time to go, or zero while that is unknown. It
	// changes as settings are added and stopped, and when an engine fails.
	Left time.Duration

	share float64
}

// Share is the part that is done, from 0 to 1. It never falls: when work is added, it rises more slowly.
func (p Progress) Share() float64 { return p.share }

// A tracker estimates the time left from each engine's own pace, since engines
// differ tenfold and a resumed run may need only one of them.
type tracker struct {
	report func(Progress)
	jobs   int
	// whenLong is called once, if the time left is over half an hour.
	whenLong func(left time.Duration)

	mu       sync.Mutex
	engines  map[string]*pace
	reported time.Time
	// share is as last reported, and since is the audio that has been done after that.
	share, since float64
}

type pace struct {
	done, total float64 // seconds of audio
	spent       time.Duration
}

func newTracker(opts Options) *tracker {
	return &tracker{report: opts.Progress, jobs: opts.Jobs, engines: map[string]*pace{}}
}

// expect says how much audio each engine has left.
func (t *tracker) expect(left map[string]time.Duration) {
	for engine := range left {
		if t.engines[engine] == nil {
			t.engines[engine] = &pace{}
		}
	}
	for engine, p := range t.engines {
		p.total = p.done + left[engine].Seconds()
	}
}

func (t *tracker) abandon(engine string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.engines, engine)
}

func (t *tracker) advance(engine string, seconds float64, spent time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.engines[engine]; p != nil {
		seconds = min(seconds, p.total-p.done)
		p.done, p.spent, t.since = p.done+seconds, p.spent+spent, t.since+seconds
	}
	if t.report == nil || t.since <= 0 || time.Since(t.reported) < 200*time.Millisecond {
		return
	}
	audioLeft, left := t.left()
	t.share += (1 - t.share) * t.since / (t.since + audioLeft)
	t.since, t.reported = 0, time.Now()
	if left > 30*time.Minute && t.whenLong != nil {
		t.whenLong(left)
		t.whenLong = nil
	}
	t.report(Progress{Left: left, share: t.share})
}

// left gives the seconds of audio to go, and their time, which is zero until every engine's pace is known.
func (t *tracker) left() (seconds float64, left time.Duration) {
	// Loading dominates the first seconds of audio, and would inflate the estimate.
	const settled = 20
	known := true
	for _, p := range t.engines {
		seconds += max(0, p.total-p.done)
		known = known && p.done >= min(settled, p.total/2)
		if p.done > 0 {
			left += time.Duration(float64(p.spent) * (p.total - p.done) / p.done / float64(t.jobs))
		}
	}
	if !known {
		return seconds, 0
	}
	return seconds, left
}
