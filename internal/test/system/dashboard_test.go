//go:build system

package system

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/coder/websocket"
	"go.yaml.in/yaml/v3"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

// As regular expressions, the first device's name would match the second's too, and the first engine's not even itself.
var (
	monitoredDevices = []string{"pi.1", "pi-1"}
	monitoredEngines = []string{"mww:model=a.b+(1)", "template"}
)

func TestServeToPrometheusTheDashboardsAndABrowser(t *testing.T) {
	t.Parallel()
	a := serveEverything(t)
	labelled := strings.ReplaceAll(string(must.Read(t, built(t, "testdata/captures-format-1/captures.jsonl"))), "openwakeword", monitoredEngines[0])
	writeFile(t, filepath.Join(filepath.Dir(a.config), "state/detections/captures.earlier.jsonl"), labelled)
	p := scrapeAsShipped(t, a.address)
	must.Await(t, "a scrape", func() bool { return len(p.instant("piwwbench_build_info")) == len(monitoredDevices) })
	for _, job := range []string{"accuracy", "sample", "sequence", "cost"} {
		native(t).run(t, "jobs", "start", job, "--wait", "--config", a.config)
	}
	must.Await(t, "the watch to resume", func() bool {
		return len(p.instant(`piwwbench_engine_real_time_factor{source="replay"} and on (device) piwwbench_job_last_run_success{job_name="cost"}`)) > 0
	})

	files, err := filepath.Glob(filepath.Join(built(t, "deploy/grafana/dashboards"), "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no dashboards: %v", err)
	}
	for _, file := range files {
		d := decode[grafanaDashboard](t, []byte(shipped(t, "grafana/dashboards/"+filepath.Base(file))))[0]
		p.checkDashboard(d, true)
		p.checkDashboard(d, false)
	}
	p.checkRules()
	p.checkFigures(a)
	checkPages(t, "http://"+a.address+"/")
	a.stop(syscall.SIGTERM)
}

func shipped(t *testing.T, path string) string {
	return string(must.Read(t, built(t, "deploy/"+path)))
}

// serveEverything starts an appliance that has every kind of job and listener, on an emulated and throttled board.
func serveEverything(t *testing.T) appliance {
	dir, sample := t.TempDir(), built(t, "internal/sample/data")
	for path, text := range map[string]string{
		"firmware/devicetree/base/model":                   "Raspberry Pi 3 Model B Rev 1.2",
		"class/thermal/thermal_zone0/temp":                 "61200",
		"devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "600000",
		"devices/platform/soc/soc:firmware/get_throttled":  "50005",
	} {
		path = filepath.Join(dir, "sys", path)
		must.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
		writeFile(t, path, text)
	}
	onBoard := slices.Concat(binary{"unshare", "-Urm", "sh", "-c", `mount --bind "$0" /sys && exec "$@"`, dir + "/sys"}, native(t).nicely())

	bus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			<-conn.CloseRead(t.Context()).Done()
		}
	}))
	t.Cleanup(bus.Close)

	first, second := "microwakeword:label="+monitoredEngines[0], monitoredEngines[1]
	positives, background := sample+"/positives/slt-slow.flac", sample+"/background/00.flac"
	native(t).nicely().run(t, "bench", "--keyword", "alexa", "--positives", positives, "--background", background, "--engine", first,
		"--target", "1", "--no-profile", "--out", dir+"/baseline")
	return serve(t, onBoard, fmt.Sprintf(`
watch: {engines: [%[1]q, %[2]q], replay: %[3]q, listener: {engine: microwakeword}, save_detections: 2}
tap: {bus: "ws://%[4]s/core", process: "%[5]d"}
jobs:
  - name: accuracy
    schedule: "0 0 29 2 *"
    bench: {keyword: alexa, positives: %[6]q, background: %[7]q, engines: [%[1]q, %[2]q], targets: 1, no_profile: true}
    baseline: {run: %[8]q}
  - {name: sample, bench: {engines: %[1]q, targets: [1, 3600], no_profile: true}}
  - {name: sequence, check: {scenarios: %[9]q, engines: microwakeword, listeners: dinkum}}
  # Paced, so that some scrape finds it running.
  - {name: cost, profile: {engines: [%[1]q, %[2]q], length: 1s, runs: 1, paced: true}}
`, first, second, sox(t, []string{sample + "/listener/wake.flac", sample + "/listener/command.flac"}, "pad", "1", "2"),
		bus.Listener.Addr(), os.Getpid(), positives, background, dir+"/baseline", built(t, "harness/scenario/starter/command.yaml")))
}

// A monitor is a running Prometheus.
type monitor struct {
	t       *testing.T
	address string
	started time.Time
}

// scrapeAsShipped changes only the intervals. The appliance is scraped under two names, so that a join that forgets the device fails.
func scrapeAsShipped(t *testing.T, target string) monitor {
	dir, started := t.TempDir(), time.Now()
	config := writeFile(t, dir+"/prometheus.yml", strings.ReplaceAll(shipped(t, "prometheus/prometheus.yml"), "_interval: 15s", "_interval: 1s"))
	writeFile(t, dir+"/rules.yml", shipped(t, "prometheus/rules.yml"))
	must.OK(t, os.Mkdir(dir+"/targets", 0o755))
	for _, device := range monitoredDevices {
		writeFile(t, dir+"/targets/"+device+".json", fmt.Sprintf(`[{"targets": [%q], "labels": {"device": %q}}]`, target, device))
	}
	r := start(t, binary{built(t, "build/prometheus/usr/bin/prometheus")}.command(t,
		"--config.file", config, "--storage.tsdb.path", dir+"/data", "--web.listen-address", "127.0.0.1:0"))
	r.awaitLog("Server is ready")
	return monitor{t, r.awaitLog(listeningOn)[1], started}
}

// ask puts the data of an answer into data.
func (p monitor) ask(path string, form url.Values, data any) {
	p.t.Helper()
	status, body := get(p.t, "http://"+p.address+"/api/v1/"+path+"?"+form.Encode())
	if status != http.StatusOK {
		p.t.Fatalf("%v: %s", form, body)
	}
	must.OK(p.t, json.Unmarshal([]byte(body), &struct{ Data any }{data}))
}

type promSeries struct {
	Metric map[string]string
	Value  [2]any
	Values [][2]any
}

// query returns the series that have a number.
func (p monitor) query(path string, form url.Values) []promSeries {
	p.t.Helper()
	var data struct{ Result []promSeries }
	p.ask(path, form, &data)
	return slices.DeleteFunc(data.Result, func(s promSeries) bool {
		return !slices.ContainsFunc(append(s.Values, s.Value), func(v [2]any) bool { return v[1] != nil && v[1] != "NaN" })
	})
}

func (p monitor) instant(expr string) []promSeries {
	return p.query("query", url.Values{"query": {expr}})
}

func (p monitor) overTime(expr string) []promSeries {
	return p.query("query_range", url.Values{
		"query": {expr}, "step": {"1"}, "start": {strconv.FormatInt(p.started.Unix(), 10)}, "end": {strconv.FormatInt(time.Now().Unix(), 10)},
	})
}

type grafanaDashboard struct {
	Title      string
	Templating struct {
		List []struct {
			Name, Type, Query, AllValue string
			Multi                       bool
		}
	}
	Panels []struct {
		Type, Title string
		Targets     []struct {
			Expr, LegendFormat string
			Instant            bool
		}
	}
}

// checkDashboard runs every query, with All chosen wherever it can be, or with one value of each variable.
func (p monitor) checkDashboard(d grafanaDashboard, all bool) {
	values := []string{"$__rate_interval", "4s", "$__range", "6h"}
	expand := func(text string) string { return strings.NewReplacer(values...).Replace(text) }
	chosen := map[string][]string{}
	for _, v := range d.Templating.List {
		if v.Type != "query" {
			continue
		}
		call := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(expand(v.Query))
		var offered []string
		p.ask("label/"+call[2]+"/values", url.Values{"match[]": {call[1]}}, &offered)
		want := map[string][]string{"device": monitoredDevices, "engine": monitoredEngines}[v.Name]
		if !slices.Equal(offered, slices.Sorted(slices.Values(want))) {
			p.t.Fatalf("%s offers %q for %s, want %q", d.Title, offered, v.Name, want)
		}
		value := want[0]
		chosen[v.Name] = want[:1]
		if v.Multi && all {
			value, chosen[v.Name] = v.AllValue, want
		} else if v.Multi {
			// As Grafana's Prometheus data source does: for a regular expression, and then for a string.
			value = strings.ReplaceAll(regexp.QuoteMeta(value), `\`, `\\`)
		}
		values = append(values, "$"+v.Name, value)
	}

	for _, panel := range d.Panels {
		name := d.Title + ", " + panel.Title
		if len(panel.Targets) == 0 && panel.Type != "row" {
			p.t.Errorf("%s has no query", name)
		}
		for _, target := range panel.Targets {
			run, expr := p.overTime, expand(target.Expr)
			if target.Instant {
				run = p.instant
			}
			var found []promSeries
			must.Await(p.t, name+" to have data for each device: "+expr, func() bool {
				found = run(expr)
				return len(labelValues(found, "device")) >= len(chosen["device"])
			})
			for variable, want := range chosen {
				for _, got := range labelValues(found, variable) {
					if !slices.Contains(want, got) && (variable == "device" || strings.Contains(target.Expr, "$"+variable)) {
						p.t.Errorf("%s shows the %s %q, which is not chosen", name, variable, got)
					}
				}
			}
			if !target.Instant {
				p.checkLegends(name, target.LegendFormat, found)
			}
			if !target.Instant && found[0].Metric["source"] == "replay" && found[0].Metric["engine"] != "" {
				if drawn := run("(" + expr + ") and on (device) min_over_time(piwwbench_watch_paused[3s]) == 1"); len(drawn) > 0 {
					p.t.Errorf("%s has figures while the watch is paused: %v", name, drawn)
				}
			}
		}
	}
}

func labelValues(series []promSeries, label string) []string {
	seen := map[string]bool{}
	for _, s := range series {
		seen[s.Metric[label]] = true
	}
	return slices.Collect(maps.Keys(seen))
}

// checkLegends wants a chart's lines told apart, each with its source and with what casts doubt on it.
func (p monitor) checkLegends(name, format string, series []promSeries) {
	seen := map[string]bool{}
	for _, s := range series {
		legend := regexp.MustCompile(`\{\{\w+\}\}`).ReplaceAllStringFunc(format, func(field string) string { return s.Metric[strings.Trim(field, "{}")] })
		want := []string{s.Metric["source"], s.Metric["runtime"]}
		if s.Metric["engine"] != "" && s.Metric["source"] != "" {
			want = append(want, "replay", "EMULATED")
		}
		if m := s.Metric; m["target"] != "" &&
			(strings.Contains(legend, "SYNTHETIC") != (m["job_name"] == "sample") || strings.Contains(legend, "TOO SHORT") != (m["target"] == "1")) {
			p.t.Errorf("%s: the legend %q has the wrong warnings", name, legend)
		}
		if seen[legend] || slices.ContainsFunc(want, func(word string) bool { return !strings.Contains(legend, word) }) {
			p.t.Errorf("%s: the legend %q is there twice, or lacks one of %q", name, legend, want)
		}
		seen[legend] = true
	}
}

// checkRules wants every metric that a rule names to exist, and only the throttled board to raise an alert.
func (p monitor) checkRules() {
	var file struct {
		Groups []struct{ Rules []struct{ Expr string } }
	}
	must.OK(p.t, yaml.Unmarshal([]byte(shipped(p.t, "prometheus/rules.yml")), &file))
	names := regexp.MustCompile(`\bpiwwbench[_:][\w:]+`).FindAllString(fmt.Sprint(file), -1)
	if len(names) == 0 {
		p.t.Error("the rules name no metric")
	}
	for _, name := range names {
		if len(p.overTime(name)) == 0 {
			p.t.Errorf("a rule names %s, which has no series", name)
		}
	}
	if _, rules := get(p.t, "http://"+p.address+"/api/v1/rules"); strings.Contains(rules, `"lastError"`) {
		p.t.Errorf("a rule cannot be evaluated: %s", rules)
	}
	if firing := labelValues(p.overTime(`ALERTS{alertstate="firing"}`), "alertname"); !slices.Equal(firing, []string{"PiwwbenchThrottled"}) {
		p.t.Errorf("these alerts fired: %q", firing)
	}
}

// checkFigures wants figures that make sense from serveEverything's first device.
func (p monitor) checkFigures(a appliance) {
	for query, series := range map[string]int{
		`piwwbench_watch_paused == 0`:                                                            1,
		`piwwbench_input_level_dbfs{source="replay"} < 0`:                                        1,
		`piwwbench_engine_real_time_factor{source=~"replay|profile", runtime!=""} > 0`:           4,
		`piwwbench_engine_resident_memory_bytes > 1e6`:                                           4,
		`piwwbench_engine_memory_bytes{source="profile"} > 0`:                                    2,
		`piwwbench_engine_detections_total{engine!="template"} > 0`:                              1,
		`rate(piwwbench_engine_cpu_seconds_total[1m]) > 0`:                                       2,
		`histogram_quantile(0.99, rate(piwwbench_engine_frame_duration_seconds_bucket[1m])) > 0`: 2,
		`piwwbench_bench_miss_rate{job_name="sample", target="3600"} < 1`:                        2,
		`piwwbench_bench_false_alarms_per_hour{target="3600"}`:                                   2,
		`piwwbench_job_state{state="idle"} == 1`:                                                 4,
		`time() - piwwbench_job_last_success_timestamp_seconds < 3600`:                           4,
	} {
		must.Await(p.t, fmt.Sprint(series, " series from ", query), func() bool {
			return len(p.instant(fmt.Sprintf("(%s) and on (device) up{device=%q}", query, monitoredDevices[0]))) == series
		})
	}

	_, text := a.get("/metrics")
	lint := binary{built(p.t, "build/prometheus/usr/bin/promtool")}.command(p.t, "check", "metrics")
	lint.Stdin = strings.NewReader(text)
	if out, err := lint.CombinedOutput(); err != nil || len(out) > 0 {
		p.t.Errorf("promtool: %v\n%s", err, out)
	}
}

func checkPages(t *testing.T, home string) {
	page := browse(t, home)
	page.wantText("This is a replay", "Listening to", monitoredEngines[0], monitoredEngines[1], "accuracy", "cost")
	page.fits()
	page.photograph("status")
	for job, want := range map[string][]string{"sample": {"synthetic", "noisy-10db"}, "cost": {"Real-time factor", "template"}} {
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
