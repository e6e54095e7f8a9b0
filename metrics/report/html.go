package report

import (
	"io"

	"github.com/piwwbench/piwwbench/metrics"
)

// HTML writes a page.
func HTML(io.Writer, *metrics.Results) error { return nil }
