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

func (p runPage) Flagged() bool { return targetAt(p.Curves[0], p.RankedAt).Flagged }

func (p runPage) Leader(condition string) string { return leader(p.Results, condition) }

func (p runPage) Separation(condition string) []string {
	if len(p.Contrasts) == 0 && len(contenders(p.Results, condition)) > 1 {
		return []string{"Where two intervals overlap, the difference may be chance."}
	}
	return separation(p.Results, condition, func(label string) string { return label })
}

func (p runPage) Elsewhere(c metrics.Curve) string { return elsewhere(p.Results, c) }

func (p runPage) TooSlow(c metrics.Curve) string { return tooSlow(c) }

// RankingColumns counts the engine, the targets and the cost.
func (p runPage) RankingColumns() int {
	if p.Profile == nil {
		return 1 + len(p.Options.Targets)
	}
	return 2 + len(p.Options.Targets)
}

// Flag is empty for a curve that does not reach the ranked target.
func (p runPage) Flag(c metrics.Curve) string {
	t, spec := targetAt(c, p.RankedAt), p.EngineOf(c.Engine).Spec
	if !t.Reached() || spec == "" {
		return ""
	}
	return engineFlag(spec, *t.Setting)
}

// Skipped is the start of a list that may run to thousands.
func (p runPage) Skipped() []dataset.Skipped {
	return p.Corpus.Skipped[:min(len(p.Corpus.Skipped), 100)]
}
