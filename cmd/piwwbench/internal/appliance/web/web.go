// Package web is the appliance's read-only HTTP interface.
package web

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/exporter"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// Handler serves the status page, /healthz, /metrics, and the reports under runsDir.
func Handler(status func() metrics.Status, runsDir string, log *slog.Logger) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(exporter.New(status), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorLog:            slog.NewLogLogger(log.Handler(), slog.LevelError),
		ErrorHandling:       promhttp.ContinueOnError,
		MaxRequestsInFlight: 8,
		// A compressor takes a megabyte of memory to save a few kilobytes on a local network.
		DisableCompression: true,
	}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if problems := status().Problems(); len(problems) > 0 {
			http.Error(w, strings.Join(problems, "\n"), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		var page bytes.Buffer
		if err := report.StatusPage(&page, status()); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		_, _ = page.WriteTo(w)
	})
	mux.HandleFunc("GET /runs/{job}/{run}/{file}", func(w http.ResponseWriter, r *http.Request) {
		serveRunFile(w, r, runsDir, r.PathValue("job"), r.PathValue("run"), r.PathValue("file"))
	})
	mux.HandleFunc("GET /runs/{job}/{run}/{folder}/{file}", func(w http.ResponseWriter, r *http.Request) {
		serveRunFile(w, r, runsDir, r.PathValue("job"), r.PathValue("run"), r.PathValue("folder")+"/"+r.PathValue("file"))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}

// served are the patterns of a run's files that its report links to.
var served = []string{
	store.PageFile, store.ResultsFile, store.ProfileFile, store.CheckFile, store.JUnitFile, store.ComparisonFile,
	"*.csv", "plots/*.svg", "plots/*.png", "clips/*.wav",
}

// serveRunFile serves reports and results only, and nothing outside runsDir.
func serveRunFile(w http.ResponseWriter, r *http.Request, runsDir, job, run, file string) {
	if !slices.ContainsFunc(served, func(pattern string) bool { ok, _ := filepath.Match(pattern, file); return ok }) {
		http.NotFound(w, r)
		return
	}
	f, err := os.OpenInRoot(runsDir, filepath.Join(job, run, file))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, file, info.ModTime(), f)
}
