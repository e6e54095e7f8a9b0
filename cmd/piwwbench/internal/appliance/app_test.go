package appliance

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/gpio/gpioreg"
	"periph.io/x/conn/v3/gpio/gpiotest"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/scheduler"
	"github.com/piwwbench/piwwbench/harness/watch/watchtest"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestMain(m *testing.M) { watchtest.Main(m) }

// A rig is an appliance on a port of its own. Its folder is watchtest.Recordings.
type rig struct {
	t      *testing.T
	dir    string
	config *config.Config
	url    string
	client *http.Client
	stop   func()
	log    watchtest.Log
}

func newRig(t *testing.T, text string) *rig {
	r := &rig{t: t, dir: watchtest.Recordings(t), client: &http.Client{Transport: &http.Transport{}}}
	var err error
	r.config, err = config.Parse([]byte("state_dir: state\nweb: {listen_address: '127.0.0.1:0'}\n"+text), r.dir)
	must.OK(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(r.log.String())
		}
	})
	return r
}

func (r *rig) start() *rig {
	ctx, cancel := context.WithCancel(r.t.Context())
	done, earlier := make(chan error, 1), len(r.log.String())
	go func() { done <- Serve(ctx, r.config, r.log.Logger()) }()
	r.stop = sync.OnceFunc(func() { cancel(); must.OK(r.t, <-done) })
	r.t.Cleanup(r.stop)
	must.Await(r.t, "an address", func() bool {
		address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(r.log.String()[earlier:])
		r.url = "http://" + address
		return address != "" || len(done) > 0
	})
	return r
}

func (r *rig) do(method, path string) (int, string) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.url+path, nil)
	must.OK(r.t, err)
	response, err := r.client.Do(request)
	must.OK(r.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must.OK(r.t, err)
	return response.StatusCode, string(body)
}

func (r *rig) expect(method, path string, status int, text string) {
	r.t.Helper()
	if got, body := r.do(method, path); got != status || !strings.Contains(body, text) {
		r.t.Errorf("%s %s: want %d with %q, got %d with %s", method, path, status, text, got, body)
	}
}

// metric is the value of the first series that matches a pattern, or -1.
func (r *rig) metric(pattern string) float64 {
	_, body := r.do("GET", "/metrics")
	if m := regexp.MustCompile(`(?m)^piwwbench_` + pattern + `.* (\S+)$`).FindStringSubmatch(body); m != nil {
		v, _ := strconv.ParseFloat(m[1], 64)
		return v
	}
	return -1
}

func (r *rig) awaitMetric(pattern string, least float64) {
	r.t.Helper()
	must.Await(r.t, pattern, func() bool { return r.metric(pattern) >= least })
}

const watchWord = "watch: {replay: word.wav, engines: fake}\n"

func TestAJobPausesTheWatchAndHasEveryCore(t *testing.T) {
	cores := runtime.GOMAXPROCS(0)
	r := newRig(t, watchWord+`jobs: [{name: stuck, profile: {engines: "fake:fault=hang", length: 1s, engine_timeout: 1h}}]`).start()
	r.awaitMetric(`engine_real_time_factor.*source="replay"`, 0)
	if r.metric("watch_paused") != 0 || r.metric("engine_resident_memory_bytes") < 1e6 || runtime.GOMAXPROCS(0) != 1 {
		t.Error("want a running watch, on one thread")
	}
	_, err := scheduler.Client{StateDir: r.config.StateDir}.Start(t.Context(), "stuck", false)
	must.OK(t, err)
	r.awaitMetric(`job_state.*"running"`, 1)
	for pattern, want := range map[string]float64{"watch_paused": 1, "engine_up": 0, "input_up": 0, "engine_real_time_factor": -1, "engine_restarts_total": 0, "input_losses_total": 0} {
		if got := r.metric(pattern); got != want {
			t.Errorf("%s is %g while a job runs", pattern, got)
		}
	}
	if got := runtime.GOMAXPROCS(0); got != cores {
		t.Errorf("the job has %d of %d cores", got, cores)
	}
	r.expect("GET", "/healthz", 200, "ok")
	if err := Serve(t.Context(), r.config, quiet); err == nil || !strings.Contains(err.Error(), "is using the state folder") {
		t.Errorf("a second appliance gave %v", err)
	}
}

func TestResultsAreServedReadOnlyAndSurviveARestart(t *testing.T) {
	t.Parallel()
	r := newRig(t, watchWord+`jobs: [{name: quick, bench: {`+watchtest.Corpus+`, engines: "fake:setting=0.9", targets: 3600}}]`).start()
	r.awaitMetric("engine_detections_total", 1)
	j, err := scheduler.Client{StateDir: r.config.StateDir}.Start(t.Context(), "quick", true)
	must.OK(t, err)
	r.awaitMetric("engine_detections_total", r.metric("engine_detections_total")+1)
	figures := func() [3]float64 {
		return [...]float64{r.metric("watch_paused"), r.metric("bench_miss_rate"), r.metric(`engine_real_time_factor.*source="profile"`)}
	}
	before := figures()
	r.stop()
	r.start()
	if figures() != before || before[0] != 0 || before[1] < 0 || before[2] <= 0 {
		t.Errorf("got %v and then %v", before, figures())
	}

	run := "/runs/quick/" + j.Run + "/"
	r.expect("GET", "/", 200, `href="`+run[1:]+`report.html"`)
	r.expect("GET", run+"report.html", 200, "Cost")
	r.expect("GET", run+"results.json", 200, `"curves"`)
	r.expect("GET", run+"fake_clean.csv", 200, "sensitivity,")
	must.OK(t, os.WriteFile(filepath.Join(r.config.StateDir, "private.csv"), nil, 0o600))
	must.OK(t, os.Symlink("../../../private.csv", r.config.StateDir+run+"link.csv"))
	for _, path := range []string{run, run + "firings.jsonl", run + "link.csv", run + "..%2F..%2F..%2Fprivate.csv", "/runs/%2E%2E/%2E/private.csv", "/jobs.json", "/jobs", "/debug/pprof/"} {
		r.expect("GET", path, 404, "")
	}
	for _, path := range []string{"/", "/metrics", "/healthz", run + "report.html"} {
		for _, method := range []string{"POST", "PUT", "DELETE"} {
			r.expect(method, path, 405, "")
		}
	}
}

func TestAudioIsStoredOnlyOnRequest(t *testing.T) {
	t.Parallel()
	for _, keep := range []int{0, 1} {
		r := newRig(t, fmt.Sprintf("watch: {replay: word.wav, engines: fake, save_detections: %d}", keep)).start()
		r.awaitMetric("engine_detections_total", 2)
		var files []string
		must.Await(t, "the clips", func() bool {
			files, _ = filepath.Glob(r.config.StateDir + "/*/*.wav")
			return len(files) == keep
		})
		if keep > 0 {
			r.awaitMetric(`room_events.*verdict="unknown"`, 1)
		}
		for _, file := range files {
			r.expect("GET", strings.TrimPrefix(file, r.config.StateDir), 404, "")
		}
		r.stop()
		if top, _ := filepath.Glob(r.config.StateDir + "/*"); len(top) != 2+keep {
			t.Errorf("want only the socket, the jobs' state and what was asked for: %q", top)
		}
	}
}

func TestAJobOnCapturesServesNoAudio(t *testing.T) {
	t.Parallel()
	r := newRig(t, `jobs: [{name: gate, bench: {keyword: alexa, positives: `+testenv.Root()+`/testdata/captures-format-1, background: room.wav,
  engines: "fake:setting=0.9", playable: 5, no_profile: true}}]`).start()
	job, err := scheduler.Client{StateDir: r.config.StateDir}.Start(t.Context(), "gate", true)
	must.OK(t, err)
	_, page := r.do("GET", "/runs/gate/"+job.Run+"/report.html")
	if clips, _ := filepath.Glob(r.config.StateDir + "/runs/*/*/clips/*"); job.Error != "" || clips != nil || strings.Contains(page, "<audio") || !strings.Contains(page, "20260314T020001Z") {
		t.Errorf("the job ended with %q, and has the clips %q", job.Error, clips)
	}
}

func TestTLSAndBasicAuth(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	must.OK(t, err)
	r := newRig(t, "jobs: [{name: a, bench: }]")
	for name, content := range map[string][]byte{
		"cert.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}),
		"key.pem":  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"web.yml":  []byte("tls_server_config: {cert_file: cert.pem, key_file: key.pem}\nbasic_auth_users: {pi: '$2b$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW'}"),
	} {
		must.OK(t, os.WriteFile(filepath.Join(r.dir, name), content, 0o600))
	}
	r.config.Web.ConfigFile = filepath.Join(r.dir, "web.yml")
	r.start().expect("GET", "/metrics", 400, "HTTPS")
	roots := x509.NewCertPool()
	roots.AddCert(donor.Certificate())
	r.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	address := strings.TrimPrefix(r.url, "http://")
	for user, status := range map[string]int{"": 401, "pi:wrong@": 401, "pi:secret@": 200} {
		r.url = "https://" + user + address
		for _, path := range []string{"/", "/metrics", "/healthz"} {
			r.expect("GET", path, status, "")
		}
	}
}

func TestSystemdHearsOfAFaultAndIsStillFed(t *testing.T) {
	name := fmt.Sprintf("@piwwbench-test-%d", os.Getpid())
	socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: name})
	must.OK(t, err)
	defer socket.Close()
	t.Setenv("NOTIFY_SOCKET", name)
	t.Setenv("WATCHDOG_USEC", "300000")
	t.Setenv("WATCHDOG_PID", strconv.Itoa(os.Getpid()))
	var messages watchtest.Log
	go func() { _, _ = io.Copy(&messages, socket) }()
	heard := func(text string, times int) func() bool {
		return func() bool { return messages.Count(text) >= times }
	}
	r := newRig(t, `watch: {replay: word.wav, engines: [fake, "fake:label=bad,fault=error"]}`).start()
	must.Await(t, "readiness", heard("READY=1", 1))
	must.Await(t, "the watchdog fed", heard("WATCHDOG=1\nSTATUS=Fault: bad: the fake failed", 3))
	r.expect("GET", "/healthz", 503, "bad: the fake failed")
	r.expect("GET", "/", 200, "bad: the fake failed")
	r.stop()
	must.Await(t, "the stop", heard("STOPPING=1", 1))
}

// A countedPin counts the times that it is set high.
type countedPin struct {
	*gpiotest.Pin
	highs chan struct{}
}

func (p countedPin) Out(l gpio.Level) error {
	if l && len(p.highs) < cap(p.highs) {
		p.highs <- struct{}{}
	}
	return p.Pin.Out(l)
}

func TestPinsReachTheMetrics(t *testing.T) {
	t.Parallel()
	pins := map[string]countedPin{}
	for _, name := range []string{"LED", "SCOPE", "BUTTON"} {
		pins[name] = countedPin{&gpiotest.Pin{N: name, EdgesChan: make(chan gpio.Level, 8)}, make(chan struct{}, 2)}
		must.OK(t, gpioreg.Register(pins[name]))
		t.Cleanup(func() { must.OK(t, gpioreg.Unregister(name)) })
	}
	r := newRig(t, `gpio: {led: LED, detection: SCOPE, button: BUTTON}
watch: {replay: word.wav, engines: ["fake:label=keen", "fake:label=deaf,setting=0.9"]}`).start()
	must.Await(t, "the LED and two pulses", func() bool { return len(pins["LED"].highs) > 0 && len(pins["SCOPE"].highs) == 2 })
	for _, level := range []gpio.Level{gpio.Low, gpio.High, gpio.Low} {
		pins["BUTTON"].EdgesChan <- level
	}
	r.awaitMetric(`engine_confirmed_misses_total.*"deaf"`, 1)
	r.awaitMetric(`engine_unconfirmed_detections_total.*"keen"`, 1)
	for pattern, want := range map[string]float64{`hits.*"keen"`: 1, `misses.*"keen"`: 0, `hits.*"deaf"`: 0, `misses.*"deaf"`: 1} {
		if got := r.metric("engine_confirmed_" + pattern); got != want {
			t.Errorf("%s is %g", pattern, got)
		}
	}
	r.expect("GET", "/", 200, "Confirmed hits")
}
