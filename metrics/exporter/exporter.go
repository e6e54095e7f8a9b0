// Package exporter presents a [metrics.Status] as Prometheus metrics.
//
// The collector keeps no state: each scrape asks for a status and translates it.
// So a program that has run a benchmark or a profile can export the results as
// the appliance does, by putting them in a [metrics.Job]. The one figure that
// comes from elsewhere is the count of throttling, which only the appliance samples.
//
// Every label value comes from the configuration or from a fixed list, so the
// number of series is bounded. A figure that is unknown has no series; it is never zero.
package exporter

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/metrics"
)

// New returns a collector that calls status on every scrape.
func New(status func() metrics.Status) prometheus.Collector { return collector{status} }

type collector struct{ status func() metrics.Status }

// Describe sends nothing, which makes the collector unchecked: which series
// exist depends on the board and on what has run.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(ch chan<- prometheus.Metric) {
	s, out := c.status(), sink{ch: ch}
	out.with("version", s.Version, "goversion", runtime.Version()).gauge("build_info", "Always 1, labelled with the build.", 1)
	collectBoard(out, s)
	collectWatch(out, s)
	collectRoom(out, s.Room)
	collectJobs(out, s.Jobs)
	for _, t := range s.Listeners {
		collectTraffic(out, t)
	}
}

func collectBoard(out sink, s metrics.Status) {
	out.with("model", s.Board.Model, "arch", s.Board.Arch, "governor", s.Sensors.Governor, "emulated", strconv.FormatBool(s.Board.Emulated)).
		gauge("board_info", "Always 1, labelled with the machine.", 1)
	if v := s.Sensors.Celsius; v != nil {
		out.gauge("board_temperature_celsius", "Temperature of the processor.", *v)
	}
	if v := s.Sensors.ClockHz; v != nil {
		out.gauge("board_clock_hertz", "Clock of the first core.", *v)
	}
	collectThrottling(out, s.Sensors, board.Throttling.Counts())
}

// A sink sends metrics that share labels.
type sink struct {
	ch            chan<- prometheus.Metric
	names, values []string
}

// with adds labels, given as a name and a value in turn.
func (s sink) with(pairs ...string) sink {
	s.names, s.values = slices.Clip(s.names), slices.Clip(s.values)
	for i := 0; i < len(pairs); i += 2 {
		s.names, s.values = append(s.names, pairs[i]), append(s.values, strings.ToValidUTF8(pairs[i+1], "?"))
	}
	return s
}

func (s sink) desc(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("piwwbench_"+name, help, s.names, nil)
}

func (s sink) gauge(name, help string, v float64) {
	s.ch <- prometheus.MustNewConstMetric(s.desc(name, help), prometheus.GaugeValue, v, s.values...)
}

func (s sink) counter(name, help string, v float64) {
	s.ch <- prometheus.MustNewConstMetric(s.desc(name, help), prometheus.CounterValue, v, s.values...)
}

func (s sink) histogram(name, help string, h metrics.Histogram) {
	s.ch <- prometheus.MustNewConstHistogram(s.desc(name, help), h.Count, h.Sum, h.Buckets(), s.values...)
}

func (s sink) flag(name, help string, on bool) {
	var v float64
	if on {
		v = 1
	}
	s.gauge(name, help, v)
}

func (s sink) timestamp(name, help string, t time.Time) {
	if !t.IsZero() {
		s.gauge(name, help, float64(t.Unix()))
	}
}
