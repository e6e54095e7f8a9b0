package watch

import (
	"cmp"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
)

// A cue is a reason to save a clip. Cues that lie close together make one event. Times are in samples of the watch's audio.
type cue struct {
	kind cueKind
	at   int64
	time time.Time
	// lane is the engine's index, and origin where its frames are counted from. A press has neither.
	lane   int
	origin int64
}

// cueKind orders the cues by how well each places the word.
type cueKind int

const (
	pressed cueKind = iota
	closeCall
	detected
)

const (
	// sameWord is how long after one engine's detection another's is of the same word.
	sameWord = audio.SampleRate * 3 / 2
	// related is how far from an event a press or a close call belongs to it. A score takes a while to rise and to fall.
	related = 3 * audio.SampleRate
	// A clip goes on for afterMark, and for afterLast beyond its last detection.
	afterMark, afterLast = audio.SampleRate * 3 / 2, audio.SampleRate / 2
)

// An event is the cues of one moment.
type event struct {
	// mark is the first of its best cues.
	mark cue
	cues []cue
	// previous is the mark of the last event before it on which an engine fired.
	previous int64
	// before and after are the marks of its neighbours of any kind, or 0 where none is known.
	before, after int64
}

func (e *event) takes(c cue) bool {
	if c.kind == detected && e.mark.kind == detected {
		return c.at-e.mark.at <= sameWord
	}
	return c.at-e.mark.at <= related
}

func (e *event) add(c cue) {
	if e.cues == nil || c.kind > e.mark.kind {
		e.mark = c
	}
	e.cues = append(e.cues, c)
}

// hasDetection reports whether an engine fired.
func (e *event) hasDetection(lane int) bool {
	return slices.ContainsFunc(e.cues, func(c cue) bool { return c.kind == detected && c.lane == lane })
}

func (e *event) end() int64 {
	end := e.mark.at + afterMark
	for _, c := range e.cues {
		if c.kind == detected {
			end = max(end, c.at+afterLast)
		}
	}
	return end
}

// A gatherer makes events of cues, which each engine reports at its own pace.
type gatherer struct {
	waiting []cue
	open    *event
	// fired is the mark of the last event on which an engine fired.
	fired int64
	// last is the mark of the last event of any kind.
	last int64
}

// advance takes the time up to which all cues have come, and returns the events that no later cue can join.
func (g *gatherer) advance(horizon int64) (done []*event) {
	finish := func() {
		done = append(done, g.open)
		g.last = g.open.mark.at
		if g.open.mark.kind == detected {
			g.fired = g.open.mark.at
		}
		g.open = nil
	}
	slices.SortStableFunc(g.waiting, func(a, b cue) int { return cmp.Compare(a.at, b.at) })
	for ; len(g.waiting) > 0 && g.waiting[0].at <= horizon; g.waiting = g.waiting[1:] {
		if g.open != nil && !g.open.takes(g.waiting[0]) {
			g.open.after = g.waiting[0].at
			finish()
		}
		if g.open == nil {
			g.open = &event{previous: g.fired, before: g.last}
		}
		g.open.add(g.waiting[0])
	}
	if g.open != nil && horizon > g.open.mark.at+related {
		finish()
	}
	return done
}
