package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
)

// LiveTable writes what each engine did on a watch, for a terminal.
func LiveTable(w io.Writer, live metrics.Live) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, "\n%s from the %s: %s, %s.\n", length(live.Input.Seconds), live.Source,
		count(int(live.Input.Gaps+live.Input.Losses), "gap"), count(int(live.Input.ClippedSamples), "clipped sample"))
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ENGINE\tSETTING\tDETECTIONS\tREAL-TIME FACTOR\tDROPPED FRAMES\tRESTARTS\tRUNTIME")
	for _, e := range live.Engines {
		factor := "-"
		if !e.Measured.HasCost() {
			factor = notMeasured
		} else if e.AudioSeconds > 0 {
			factor = number(e.CPUSeconds / e.AudioSeconds)
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%d\t%d\t%s\n", plain.Text(e.Engine), setting(e.Setting), e.Detections, factor, e.DroppedFrames, e.Restarts, plain.Text(e.Runtime))
	}
	_ = table.Flush()
	_, err := b.WriteTo(w)
	return err
}

// JobTable writes the state of jobs for a terminal.
func JobTable(w io.Writer, jobs []metrics.Job) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "JOB\tKIND\tSTATE\tNEXT\tLAST SUCCESS\tLAST ERROR")
	for _, j := range jobs {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", j.Name, j.Kind, jobState(j), when(j.Next), when(j.LastSuccess), plain.Text(cmp.Or(j.Error, "-")))
	}
	return table.Flush()
}

func jobState(j metrics.Job) string {
	if j.State == metrics.JobRunning {
		return fmt.Sprintf("running, %.0f%%", 100*j.Progress)
	}
	return j.State
}

func when(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format("2006-01-02 15:04:05 MST")
}
