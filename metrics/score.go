// Package metrics holds the results of measurements, as they are stored.
//
// It takes plain values, and knows neither engines nor harnesses. Times are in
// samples of 16 kHz audio, so that scoring is exact.
//
// An engine's firings become [Detections]. A keyword with a detection in its
// [Window] is a hit, and a detection in the background is a false alarm. A [Point]
// has the rates of one setting, a [Curve] the points of one engine in one
// condition, and a [Target] is the best point within a rate of false alarms.
// [Truth.Score] counts one stream, and package metrics/score a stored run.
package metrics

import (
	"slices"

	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// Detections keeps those of the ascending firings that [trigger.Standard] lets through.
func Detections(firings []int64) []int64 {
	d := trigger.Standard.Start()
	var detections []int64
	for _, f := range firings {
		if d.Detect(f) {
			detections = append(detections, f)
		}
	}
	return detections
}

// A Window holds the times after Start, up to and including End. A detection's
// time is the end of its frame, so one at Start heard nothing of the window.
type Window struct{ Start, End int64 }

// Within returns those of the ascending times that lie in the window.
func (w Window) Within(times []int64) []int64 {
	from, _ := slices.BinarySearch(times, w.Start+1)
	to, _ := slices.BinarySearch(times, w.End+1)
	return times[from:max(from, to)]
}

// Truth says what a stream of audio holds. Time outside its windows is unscored.
type Truth struct {
	Keywords   []Window
	Background []Window
}

// Counts are what one setting of one engine got right and wrong.
type Counts struct {
	Hits              int
	Misses            int
	FalseAlarms       int
	BackgroundSamples int64
}

// Add adds the counts of another stream.
func (c *Counts) Add(other Counts) {
	c.Hits += other.Hits
	c.Misses += other.Misses
	c.FalseAlarms += other.FalseAlarms
	c.BackgroundSamples += other.BackgroundSamples
}

// Score counts a keyword window with any detection as one hit, and every
// detection in the background as a false alarm.
func (t Truth) Score(detections []int64) Counts {
	var c Counts
	for _, w := range t.Keywords {
		if len(w.Within(detections)) > 0 {
			c.Hits++
		} else {
			c.Misses++
		}
	}
	for _, w := range t.Background {
		c.FalseAlarms += len(w.Within(detections))
		c.BackgroundSamples += w.End - w.Start
	}
	return c
}
