package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/metrics"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// csvNames gives each curve a file name of its own, even where case is ignored.
func csvNames(curves []metrics.Curve) []string {
	var names []string
	for _, c := range curves {
		label := strings.Trim(unsafeInName.ReplaceAllString(c.Engine, "_"), "._-")
		stem := label[:min(len(label), 64)] + "_" + unsafeInName.ReplaceAllString(c.Condition, "_")
		name := stem + ".csv"
		for n := 2; slices.ContainsFunc(names, func(taken string) bool { return strings.EqualFold(taken, name) }); n++ {
			name = fmt.Sprintf("%s_%d.csv", stem, n)
		}
		names = append(names, name)
	}
	return names
}

// CSV writes one curve, a row for each setting. Every cell is a number, but for the miss rates of a run without positives, which are empty.
func CSV(w io.Writer, c metrics.Curve) error {
	rows := [][]string{{
		"sensitivity", "false_alarm_per_hour", "miss_rate", "hits", "misses", "false_alarms", "background_seconds",
		"miss_rate_low", "miss_rate_high", "false_alarm_per_hour_low", "false_alarm_per_hour_high",
	}}
	for _, p := range c.Points {
		row := []string{setting(p.Setting)}
		for _, v := range []float64{
			p.FalseAlarmsPerHour, p.MissRate, float64(p.Hits), float64(p.Misses), float64(p.FalseAlarms), p.BackgroundSeconds,
			p.MissRateInterval.Low, p.MissRateInterval.High, p.FalseAlarmInterval.Low, p.FalseAlarmInterval.High,
		} {
			row = append(row, strconv.FormatFloat(v, 'f', -1, 64))
		}
		for i, name := range rows[0] {
			if !p.HasMissRate() && strings.HasPrefix(name, "miss_rate") {
				row[i] = ""
			}
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
