package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// A Point is the accuracy of one setting. Its intervals take all clips as independent.
type Point struct {
	Setting            float64        `json:"setting"`
	Hits               int            `json:"hits"`
	Misses             int            `json:"misses"`
	FalseAlarms        int            `json:"false_alarms"`
	BackgroundSeconds  float64        `json:"background_seconds"`
	MissRate           float64        `json:"miss_rate"`
	MissRateInterval   stats.Interval `json:"miss_rate_interval"`
	FalseAlarmsPerHour float64        `json:"false_alarms_per_hour"`
	FalseAlarmInterval stats.Interval `json:"false_alarms_per_hour_interval"`
	// StoppedAt is the segment at which a targeted sweep gave the setting up, or 0. Its false alarms
	// are then over a part of the background, and were already too many for every target.
	StoppedAt int `json:"stopped_at_segment,omitempty"`
	// NegativesAccepted is how many of the corpus's near-miss clips woke the engine. It is nil with no such clips.
	NegativesAccepted *int `json:"negatives_accepted,omitempty"`
}

// NewPoint turns counts into rates. It refuses counts with no background.
func NewPoint(setting float64, c Counts) (Point, error) {
	if c.BackgroundSamples == 0 {
		return Point{}, errors.New("a point needs background")
	}
	seconds := audio.Seconds(c.BackgroundSamples)
	p := Point{
		Setting:            setting,
		Hits:               c.Hits,
		Misses:             c.Misses,
		FalseAlarms:        c.FalseAlarms,
		BackgroundSeconds:  seconds,
		FalseAlarmsPerHour: PerHour(c.FalseAlarms, c.BackgroundSamples),
		FalseAlarmInterval: stats.Poisson(c.FalseAlarms, seconds/3600),
	}
	if keywords := c.Hits + c.Misses; keywords > 0 {
		p.MissRate = float64(c.Misses) / float64(keywords)
		p.MissRateInterval = stats.Wilson(c.Misses, keywords)
	}
	return p, nil
}

// HasMissRate is false in a run without positives. The miss rate is then zero in Go, and null in JSON.
func (p Point) HasMissRate() bool { return p.Hits+p.Misses > 0 }

// MarshalJSON writes null for what was not measured.
func (p Point) MarshalJSON() ([]byte, error) {
	type plain Point
	if !p.HasMissRate() {
		return withNulls(plain(p), "miss_rate", "miss_rate_interval")
	}
	return withNulls(plain(p))
}

// PerHour is the rate of a count over some samples. It takes one division, so that 1 in 10 hours is exactly the target 0.1.
func PerHour(count int, samples int64) float64 { return float64(count) * 3600 / audio.Seconds(samples) }

// A Target is an engine's best measured point at or under a false-alarm rate.
// The pointers are nil when no point is, and in a run without positives.
type Target struct {
	// Target is in false alarms per hour.
	Target           float64         `json:"target"`
	Setting          *float64        `json:"setting"`
	MissRate         *float64        `json:"miss_rate"`
	MissRateInterval *stats.Interval `json:"miss_rate_interval"`
	// FalseAlarmsPerHour was measured at the setting, and FalseAlarmsUpper is
	// the upper end of its interval.
	FalseAlarmsPerHour *float64 `json:"false_alarms_per_hour"`
	FalseAlarmsUpper   *float64 `json:"false_alarms_per_hour_upper"`
	// Flagged means that the background is too short to resolve the target, as Warning says.
	Flagged bool   `json:"flagged"`
	Warning string `json:"warning,omitempty"`
}

// Reached reports whether any point is at or under the target.
func (t Target) Reached() bool { return t.MissRate != nil }

// A Curve is one engine in one condition.
type Curve struct {
	Engine    string  `json:"engine"`
	Condition string  `json:"condition"`
	Points    []Point `json:"points"`
	// NotStarted are the settings that a targeted sweep ran on keywords only, since they could not be an answer.
	NotStarted []NotStarted `json:"not_started,omitempty"`
	Targets    []Target     `json:"targets"`
	// Rank is the engine's place within the condition, from 1. See [Rank].
	Rank int `json:"rank"`
	// Detail is nil when the run's firings were not at hand.
	Detail *Detail `json:"detail,omitempty"`
}

// PointAt returns the point of a setting, if the curve has one.
func (c Curve) PointAt(setting float64) (Point, bool) {
	if i := slices.IndexFunc(c.Points, func(p Point) bool { return p.Setting == setting }); i >= 0 {
		return c.Points[i], true
	}
	return Point{}, false
}

// NotStarted is a setting whose false alarms were not measured.
type NotStarted struct {
	Setting float64 `json:"setting"`
	Hits    int     `json:"hits"`
	Misses  int     `json:"misses"`
}

// At reads each target off the points, given the length of the whole background. It never interpolates. Of points
// with equal misses it takes the middle one: the first only just hears the weakest take, and the last only just meets the target.
// The result has no rank or detail.
func (c Curve) At(targets []float64, backgroundSeconds float64) Curve {
	c.Targets, c.Rank, c.Detail = nil, 0, nil
	points, hours := c.Points, backgroundSeconds/3600
	for _, target := range targets {
		t := Target{Target: target, Flagged: hours < 3/target}
		if t.Flagged {
			t.Warning = fmt.Sprintf("%.3g hours of background cannot show %g false alarms per hour: that takes %.3g hours", hours, target, 3/target)
		}
		under := slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p.FalseAlarmsPerHour > target || !p.HasMissRate() })
		if len(under) > 0 {
			least := slices.MinFunc(under, func(a, b Point) int { return cmp.Compare(a.MissRate, b.MissRate) }).MissRate
			tied := slices.DeleteFunc(under, func(p Point) bool { return p.MissRate > least })
			best := tied[(len(tied)-1)/2]
			t.Setting, t.MissRate, t.MissRateInterval = &best.Setting, &best.MissRate, &best.MissRateInterval
			t.FalseAlarmsPerHour, t.FalseAlarmsUpper = &best.FalseAlarmsPerHour, &best.FalseAlarmInterval.High
		}
		c.Targets = append(c.Targets, t)
	}
	return c
}

// Rank orders the curves of one condition, best first, by their miss rate at
// the lowest target that is not flagged, or else the highest, and returns that
// target. Equal curves share a rank. All must have the same ascending targets.
func Rank(curves []Curve) float64 {
	if len(curves) == 0 || len(curves[0].Targets) == 0 {
		return 0
	}
	targets := curves[0].Targets
	by := slices.IndexFunc(targets, func(t Target) bool { return !t.Flagged })
	if by < 0 {
		by = len(targets) - 1
	}
	missRate := func(c Curve) float64 {
		if !c.Targets[by].Reached() {
			return math.Inf(1)
		}
		return *c.Targets[by].MissRate
	}
	slices.SortStableFunc(curves, func(a, b Curve) int { return cmp.Compare(missRate(a), missRate(b)) })
	for i := range curves {
		curves[i].Rank = i + 1
		if i > 0 && missRate(curves[i]) == missRate(curves[i-1]) {
			curves[i].Rank = curves[i-1].Rank
		}
	}
	return targets[by].Target
}
