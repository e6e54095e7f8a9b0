// Package trigger holds the rules that turn firings into detections.
//
// A firing is a frame at which an engine says that it heard the word, or at
// which its score reaches the threshold. One word often gives several in a row.
// A detection is a firing that a [Rule] lets through, and is what wakes a device.
// Times are in samples from the start of the stream.
package trigger

import (
	"math"

	"github.com/piwwbench/piwwbench/audio"
)

// A Rule says how soon a firing can be a new detection.
type Rule struct {
	// HoldOff is the time after a detection in which firings are ignored.
	HoldOff int64
	// Restart makes each ignored firing start the hold-off again, so that an unbroken run of firings is one detection.
	Restart bool
}

var (
	// Standard allows one detection a second. Benchmarks, detect and the watch count by it.
	Standard = Rule{HoldOff: audio.SampleRate}
	// SameWord is for an engine inside a listener. One that scores is still over its threshold when it
	// next hears audio, after the command. It hears nothing meanwhile, so a longer gap would lose real words.
	SameWord = Rule{HoldOff: audio.SampleRate / 4, Restart: true}
)

// Start returns a Debouncer for a new stream.
func (r Rule) Start() *Debouncer { return &Debouncer{rule: r, ready: math.MinInt64} }

// A Debouncer applies a rule to one stream's firings, in ascending order.
type Debouncer struct {
	rule Rule
	// ready is when the hold-off ends.
	ready int64
}

// Detect reports whether a firing is a detection.
func (d *Debouncer) Detect(firing int64) bool {
	detected := firing >= d.ready
	if detected || d.rule.Restart {
		d.ready = firing + d.rule.HoldOff
	}
	return detected
}
