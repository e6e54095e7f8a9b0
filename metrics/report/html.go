package report

import (
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

//go:embed pages
var sources embed.FS

// pages are parsed on first use, because every worker process would otherwise pay for them.
var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("report").Funcs(template.FuncMap{
		"setting":           setting,
		"percent":           percent,
		"percentRange":      percentRange,
		"number":            number,
		"count":             count,
		"corpusSummary":     corpusSummary,
		"conditionTitle":    conditionTitle,
		"boardSummary":      boardSummary,
		"targetWarning":     targetWarning,
		"nearest":           nearest,
		"detailedAsAdvised": detailedAsAdvised,
		"assurance":         assurance,
		"engineNotes":       engineNotes,
		"byReason":          byReason,
		"costNotes":         costNotes,
		"costWarnings":      costWarnings,
		"profileSummary":    profileSummary,
		"costDetail":        costDetail,
		"engineMemory":      engineMemory,
		"megabytes":         megabytes,
		"milliseconds":      milliseconds,
		"jobState":          jobState,
		"when":              when,
		"join":              strings.Join,
		"checkSummary":      CheckSummary,
		"scenarioDetail":    scenarioDetail,
		"openedShare":       openedShare,
		"length":            length,
		"alarmRate":         alarmRate,
		"keywordFigure":     keywordFigure,
		"bar":               newBar,
		"summaryWarnings":   summaryWarnings,
	}).ParseFS(sources, "pages/*"))
})

// writePage fills in a template as a folder's page.
func writePage(dir, name string, data any) error {
	return store.Write(dir, store.PageFile, func(w io.Writer) error { return pages().ExecuteTemplate(w, name, data) })
}

// StatusPage writes an appliance's front page. Its links are relative to that page.
func StatusPage(w io.Writer, s metrics.Status) error {
	return pages().ExecuteTemplate(w, "status.html", s)
}
