package exporter_test

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/exporter"
)

func Example() {
	// A real one comes from profile.Run.
	cost := &metrics.Profile{Engines: []metrics.Cost{{Engine: metrics.Engine{Engine: "mine"}, RealTimeFactor: 0.25}}}

	registry := prometheus.NewRegistry()
	registry.MustRegister(exporter.New(func() metrics.Status {
		return metrics.Status{Jobs: []metrics.Job{{Name: "cost", State: metrics.JobIdle, Profile: cost}}}
	}))

	// promhttp.HandlerFor would serve these.
	families, err := registry.Gather()
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range families {
		if f.GetName() == "piwwbench_engine_real_time_factor" {
			fmt.Println(f.GetName(), f.GetMetric()[0].GetGauge().GetValue())
		}
	}
	// Output: piwwbench_engine_real_time_factor 0.25
}
