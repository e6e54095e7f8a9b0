package metrics

// LatencyBuckets are the upper bounds, in seconds, of Latency.Counts.
var LatencyBuckets = [...]float64{0.01, 0.05, 0.25, 1, 2, 4, 8, 16, 32}

// Latency is a histogram of the time between two messages.
type Latency struct {
	Count uint64
	Sum   float64
	// Counts is how many took at most each of LatencyBuckets.
	Counts [len(LatencyBuckets)]uint64
}

// Add records a time.
func (l *Latency) Add(seconds float64) {
	l.Count, l.Sum = l.Count+1, l.Sum+seconds
	for i, bound := range LatencyBuckets {
		if seconds <= bound {
			l.Counts[i]++
		}
	}
}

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
	WakeToRecord, RecordToUtterance Latency
	// Usage is that of an installed listener's processes. It is nil when they are not named.
	Usage *Usage
}

// Usage is what some processes take.
type Usage struct {
	Processes     int
	CPUSeconds    float64
	ResidentBytes int64
}
