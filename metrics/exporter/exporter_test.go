package exporter_test

import (
	"flag"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/exporter"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

var update = flag.Bool("update", false, "rewrite testdata/golden.txt")

func scrape(t *testing.T, s metrics.Status) string {
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(exporter.New(func() metrics.Status { return s }))
	reply := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(reply, httptest.NewRequest("GET", "/", nil))
	text := reply.Body.String()
	if problems, err := promlint.New(reply.Body).Lint(); reply.Code != 200 || err != nil || len(problems) > 0 {
		t.Errorf("%v %v in\n%s", err, problems, text)
	}
	return strings.ReplaceAll(text, runtime.Version(), "go")
}

func TestGolden(t *testing.T) {
	then := time.Unix(1.9e9, 0)
	engine := metrics.Engine{Engine: "snowboy", Runtime: "native"}
	profile := func(finished time.Time, factor float64) *metrics.Profile {
		return &metrics.Profile{Finished: finished, Audio: "speech", Paced: true, Engines: []metrics.Cost{
			{Engine: engine, RealTimeFactor: factor, PeakRSSBytes: 3e7, EngineMemoryBytes: 28e5, LoadSeconds: 0.04, Warnings: []string{"throttled"}},
		}}
	}
	frames := metrics.NewHistogram(0.0001, 0.25, 0.5)
	for _, seconds := range []float64{0.125, 0.25, 0.5, 2} {
		frames.Add(seconds)
	}
	got := scrape(t, metrics.Status{
		Version: "1.0.0",
		Board:   metrics.Board{Model: "Raspberry Pi 3\xff", Arch: "arm64"},
		Sensors: metrics.Sensors{
			Celsius: new(48.5), ClockHz: new(1.2e9), Governor: "ondemand",
			Throttled: map[string]bool{"under_voltage": false}, ThrottledSinceBoot: map[string]bool{"under_voltage": true},
		},
		Watch: &metrics.Live{
			Source: "microphone",
			Input:  metrics.Input{Up: true, Seconds: 101, LevelDB: -40, PeakDB: -20, ClippedSamples: 11, Gaps: 12, Losses: 13},
			Engines: []metrics.LiveEngine{{
				Engine: "snowboy", Runtime: "native", PID: 9, CPUSeconds: 19, AudioSeconds: 100, RealTimeFactor: 0.18, Frames: 1000,
				FrameTimes: frames, Detections: 7, DroppedFrames: 10, Restarts: 1,
			}},
		},
		ResidentBytes: map[string]int64{"snowboy": 25e6},
		Confirmations: map[string]metrics.Confirmations{"snowboy": {Hits: 4, Misses: 2, Unconfirmed: 3}},
		Jobs: []metrics.Job{
			{Name: "nightly", State: "idle", Next: then.Add(time.Hour), Finished: then, LastSuccess: then, Seconds: 600, Profile: profile(then, 0.5), Bench: &metrics.Results{
				Corpus:  metrics.Corpus{Keywords: 300, BackgroundSeconds: 14400},
				Engines: []metrics.Engine{engine},
				Curves: []metrics.Curve{{Engine: "snowboy", Condition: "clean", Targets: []metrics.Target{
					{Target: 0.1, Flagged: true},
					{
						Target: 1, Setting: new(0.6), MissRate: new(0.05), MissRateInterval: &stats.Interval{Low: 0.03, High: 0.08},
						FalseAlarmsPerHour: new(0.75), FalseAlarmsUpper: new(2.19),
					},
				}}},
			}},
			{Name: "cost", State: "running", Progress: 0.25, Finished: then, Seconds: 30, Error: "failed", Profile: profile(then.Add(time.Second), 0.19)},
		},
	})
	if *update {
		_ = os.WriteFile("testdata/golden.txt", []byte(got), 0o644)
	}
	want, err := os.ReadFile("testdata/golden.txt")
	if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
		t.Errorf("%v; if the change is meant, run with -update:\n%s", err, diff)
	}
}

func TestUnknownFiguresHaveNoSeries(t *testing.T) {
	got := scrape(t, metrics.Status{
		Watch: &metrics.Live{Source: "microphone", Engines: []metrics.LiveEngine{{Engine: "deprived", PID: 9, Frames: 1, RealTimeFactor: 0.1}, {Engine: "broken"}}},
		Jobs:  []metrics.Job{{Name: "new", State: "idle"}},
	})
	for _, name := range []string{"real_time_factor", "memory_bytes", "dbfs", "muted", "confirmed", "celsius", "hertz", "throttled", "timestamp", "last_run", "piwwbench_bench"} {
		if strings.Contains(got, name) {
			t.Errorf("there is a series with %s", name)
		}
	}
}

func TestAServiceWithoutItsProcessHasNoCost(t *testing.T) {
	got := scrape(t, metrics.Status{
		Watch: &metrics.Live{Source: "replay", Input: metrics.Input{Up: true}, Engines: []metrics.LiveEngine{{Engine: "service", PID: 9, Frames: 1, Measured: metrics.MeasuredNothing}}},
		Jobs:  []metrics.Job{{Name: "cost", Profile: &metrics.Profile{Engines: []metrics.Cost{{Measured: metrics.MeasuredNothing}}}}},
	})
	for _, name := range []string{"real_time_factor", "memory_bytes", "cpu_seconds", "load_seconds", "frame_duration", "detections_total"} {
		if strings.Contains(got, "engine_"+name) != (name == "detections_total") {
			t.Errorf("wrong about %s:\n%s", name, got)
		}
	}
}
