package watch

import (
	"context"
	"slices"
	"sort"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/engines"
)

// leads are the lengths of audio before the mark that a clip is tried with. An engine adapts to what it
// hears, so a marginal detection comes again only after a past like the one that it had.
var leads = []int64{4 * audio.SampleRate, 3 * audio.SampleRate, 6 * audio.SampleRate, 8 * audio.SampleRate, longestLead}

const (
	longestLead  = 12 * audio.SampleRate
	shortestLead = 5 * audio.SampleRate / 2
	// grid is a whole number of every built-in engine's steps. A clip that starts on it is cut into the same frames again.
	grid = 7680
)

// A clip is an event with all the audio that it may need.
type clip struct {
	*event
	// samples start at from.
	from    int64
	samples []int16
	// hearings go with ears.
	ears     []*ear
	hearings []capture.Hearing
}

// finish chooses where the clip starts, and tries stricter settings on it. Both run engines, unless it is hurried or ctx has ended.
func (c clip) finish(ctx context.Context, hurried bool) (capture.Event, []int16) {
	if hurried {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		cancel()
	}
	start := c.bestStart(ctx)
	samples := c.samples[start-c.from:]
	for i, e := range c.ears {
		if c.hearings[i].Fired {
			e.tryStricter(ctx, &c.hearings[i], samples)
		}
	}
	return capture.Event{
		Time:    c.mark.time,
		Mark:    audio.Seconds(c.mark.at - start),
		Own:     c.own(start, start+int64(len(samples))),
		Pressed: slices.ContainsFunc(c.cues, func(q cue) bool { return q.kind == pressed }),
		Engines: c.hearings,
	}, samples
}

// own is the part of the audio between two positions that holds no neighbour's word. It is nil if that is all of it.
func (c clip) own(start, end int64) *capture.Part {
	// A word lies within these of its mark.
	const wordStart, wordEnd = audio.SampleRate * 5 / 4, audio.SampleRate / 4
	from, to := start, end
	if c.before > 0 {
		from = max(from, min(c.before+wordEnd, c.mark.at-wordStart))
	}
	if c.after > 0 {
		to = min(to, max(c.after-wordStart, c.mark.at+wordEnd))
	}
	if from == start && to == end {
		return nil
	}
	return &capture.Part{From: audio.Seconds(from - start), To: audio.Seconds(to - start)}
}

// starts lists the places to try. They leave out the event before, which would confuse the label, where there is room.
func (c clip) starts() (starts []int64) {
	for _, lead := range leads {
		start := max(c.mark.at-lead, min(c.previous, c.mark.at-shortestLead))
		start -= ((start-c.mark.origin)%grid + grid) % grid
		if start < c.from {
			start = min(c.from+((c.mark.origin-c.from)%grid+grid)%grid, c.from+int64(len(c.samples)))
		}
		if !slices.Contains(starts, start) {
			starts = append(starts, start)
		}
	}
	return starts
}

// bestStart is the first from which the most engines fire again.
func (c clip) bestStart(ctx context.Context) (best int64) {
	fewest := len(c.ears) + 1
	for _, start := range c.starts() {
		var silent int
		for i, e := range c.ears {
			if !c.hearings[i].Fired {
				continue
			}
			if fires, known := e.fires(ctx, e.Setting, c.samples[start-c.from:]); known && !fires {
				silent++
			}
		}
		if silent < fewest {
			best, fewest = start, silent
		}
		if silent == 0 {
			break
		}
	}
	return best
}

// fires runs a fresh engine as detect does. A service or a plug-in is left alone, since the watch is using it.
func (e *ear) fires(ctx context.Context, setting float64, samples []int16) (fires, known bool) {
	if info := e.engine.Info; ctx.Err() != nil || info.Measured != engines.MeasuredWorker || info.Service != "" {
		return false, false
	}
	out, err := e.engine.Primed().Run(ctx, setting, audio.FromSamples(samples))
	return len(out.Steps) > 0, err == nil
}

func (e *ear) tryStricter(ctx context.Context, h *capture.Hearing, samples []int16) {
	stricter := e.settingsBeyond(true)
	h.Tried = true
	first := sort.Search(len(stricter), func(i int) bool {
		if h.Score != nil && e.engine.Rule == nil {
			return *h.Score < stricter[i]
		}
		fires, known := e.fires(ctx, stricter[i], samples)
		h.Tried = h.Tried && known
		return !fires
	})
	if h.Tried && first < len(stricter) {
		h.SparedAt = &stricter[first]
	}
}
