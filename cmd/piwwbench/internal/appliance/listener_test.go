package appliance

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/scheduler"
	"github.com/piwwbench/piwwbench/harness/bus/bustest"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestListenerTapAndScenariosReachTheMetrics(t *testing.T) {
	t.Parallel()
	server := bustest.NewServer(t)
	r := newRig(t, `
watch:
  engines: fake
  replay: [word.wav, `+testenv.Root()+`/internal/sample/data/listener/command.flac]
  listener: {kind: dinkum, engine: "fake:setting=0.6", bus: "`+server.URL+`"}
tap: {bus: "`+server.URL+`", process: `+strconv.Itoa(os.Getpid())+`}
jobs:
  - {name: nightly, check: {scenarios: scenarios}}
`)
	must.OK(t, os.Mkdir(filepath.Join(r.dir, "scenarios"), 0o755))
	for name, expected := range map[string]string{"good": "recognizer_loop:wakeword", "bad": "speak"} {
		text := "wake_at: 0.5\naudio: [{silence: 1}]\nexpect: {present: " + expected + "}"
		must.OK(t, os.WriteFile(filepath.Join(r.dir, "scenarios", name+".yaml"), []byte(text), 0o644))
	}
	must.OK(t, Check(t.Context(), r.config))
	r.start()

	// The port speaks on the bus that the tap is on, so both see its messages.
	for _, labels := range []string{`listener="dinkum",source="replay"`, `listener="installed",source="bus"`} {
		r.awaitMetric(`bus_messages_total\{`+labels+`,type="recognizer_loop:record_end"`, 1)
		r.awaitMetric(`listener_wake_to_record_seconds_count\{`+labels, 1)
	}
	r.awaitMetric(`listener_record_to_utterance_seconds_count\{listener="dinkum"`, 1)
	r.awaitMetric("listener_resident_memory_bytes", 1e6)
	server.Send(`{"type": "my secret words", "data": {"utterances": ["my secret words"]}}`)

	job, err := scheduler.Client{StateDir: r.config.StateDir}.Start(t.Context(), "nightly", true)
	must.OK(t, err)
	if job.Error != "1 of 2 scenario runs failed" {
		t.Errorf("the job ended with %q", job.Error)
	}
	_, exposition := r.do("GET", "/metrics")
	if problems, err := promlint.New(strings.NewReader(exposition)).Lint(); err != nil || len(problems) > 0 || strings.Contains(exposition, "secret") {
		t.Errorf("%v %v in\n%s", problems, err, exposition)
	}

	r.stop()
	r.start()
	if good, bad := r.metric(`scenario_passed\S*scenario="good"`), r.metric(`scenario_passed\S*scenario="bad"`); good != 1 || bad != 0 {
		t.Errorf("after a restart, good is %v and bad is %v", good, bad)
	}
	r.expect("GET", "/", 200, "through a tap on its bus")
	r.expect("GET", "/runs/nightly/"+job.Run+"/report.html", 200, "expected speak, but none came")
	r.expect("GET", "/runs/nightly/"+job.Run+"/junit.xml", 200, `failures="1"`)
}

func TestADeadListenerBehindTheTapIsDown(t *testing.T) {
	t.Parallel()
	listener := exec.Command("sleep", "600")
	must.OK(t, listener.Start())
	defer listener.Wait()         //nolint:errcheck // it is killed
	defer listener.Process.Kill() //nolint:errcheck // in case the test ends early
	r := newRig(t, `tap: {bus: "`+bustest.NewServer(t).URL+`", process: `+strconv.Itoa(listener.Process.Pid)+`}`)
	r.start()
	r.awaitMetric("listener_up", 1)
	r.expect("GET", "/healthz", 200, "ok")

	must.OK(t, listener.Process.Kill())
	must.Await(t, "the metric to fall", func() bool { return r.metric("listener_up") == 0 })
	r.expect("GET", "/healthz", 503, "is not running")
}

func TestAReadOnlyStateFolderIsNamed(t *testing.T) {
	for cause, want := range map[error]string{syscall.EROFS: "is on a read-only file system", syscall.EACCES: "is read-only for this user"} {
		if err := stateError("/state", &fs.PathError{Op: "open", Path: "/state/.probe", Err: cause}); !strings.Contains(err.Error(), "the state folder /state "+want) {
			t.Error(err)
		}
	}
	// Not even root can make a file here.
	if _, err := lockState("/sys/kernel"); err == nil || !strings.Contains(err.Error(), "the state folder /sys/kernel is") {
		t.Errorf("got %v", err)
	}
}
