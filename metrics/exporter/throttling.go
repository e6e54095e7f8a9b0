package exporter

import "github.com/piwwbench/piwwbench/metrics"

// collectThrottling takes the counts of a sampler as well as the sensors, because a dip is usually over before the next scrape.
func collectThrottling(out sink, s metrics.Sensors, counts map[string]uint64) {
	for reason, on := range s.Throttled {
		out.with("reason", reason).flag("board_throttled", "Whether the firmware is holding the board back.", on)
	}
	for reason, on := range s.ThrottledSinceBoot {
		out.with("reason", reason).flag("board_throttled_since_boot", "Whether the firmware has held the board back since it started.", on || counts[reason] > 0)
	}
	for reason, count := range counts {
		out.with("reason", reason).counter("board_throttle_events_total", "Times that the firmware began to hold the board back.", float64(count))
	}
}
