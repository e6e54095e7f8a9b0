package metrics_test

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// Of the fixture's five events one is the word, two are false alarms of which one was deleted, one is unsure and one was pruned.
func TestRoomRates(t *testing.T) {
	c, err := capture.Folder("../testdata/captures-format-1").Read()
	must.OK(t, err)
	rates := metrics.RoomRates(c)
	if len(rates) != 1 {
		t.Fatalf("got %+v", rates)
	}
	r := rates[0]
	if r.Hours != 2 || r.Wakes != 1 || r.FalseAlarms != 2 || r.Unknown != 2 || r.FalseAlarmsPerHour != 1 ||
		r.Interval != (stats.Interval{Low: stats.Poisson(2, 2).Low, High: stats.Poisson(4, 2).High}) {
		t.Errorf("got %+v", r)
	}
	if want := []metrics.Stricter{{Setting: 0.62, FalseAlarmsSpared: 1}, {Setting: 0.971, FalseAlarmsSpared: 2, WakesLost: 1}}; !slices.Equal(r.Stricter, want) {
		t.Errorf("got %v, want %v", r.Stricter, want)
	}
}
