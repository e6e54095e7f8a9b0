package metrics

import "github.com/piwwbench/piwwbench/metrics/stats"

// A Detail takes one point of a curve apart: that of the setting that is advised for the ranked
// target. Parts that the run has no data for are empty.
type Detail struct {
	Setting float64 `json:"setting"`
	// WithinTarget is false when the point has more false alarms than the target allows.
	WithinTarget bool `json:"within_target"`

	Delay *Delay `json:"delay,omitempty"`
	// TooSlow is there for a service that cannot keep up: the seconds that it needed for each second of audio, in its worst segment.
	TooSlow float64 `json:"too_slow,omitempty"`
	// MissesByScene is there in a noisy condition, and MissesByColumn for positives from a table. All are sorted by name.
	// MissesByClarity, in a condition with rooms, is in the order of ClarityBands.
	MissesByClarity      []Share     `json:"misses_by_clarity,omitempty"`
	MissesByScene        []Share     `json:"misses_by_scene,omitempty"`
	MissesByColumn       []Breakdown `json:"misses_by_column,omitempty"`
	FalseAlarmsByDataset []Alarms    `json:"false_alarms_by_dataset,omitempty"`
	// NegativesAccepted is the share of near-miss clips that woke the engine.
	NegativesAccepted *Share `json:"negatives_accepted,omitempty"`
	// AcceptedByColumn is there for near misses from a table.
	AcceptedByColumn []Breakdown `json:"accepted_by_column,omitempty"`
	// AcceptedByPhrase is there for near misses whose table has the column "phrase".
	AcceptedByPhrase []Share `json:"accepted_by_phrase,omitempty"`

	// These list the first MaxEvents of each kind, in the corpus's order. The point has the full counts.
	Missed      []Event `json:"missed,omitempty"`
	FalseAlarms []Event `json:"false_alarms,omitempty"`
	Accepted    []Event `json:"accepted,omitempty"`
}

// Events returns the three lists, or none for a nil Detail. They share the detail's memory.
func (d *Detail) Events() [][]Event {
	if d == nil {
		return nil
	}
	return [][]Event{d.Missed, d.FalseAlarms, d.Accepted}
}

// ClarityBands group rooms by their C50, from the clearest to the one that smears speech most.
var ClarityBands = []string{"10 dB or more", "5 to 10 dB", "0 to 5 dB", "under 0 dB"}

// MaxEvents is how many events of each kind a Detail lists.
const MaxEvents = 100

// A Share is Count out of Total clips, with its Wilson interval.
type Share struct {
	Name     string         `json:"name,omitempty"`
	Count    int            `json:"count"`
	Total    int            `json:"total"`
	Rate     float64        `json:"rate"`
	Interval stats.Interval `json:"interval"`
}

// NewShare needs a positive total.
func NewShare(name string, count, total int) Share {
	return Share{name, count, total, float64(count) / float64(total), stats.Wilson(count, total)}
}

// A Breakdown is the misses, or the accepted near misses, for each value of a column. Clips without a value are under an empty name.
type Breakdown struct {
	Column string  `json:"column"`
	Groups []Share `json:"groups"`
}

// Alarms are the false alarms in one dataset, with their exact Poisson interval.
type Alarms struct {
	Dataset  string         `json:"dataset"`
	Count    int            `json:"count"`
	Seconds  float64        `json:"background_seconds"`
	PerHour  float64        `json:"per_hour"`
	Interval stats.Interval `json:"interval"`
}

// Delay is the time from the estimated end of the word to its detection, over
// the hits. It is negative when the engine fires before the word has faded. A service's lag is part of it.
type Delay struct {
	Hits   int     `json:"hits"`
	P10    float64 `json:"p10_seconds"`
	Median float64 `json:"median_seconds"`
	P90    float64 `json:"p90_seconds"`
}

// An Event is a clip that was missed or wrongly accepted, or a false alarm.
type Event struct {
	File string `json:"file"`
	// Seconds is where in the file a false alarm came.
	Seconds float64 `json:"seconds,omitempty"`
	// Segment, Start and End place the event's audio in the corpus, in samples.
	Segment int   `json:"segment"`
	Start   int64 `json:"start"`
	End     int64 `json:"end"`
	// Audio names a WAV file of it within the run's folder, for up to Options.Playable events of a run.
	Audio string `json:"audio,omitempty"`
}
