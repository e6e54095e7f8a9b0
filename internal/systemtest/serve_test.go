//go:build system

package systemtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/piwwbench/piwwbench/internal/must"
)

func (a appliance) healthy() bool {
	status, _ := a.get("/healthz")
	return status == http.StatusOK && a.metric("input_up") == 1
}

// wantLoss holds the appliance to its promise of noticing within five seconds.
func (a appliance) wantLoss() {
	a.t.Helper()
	took := must.Await(a.t, "the loss to show", func() bool {
		status, body := a.get("/healthz")
		return status == http.StatusServiceUnavailable && strings.HasPrefix(body, "microphone: ") && a.metric("input_up") == 0
	})
	if a.t.Logf("the loss showed after %v", took); took > 5*time.Second {
		a.t.Error("that is over 5 s")
	}
	if status, page := a.get("/"); status != http.StatusOK || !strings.Contains(page, "Waiting for audio") {
		a.t.Errorf("the status page is %d: %s", status, page)
	}
}

func (a appliance) wantToHear(s *sound) {
	a.t.Helper()
	a.t.Logf("healthy after %v", must.Await(a.t, "health", a.healthy))
	before := a.metric("engine_detections_total")
	s.playUntil("mic", alexa(a.t, 1), func() bool { return a.metric("engine_detections_total") > before })
}

func TestServeOutlivesPulseAudio(t *testing.T) {
	t.Parallel()
	for _, backend := range []string{"pulse", "alsa"} {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			s := pulseAudio(t, sink("mic"))
			s.configureALSA("pcm.!default { type pulse device mic.monitor }")
			a := serve(t, s.with(native(t)), "watch: {engines: [porcupine], microphone: {backend: "+backend+"}}")
			a.wantToHear(s)
			s.kill()
			a.wantLoss()
			s.start(sink("mic"))
			a.wantToHear(s)
			if losses, restarts := a.metric("input_losses_total"), a.metric("engine_restarts_total"); losses != 1 || restarts != 0 {
				t.Errorf("%g losses and %g restarts, want 1 and 0", losses, restarts)
			}
			a.stop(syscall.SIGTERM)
		})
	}
}

func TestServeKeepsToItsMicrophone(t *testing.T) {
	t.Parallel()
	// The other source's name holds the first one's, as with two microphones of one model.
	s := pulseAudio(t, sink("second_mic"))
	unplug := s.plug("mic")
	s.pactl("set-default-source", "mic.monitor")
	// Only the other source clips, so the count shows any moment of its audio.
	start(t, s.program("paplay").command(t, "-d", "second_mic", sox(t, []string{"-r", "16000", "-n"}, "synth", "300", "square", "440", "gain", "6")))
	a := serve(t, s.with(native(t)), "watch: {engines: [porcupine]}")
	a.wantToHear(s)
	clipped := a.metric("input_clipped_samples_total")

	unplug()
	a.wantLoss()
	must.Await(t, "an attempt to open it again", func() bool {
		_, body := a.get("/healthz")
		if a.healthy() {
			t.Fatal("another source was taken for it")
		}
		return strings.Contains(body, `no microphone "mic.monitor"`)
	})
	unplug = s.plug("mic")
	a.wantToHear(s)

	// A loose cable: it is back before anything has looked for it.
	unplug()
	s.plug("mic")
	must.Await(t, "the second loss", func() bool { return a.metric("input_losses_total") == 2 })
	a.wantToHear(s)
	if n := a.metric("input_clipped_samples_total") - clipped; n != 0 {
		t.Errorf("%g samples came from the other source", n)
	}
}

// This is not parallel: a benchmark and a browser would starve the real-time tests.
func TestServeToPrometheusAndABrowser(t *testing.T) {
	a := serve(t, native(t), `
watch: {engines: [porcupine, snowboy], replay: ["@sample"]}
jobs:
  - {name: accuracy, schedule: "0 0 29 2 *", bench: {engines: ["porcupine:setting=0.3/0.7"], targets: [1, 1000], no_profile: true}}
  - {name: cost, profile: {engines: [porcupine, snowboy], length: 3s, runs: 2}}
`)
	for _, job := range []string{"accuracy", "cost"} {
		native(t).run(t, "jobs", "start", job, "--wait", "--config", a.config)
	}
	t.Run("Prometheus", func(t *testing.T) { checkScraping(t, a.address) })
	t.Run("browser", func(t *testing.T) { checkPages(t, "http://"+a.address+"/") })
	a.stop(syscall.SIGTERM)
}

func checkScraping(t *testing.T, target string) {
	dir := t.TempDir()
	config := writeFile(t, filepath.Join(dir, "prometheus.yml"),
		fmt.Sprintf("scrape_configs: [{job_name: piwwbench, scrape_interval: 2s, static_configs: [{targets: [%q]}]}]", target))
	address := start(t, binary{built(t, "build/prometheus/usr/bin/prometheus")}.command(t,
		"--config.file", config, "--storage.tsdb.path", dir, "--web.listen-address", "127.0.0.1:0")).awaitLog(listeningOn)[1]
	for query, series := range map[string]int{
		`up == 1`:                     1,
		`piwwbench_build_info`:        1,
		`piwwbench_watch_paused == 0`: 1,
		`piwwbench_input_level_dbfs{source="replay"} < 0`:                                         1,
		`piwwbench_engine_real_time_factor{source=~"replay|profile", runtime!=""} > 0`:            4,
		`piwwbench_engine_resident_memory_bytes > 1e6`:                                            4,
		`piwwbench_engine_memory_bytes{source="profile"} > 0`:                                     2,
		`piwwbench_engine_detections_total{engine="porcupine"} > 0`:                               1,
		`rate(piwwbench_engine_cpu_seconds_total[1m]) > 0`:                                        2,
		`histogram_quantile(0.99, rate(piwwbench_engine_frame_duration_seconds_bucket[1m])) > 0`:  2,
		`piwwbench_bench_miss_rate{job_name="accuracy", target="1000"} < 1`:                       2,
		`piwwbench_bench_false_alarms_per_hour{target="1000"}`:                                    2,
		`piwwbench_job_state{state="idle"} == 1`:                                                  2,
		`time() - piwwbench_job_last_success_timestamp_seconds{job_name=~"accuracy|cost"} < 3600`: 2,
	} {
		must.Await(t, fmt.Sprint(series, " series from ", query), func() bool {
			var answer struct{ Data struct{ Result []any } }
			_, body := get(t, "http://"+address+"/api/v1/query?query="+url.QueryEscape(query))
			return json.Unmarshal([]byte(body), &answer) == nil && len(answer.Data.Result) == series
		})
	}

	_, text := get(t, "http://"+target+"/metrics")
	lint := binary{built(t, "build/prometheus/usr/bin/promtool")}.command(t, "check", "metrics")
	lint.Stdin = strings.NewReader(text)
	if out, err := lint.CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("promtool: %v\n%s", err, out)
	}
}

func checkPages(t *testing.T, home string) {
	page := browse(t, home)
	page.wantText("This is a replay", "Listening to", "porcupine", "snowboy", "accuracy", "cost")
	page.fits()
	page.photograph("status")
	for job, want := range map[string][]string{"accuracy": {"synthetic", "noisy-10db"}, "cost": {"Real-time factor", "snowboy"}} {
		page.do(chromedp.Navigate(home))
		response, err := chromedp.RunResponse(page.ctx, chromedp.Click(`a[href^="runs/`+job+`/"][href$="report.html"]`))
		if err != nil || response.Status != http.StatusOK {
			t.Fatalf("following the link to %s: %v, %+v", job, err, response)
		}
		page.wantText(want...)
		page.fits()
		page.photograph(job)
	}
}
