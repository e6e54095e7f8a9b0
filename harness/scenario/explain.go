package scenario

import (
	"context"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/python"
	"github.com/piwwbench/piwwbench/metrics"
)

// A moment is what a loop was doing at some audio time.
type moment struct {
	seconds float64
	state   string
	idle    bool
}

func (r *rig) observe(l listener.Listener) {
	r.moments = append(r.moments, moment{r.now(), l.State(), l.Idle()})
}

// doing puts the ports' states into words.
var doing = map[string]string{
	"calibrating":  "calibrating, as it does for the first 1.92 s and for 0.96 s after a command",
	"pre_wake_vad": "waiting for its VAD to hear speech",
	"sleeping":     "asleep",
	"wake_up":      "waiting for the wake-up word",
	"recording":    "in recording mode",
	"continuous":   "listening continuously, with no wake word",
	"confirmation": "playing its start sound",
	"before_cmd":   "waiting for a command",
	"in_cmd":       recordingCommand,
	"after_cmd":    recordingCommand,
	"in_command":   recordingCommand,
}

const recordingCommand = "recording a command"

func (m moment) String() string {
	if words, ok := doing[m.state]; ok {
		return words
	}
	if m.idle {
		return "waiting for it: was it muted, or did a verifier reject the word?"
	}
	return "in the state " + m.state
}

// explain tells apart the causes that the messages cannot: an engine that does
// not hear the word, a loop that was not listening, and audio that ends too soon.
func (r *rig) explain(ctx context.Context) []string {
	var notes []string
	if !slices.Contains(r.opts.own(r.scenario), python.OwnWakeWord) {
		notes = r.explainWakeWord(ctx)
	}
	if last := r.moments[len(r.moments)-1]; !last.idle && recording(r.result.Messages) {
		notes = append(notes, fmt.Sprintf("the audio ended at %.2f s while the listener was %v: add silence at the end", last.seconds, last))
	}
	return notes
}

func (r *rig) explainWakeWord(ctx context.Context) (notes []string) {
	s := r.scenario
	wanted := slices.ContainsFunc(s.expected(r.kind), func(e expectations) bool { return e.wants(bus.WakeWord) })
	if !wanted && len(r.result.Messages) > 0 || s.ignores(bus.WakeWord) {
		return nil
	}
	hearer, times := "wake_at has the word", s.WakeAt
	if r.engine != nil {
		setting, _ := r.engine.Setting()
		var err error
		if times, err = r.hearAlone(ctx, setting); err != nil {
			return []string{fmt.Sprintf("%s failed on this audio by itself: %v", r.engine.Label, err)}
		}
		if len(times) == 0 {
			return []string{fmt.Sprintf("%s does not hear %q in this audio at the setting %g, even without a listener: check the keyword and the recording, or try another setting",
				r.engine.Label, r.keyword, setting)}
		}
		hearer = fmt.Sprintf("without a listener, %s hears %q", r.engine.Label, r.keyword)
	}
	for _, t := range times {
		// The classic loop notices a hit late, and an engine that has been fed otherwise fires at another frame.
		woke := slices.ContainsFunc(r.result.Messages, func(c metrics.Captured) bool {
			return c.Type == bus.WakeWord && c.Seconds > float64(t)-0.5 && c.Seconds < float64(t)+0.5
		})
		if i := slices.IndexFunc(r.moments, func(m moment) bool { return m.seconds >= float64(t) }); !woke && i >= 0 {
			notes = append(notes, fmt.Sprintf("%s at %.2f s, when the listener was %v", hearer, t, r.moments[i]))
		}
	}
	return notes
}

// hearAlone gives the detections of a fresh engine that is fed all the audio.
func (r *rig) hearAlone(ctx context.Context, setting float64) (times []seconds, err error) {
	out, err := r.engine.Run(ctx, setting, audio.FromSamples(r.samples))
	debouncer := r.engine.Debouncer()
	for _, step := range out.Steps {
		if debouncer.Detect(step.End) {
			times = append(times, seconds(audio.Seconds(step.End)))
		}
	}
	return times, err
}
