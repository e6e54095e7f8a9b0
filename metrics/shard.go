package metrics

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// maxShards is the most parts that a benchmark can be cut into.
const maxShards = 10000

// A Shard is part Index, from 1, of a benchmark that is cut into Count parts. The zero value is the whole benchmark.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Sweeps are there in a shard's results.
	Sweeps []Sweep `json:"sweeps"`
}

// ParseShard reads "I/N".
func ParseShard(text string) (s Shard, err error) {
	index, count, _ := strings.Cut(text, "/")
	s.Index, _ = strconv.Atoi(strings.TrimSpace(index))
	s.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if s.Index < 1 || s.Index > s.Count || s.Count > maxShards {
		return Shard{}, fmt.Errorf("%q is not a shard such as 2/4: they are numbered from 1, and there may be up to %d", text, maxShards)
	}
	return s, nil
}

// String gives "I/N", or nothing for the whole benchmark.
func (s Shard) String() string {
	if s.Index == 0 && s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Segments lists the shard's own among a plan's. They are dealt out in turn, so that each shard gets its share of every kind.
func (s Shard) Segments(planned int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for segment := max(0, s.Index-1); segment < planned; segment += max(1, s.Count) {
			if !yield(segment) {
				return
			}
		}
	}
}

// A Sweep is the settings that a shard ran an engine at, by itself or behind a listener.
type Sweep struct {
	Engine   string `json:"engine"`
	Listener string `json:"listener,omitempty"`
	// Installed is the package and version of a listener that is not a port.
	Installed string    `json:"installed,omitempty"`
	ID        string    `json:"id"`
	Scores    bool      `json:"scores"`
	Settings  []float64 `json:"settings"`
	// Rule is applied to the stored scores. It is nil for piwwbench's own, and behind a listener, whose openings are stored.
	Rule *trigger.Deployed `json:"rule,omitempty"`
}

// Label names the sweep's engine, with its listener.
func (s Sweep) Label() string { return CurveLabel(s.Engine, s.Listener) }
