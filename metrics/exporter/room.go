package exporter

import (
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
)

func collectRoom(out sink, rates []metrics.RoomRate) {
	// A label may have stood for several models. Only the last to start listening has series.
	seen := map[[3]string]bool{}
	for _, r := range slices.Backward(rates) {
		setting := fmt.Sprint(r.Setting)
		if key := [3]string{r.Label, setting, r.Source}; !seen[key] {
			seen[key] = true
			collectRoomRate(out.with("engine", r.Label, "setting", setting, "source", r.Source), r)
		}
	}
}

func collectRoomRate(out sink, r metrics.RoomRate) {
	out.gauge("room_listened_seconds", "Audio that the engine has heard at this setting while captures were saved, across restarts.", r.Hours*3600)
	for verdict, n := range map[string]int{"wake": r.Wakes, "false_alarm": r.FalseAlarms, "unknown": r.Unknown, "missed": r.Missed} {
		out.with("verdict", verdict).gauge("room_events", "Captured events, by what their labels make of them.", float64(n))
	}
	out.gauge("room_false_alarms_per_hour", "Labelled false alarms over the hours listened.", r.FalseAlarmsPerHour)
	out.gauge("room_false_alarms_per_hour_lower", "Lower end of that rate's 95% interval.", r.Interval.Low)
	out.gauge("room_false_alarms_per_hour_upper", "Upper end of that rate's 95% interval, if every unknown event is a false alarm.", r.Interval.High)
	for _, s := range r.Stricter {
		out := out.with("stricter", fmt.Sprint(s.Setting))
		out.gauge("room_false_alarms_spared", "Labelled false alarms that a stricter setting would have spared.", float64(s.FalseAlarmsSpared))
		out.gauge("room_wakes_lost", "Labelled wakes that a stricter setting would have missed.", float64(s.WakesLost))
	}
}
