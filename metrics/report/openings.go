package report

import (
	"bytes"
	"cmp"
	"fmt"
	"text/tabwriter"

	"github.com/piwwbench/piwwbench/internal/plain"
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
	table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CONDITION\tENGINE\tSETTING\tLISTENER\tENGINE HEARD\tLISTENER OPENED\tFALSE ALARMS/H\tFALSE OPENINGS/H")
	for _, o := range r.Openings {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s (up to %s)\n", o.Condition, plain.Text(o.Engine), setting(o.Opened.Setting), plain.Text(cmp.Or(o.Installed, o.Listener)),
			openedShare(o.Heard), openedShare(o.Opened), number(o.Heard.FalseAlarmsPerHour), number(o.Opened.FalseAlarmsPerHour), number(o.Opened.FalseAlarmInterval.High))
	}
	_ = table.Flush()
}
