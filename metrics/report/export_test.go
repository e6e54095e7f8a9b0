package report

import (
	"io"

	"github.com/piwwbench/piwwbench/metrics"
)

// HTML writes the report's page without its players, which need a folder.
func HTML(w io.Writer, r *metrics.Results) error { return newRunPage(r, nil).write(w) }
