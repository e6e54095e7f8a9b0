package exporter_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/internal/board/boardtest"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestDipsBetweenScrapesAreCounted(t *testing.T) {
	pi := boardtest.Pi(t)
	own := board.Throttling
	t.Cleanup(func() { board.Throttling = own })
	board.Throttling = &board.Sampler{Board: pi}
	synctest.Test(t, func(t *testing.T) {
		go board.Throttling.Run(t.Context())
		boardtest.Show(t, pi, "0", "10000", "0", "50005", "0")
	})

	got := scrape(t, metrics.Status{Sensors: metrics.Sensors(pi.Sense())})
	for _, want := range []string{
		`piwwbench_board_throttle_events_total{reason="under_voltage"} 2`,
		`piwwbench_board_throttle_events_total{reason="throttled"} 1`,
		`piwwbench_board_throttle_events_total{reason="frequency_capped"} 0`,
		`piwwbench_board_throttled{reason="under_voltage"} 0`,
		`piwwbench_board_throttled_since_boot{reason="under_voltage"} 1`,
	} {
		if !strings.Contains(got, want+"\n") {
			t.Errorf("there is no %s in:\n%s", want, got)
		}
	}
}
