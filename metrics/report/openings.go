package report

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/piwwbench/piwwbench/metrics"
)

func openedShare(p metrics.Point) string {
	if !p.HasMissRate() {
		return notMeasured
	}
	return fmt.Sprintf("%d (%s)", p.Hits, percent(1-p.MissRate))
}

func openings(b *bytes.Buffer, r *metrics.Results) {
	fmt.Fprintf(b, "\nthrough a listener, of %s\n", count(r.Corpus.Keywords, "keyword"))
	rows := [][]string{{"CONDITION", "ENGINE", "SETTING", "LISTENER", "ENGINE HEARD", "LISTENER OPENED", "FALSE ALARMS/H", "FALSE OPENINGS/H"}}
	for _, o := range r.Openings {
		rows = append(rows, []string{
			o.Condition, o.Engine, setting(o.Opened.Setting), cmp.Or(o.Installed, o.Listener),
			openedShare(o.Heard), openedShare(o.Opened), number(o.Heard.FalseAlarmsPerHour), alarmsUpTo(o.Opened.FalseAlarmsPerHour, o.Opened.FalseAlarmInterval.High),
		})
	}
	writeRows(b, rows)
}
