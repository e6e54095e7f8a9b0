package report

import (
	"io"
	"os"
	"slices"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/metrics"
)

// A runPage is what report.html is made from. Its exported methods are for the template.
type runPage struct {
	*metrics.Results
	charts []chart
	// folder holds the audio. It is nil for a page without players.
	folder *os.Root
}

func newRunPage(r *metrics.Results, folder *os.Root) runPage { return runPage{r, chartsOf(r), folder} }

func (p runPage) write(w io.Writer) error { return pages().ExecuteTemplate(w, "report.html", p) }

func (p runPage) Charts(kind string) []chart {
	return slices.DeleteFunc(slices.Clone(p.charts), func(ch chart) bool { return ch.kind != kind })
}

func (p runPage) HasMisses() bool { return hasMisses(p.Results) }

// Unplotted is the number of engines that the plots and breakdowns leave out.
func (p runPage) Unplotted() int { return max(0, len(p.Engines)-mostPlotted) }

// PlottedCurves are in the order of the ranking.
func (p runPage) PlottedCurves() (curves []metrics.Curve) {
	for _, label := range plotted(p.Results) {
		for _, c := range p.Conditions {
			curves = append(curves, p.CurveOf(label, c.Name))
		}
	}
	return curves
}

// Skipped is the start of a list that may run to thousands.
func (p runPage) Skipped() []dataset.Skipped {
	return p.Corpus.Skipped[:min(len(p.Corpus.Skipped), 100)]
}
