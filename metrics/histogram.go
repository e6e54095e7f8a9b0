package metrics

import "slices"

// A Histogram counts times in buckets. Its zero value has none.
type Histogram struct {
	Count uint64
	// Sum is in seconds.
	Sum float64

	bounds []float64
	// counts is an array, so that a copy is a snapshot.
	counts [16]uint64
}

// NewHistogram takes the buckets' upper bounds in seconds. It panics on more than 16.
func NewHistogram(bounds ...float64) Histogram {
	h := Histogram{bounds: slices.Clone(bounds)}
	if len(bounds) > len(h.counts) {
		panic("metrics: too many buckets")
	}
	return h
}

// Add records a time.
func (h *Histogram) Add(seconds float64) {
	h.Count++
	h.Sum += seconds
	for i, bound := range h.bounds {
		if seconds <= bound {
			h.counts[i]++
		}
	}
}

// Buckets says how many times were at most each bound.
func (h Histogram) Buckets() map[float64]uint64 {
	buckets := map[float64]uint64{}
	for i, bound := range h.bounds {
		buckets[bound] = h.counts[i]
	}
	return buckets
}
