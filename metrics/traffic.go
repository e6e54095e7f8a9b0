package metrics

// Traffic is what a listener has said on its bus.
type Traffic struct {
	// Listener is the kind of a port on the watch, or "installed" for a tap on a real bus.
	Listener string
	// Source is the watch's, or "bus" for a tap.
	Source  string
	Up      bool
	Problem string
	// Messages counts by type, from a fixed list. All the rest are "other".
	Messages map[string]uint64
	// SkippedFrames were oversized or were not messages.
	SkippedFrames                   int64
	WakeToRecord, RecordToUtterance Histogram
	// Usage is that of an installed listener's processes. It is nil when they are not named.
	Usage *Usage
}

// Usage is what some processes take.
type Usage struct {
	Processes     int
	CPUSeconds    float64
	ResidentBytes int64
}
