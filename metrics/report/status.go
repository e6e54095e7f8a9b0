package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/piwwbench/piwwbench/metrics"
)

// LiveTable writes what each engine did on a watch, for a terminal.
func LiveTable(w io.Writer, live metrics.Live) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, "\n%s from the %s: %s, %s.\n", length(live.Input.Seconds), live.Source,
		count(int(live.Input.Gaps+live.Input.Losses), "gap"), count(int(live.Input.ClippedSamples), "clipped sample"))
	rows := [][]string{{"ENGINE", "SETTING", "DETECTIONS", "REAL-TIME FACTOR", "DROPPED FRAMES", "RESTARTS", "RUNTIME"}}
	for _, e := range live.Engines {
		factor := "-"
		if !e.Measured.HasCost() {
			factor = notMeasured
		} else if e.AudioSeconds > 0 {
			factor = number(e.CPUSeconds / e.AudioSeconds)
		}
		rows = append(rows, []string{e.Engine, setting(e.Setting), fmt.Sprint(e.Detections), factor, fmt.Sprint(e.DroppedFrames), fmt.Sprint(e.Restarts), e.Runtime})
	}
	writeRows(&b, rows)
	_, err := b.WriteTo(w)
	return err
}

// JobTable writes the state of jobs for a terminal.
func JobTable(w io.Writer, jobs []metrics.Job) error {
	rows := [][]string{{"JOB", "KIND", "STATE", "NEXT", "LAST SUCCESS", "LAST ERROR"}}
	for _, j := range jobs {
		rows = append(rows, []string{j.Name, j.Kind, jobState(j), when(j.Next), when(j.LastSuccess), cmp.Or(j.Error, "-")})
	}
	var b bytes.Buffer
	writeRows(&b, rows)
	_, err := b.WriteTo(w)
	return err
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
