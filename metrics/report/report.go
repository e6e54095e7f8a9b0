// Package report presents a benchmark's results. A run's folder already holds
// all of these; they are for programs that show or keep results elsewhere.
package report

import (
	"io"

	"github.com/piwwbench/piwwbench/internal/report"
	"github.com/piwwbench/piwwbench/metrics"
)

// ReadFolder reads the results in a run's folder.
func ReadFolder(dir string) (*metrics.Results, error) { return report.ReadFolder(dir) }

// Table writes the ranking for a terminal.
func Table(w io.Writer, r *metrics.Results) error { return report.Table(w, r) }

// CSV writes one curve, a row for each setting. Every cell is a number.
func CSV(w io.Writer, c metrics.Curve) error { return report.CSV(w, c) }

// HTML writes one page that needs no other file, script or network. Only the page in a run's folder plays clips.
func HTML(w io.Writer, r *metrics.Results) error { return report.HTML(w, r) }
