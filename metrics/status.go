package metrics

import "time"

// Status is the state of a running appliance at one moment.
type Status struct {
	Version string
	Started time.Time
	Board   Board
	Sensors Sensors
	// Watch is nil when none is configured. Paused means that a job is measuring.
	Watch  *Live
	Paused bool
	// ResidentBytes is each running worker's memory, by engine.
	ResidentBytes map[string]int64
	// Confirmations are by engine, and nil without a button.
	Confirmations map[string]Confirmations
	// Room has the rates by the labels of the captures, if those are saved.
	Room []RoomRate
	Jobs []Job
	// Listeners are the one on the watch and the tap, if they are configured.
	Listeners []Traffic
}

// Sensors are the board's readings. What the board does not report is nil.
type Sensors struct {
	Celsius  *float64
	ClockHz  *float64
	Governor string
	// Both are by kind of throttling, such as "under_voltage".
	Throttled, ThrottledSinceBoot map[string]bool
}

// Job is the state of one configured job.
type Job struct {
	Name string `json:"name"`
	// Kind is "bench", "profile" or "check".
	Kind string `json:"kind"`
	// State is "idle", "queued" or "running", and Progress the share done while running.
	State    string  `json:"state"`
	Progress float64 `json:"progress"`
	// Next is zero for a job with no schedule.
	Next time.Time `json:"next,omitzero"`
	// Finished, Seconds and Error are of the last run that came to an end.
	Finished    time.Time `json:"finished,omitzero"`
	Seconds     float64   `json:"seconds"`
	Error       string    `json:"error,omitempty"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	// Run names the folder of the last results. Bench, Profile or Check holds them; a benchmark has a profile too.
	Run     string   `json:"run,omitempty"`
	Bench   *Results `json:"-"`
	Profile *Profile `json:"-"`
	Check   *Check   `json:"-"`
	// Comparison is that of the last benchmark with the job's baseline, if it has one.
	Comparison *Comparison `json:"-"`
}

// The states of a job.
const (
	JobIdle    = "idle"
	JobQueued  = "queued"
	JobRunning = "running"
)

// Problems lists what keeps the appliance from listening. A failed job is not among them.
func (s Status) Problems() []string {
	var problems []string
	for _, t := range s.Listeners {
		if t.Problem != "" && (!s.Paused || t.Source == "bus") {
			problems = append(problems, t.Listener+" listener: "+t.Problem)
		}
	}
	if s.Watch == nil || s.Paused {
		return problems
	}
	if in := s.Watch.Input; in.Problem != "" {
		problems = append(problems, s.Watch.Source+": "+in.Problem)
	}
	for _, e := range s.Watch.Engines {
		if e.Problem != "" {
			problems = append(problems, e.Engine+": "+e.Problem)
		}
	}
	return problems
}
