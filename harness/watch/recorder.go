package watch

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/engines/worker"
)

const (
	// mostBehind is how far an engine may be behind the input before its cues are not waited for. An unpaced replay's queue is shorter.
	mostBehind = 30 * audio.SampleRate
	// remembered is enough audio for an event of an engine that is that far behind.
	remembered = mostBehind + longestLead + 2*related
	// waitingClips bounds what a slow disk can hold up.
	waitingClips = 16
)

// A recorder saves a clip of each event. It is the only part of a watch that stores what a microphone heard.
// The audio's goroutine and each engine's report to it, and it works the disk in a goroutine of its own.
type recorder struct {
	opts  *Options
	ears  []*ear
	clips chan clip

	mu sync.Mutex
	// recent is the audio that ends at position.
	recent   []int16
	position int64
	gatherer
}

// An ear is what a recorder knows of one engine.
type ear struct {
	engine *worker.Engine
	capture.Engine
	// closeScore is the least score of a close call.
	closeScore float64
	// reached is how far it has come in the audio, and heard has its latest blocks.
	reached int64
	heard   []heardBlock
}

type heardBlock struct {
	end   int64
	score float64
}

func newRecorder(opts *Options, lanes []*lane) *recorder {
	r := &recorder{opts: opts}
	for _, l := range lanes {
		e := &ear{engine: l.engine, Engine: identify(l.engine, l.state.Setting, opts.Input.Source()), closeScore: math.Inf(1)}
		// A tenth of a sweep is about the same step for every engine, however its scores crowd together.
		if laxer := e.settingsBeyond(false); opts.CloseCalls && l.engine.Info.Scores && len(laxer) > 0 {
			e.closeScore = laxer[min(len(l.engine.Info.Sweep)/10, len(laxer)-1)]
		}
		r.ears = append(r.ears, e)
	}
	return r
}

func identify(e *worker.Engine, setting float64, source string) capture.Engine {
	spec := e.Spec.Shown()
	spec.Label, spec.Settings = "", nil
	id := capture.Engine{
		Label: e.Label, Keyword: e.Keyword(), Spec: spec.String(), Setting: setting, Source: source,
		Model: filepath.Base(cmp.Or(spec.Options["model"], "built in")), SHA256: e.Info.Files["model"],
	}
	if e.Rule != nil {
		id.Rule = e.Rule.Upstream
	}
	return id
}

// settingsBeyond lists the sweep's stricter or laxer settings, the nearest first.
func (e *ear) settingsBeyond(stricter bool) []float64 {
	sweep := slices.Clone(e.engine.Info.Sweep)
	if stricter {
		slices.Reverse(sweep)
	}
	onwards := cmp.Compare(sweep[len(sweep)-1], sweep[0])
	return slices.DeleteFunc(sweep, func(s float64) bool { return onwards == 0 || cmp.Compare(s, e.Setting) != onwards })
}

// during lists the blocks that the engine heard of an event. It leaves out those in which a score may still be high from the word before.
func (e *ear) during(ev *event) []heardBlock {
	from := min(max(ev.mark.at-related, ev.previous+sameWord), ev.mark.at)
	first := slices.IndexFunc(e.heard, func(b heardBlock) bool { return b.end >= from })
	if first < 0 {
		return nil
	}
	last := first
	for last+1 < len(e.heard) && e.heard[last].end < ev.mark.at+sameWord {
		last++
	}
	return e.heard[first : last+1]
}

// start begins a run of the watch. The function that it returns ends it, once the engines have stopped, and saves what is left.
func (r *recorder) start(ctx context.Context) (stop func()) {
	r.clips = make(chan clip, waitingClips)
	var saving sync.WaitGroup
	saving.Go(func() { r.save(ctx) })
	return func() {
		r.mu.Lock()
		r.cut(math.MaxInt64)
		r.recent = nil // the next run's audio does not follow this
		r.mu.Unlock()
		close(r.clips)
		saving.Wait()
	}
}

func (r *recorder) save(ctx context.Context) {
	folder := r.opts.Captures
	var complained time.Time
	complain := func(err error) {
		if err != nil && time.Since(complained) > time.Minute {
			complained = time.Now()
			r.opts.Log.Error("cannot save captures", "reason", err)
		}
	}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case c, more := <-r.clips:
			if !more {
				complain(folder.Flush())
				return
			}
			// Trying the engines again must not cost the clips that wait.
			hurried := len(r.clips) > waitingClips/2 && !r.opts.Lossless
			complain(folder.Save(c.finish(ctx, hurried)))
		case <-tick.C:
			if folder.Due() {
				complain(folder.Flush())
			}
		}
	}
}

// hear takes the watch's audio, before the engines do.
func (r *recorder) hear(samples []int16) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.recent) > remembered+remembered/4 {
		r.recent = r.recent[:copy(r.recent, r.recent[len(r.recent)-remembered:])]
	}
	r.recent = append(r.recent, samples...)
	r.position += int64(len(samples))
	horizon := r.position
	for _, e := range r.ears {
		horizon = min(horizon, e.reached)
	}
	r.cut(max(horizon, r.position-mostBehind))
}

// listened says that an engine has heard a block, after any detection in it has been noted.
func (r *recorder) listened(c cue, q queued, score float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.ears[c.lane]
	e.reached = c.at
	e.heard = append(e.heard, heardBlock{c.at, score})
	for e.heard[0].end < c.at-remembered {
		e.heard = e.heard[1:]
	}
	if score >= e.closeScore {
		c.kind = closeCall
		r.waiting = append(r.waiting, c)
	}
	// A muted microphone would make any rate look good.
	if !q.muted {
		r.opts.Captures.Count(e.Engine, audio.Seconds(int64(len(q.Samples))), 0)
	}
}

// passed says that an engine is down, and will report nothing before a time.
func (r *recorder) passed(lane int, at int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ears[lane].reached = at
}

func (r *recorder) note(c cue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.kind == pressed {
		c.at = r.position
	}
	r.waiting = append(r.waiting, c)
}

// cut hands on the events that are complete. It needs the lock.
func (r *recorder) cut(horizon int64) {
	for _, e := range r.advance(horizon) {
		if e.mark.kind != detected && !r.opts.CloseCalls {
			continue
		}
		c := r.clipOf(e)
		if e.mark.at < c.from {
			continue // the engine is so far behind that the word is forgotten, and it counts as unknown
		}
		if r.opts.Lossless {
			r.clips <- c
			continue
		}
		select {
		case r.clips <- c:
		default: // it counts as unknown
		}
	}
}

func (r *recorder) clipOf(e *event) clip {
	oldest := r.position - int64(len(r.recent))
	from := max(e.mark.at-longestLead, oldest)
	end := max(min(e.end(), r.position), from)
	c := clip{event: e, from: from, samples: slices.Clone(r.recent[from-oldest : end-oldest])}
	for lane, ear := range r.ears {
		fired := e.hasDetection(lane)
		h := capture.Hearing{Engine: ear.Engine, Fired: fired}
		blocks := ear.during(e)
		if ear.engine.Info.Scores && len(blocks) > 0 {
			h.Score = new(slices.MaxFunc(blocks, func(a, b heardBlock) int { return cmp.Compare(a.score, b.score) }).score)
		}
		if fired {
			r.opts.Captures.Count(ear.Engine, 0, 1)
		}
		// An engine that was down has missed nothing.
		if fired || len(blocks) > 0 {
			c.ears = append(c.ears, ear)
			c.hearings = append(c.hearings, h)
		}
	}
	return c
}
