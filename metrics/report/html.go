package report

import (
	_ "embed"
	"html/template"
	"io"
	"sync"

	"github.com/piwwbench/piwwbench/metrics"
)

//go:embed report.html.tmpl
var pageSource string

// page is parsed on first use, because every worker process would otherwise pay for it.
var page = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"setting":        setting,
		"percent":        percent,
		"percentRange":   percentRange,
		"number":         number,
		"count":          count,
		"corpusSummary":  corpusSummary,
		"conditionTitle": conditionTitle,
		"boardSummary":   boardSummary,
		"targetWarnings": targetWarnings,
		"hundred":        func(v float64) float64 { return 100 * v },
		// The drawings hold none of the user's text: labels stand beside them, escaped.
		"roc": func(r *metrics.Results, condition string) (template.HTML, error) {
			drawing, err := rocPlot(r, condition)
			return template.HTML(drawing), err
		},
		"key": func(r *metrics.Results, label string) (template.HTML, error) {
			drawing, err := key(engineIndex(r, label))
			return template.HTML(drawing), err
		},
	}).Parse(pageSource))
})

// HTML writes the report as one page that needs no other file, script or network.
func HTML(w io.Writer, r *metrics.Results) error { return page().Execute(w, r) }
