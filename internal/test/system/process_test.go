//go:build system

package system

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

// patience is how long anything may take that has no promised deadline.
const patience = 2 * time.Minute

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	must.OK(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// shortDir is a temporary folder whose path leaves room for a Unix socket's name.
func shortDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "pw") //nolint:usetesting // t.TempDir holds the test's name
	must.OK(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// output can be read while a process writes it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// A running process is killed when its test ends. Its output is shown if the test failed.
type running struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr output
	exited         chan struct{}
}

func start(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()
	r := &running{t: t, cmd: cmd, exited: make(chan struct{})}
	if cmd.Stderr = &r.stderr; cmd.Stdout == nil {
		cmd.Stdout = &r.stdout
	}
	cmd.WaitDelay = time.Second
	must.OK(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(r.exited)
	}()
	t.Cleanup(func() {
		if <-r.exited; t.Failed() {
			t.Logf("%v\n%s%s", cmd.Args, &r.stdout, &r.stderr)
		}
	})
	return r
}

// awaitLog returns the first match of a pattern in standard error, and its groups.
func (r *running) awaitLog(pattern string) (match []string) {
	r.t.Helper()
	re := regexp.MustCompile(pattern)
	must.Await(r.t, pattern+" in the log", func() bool {
		ended := r.ended()
		if match = re.FindStringSubmatch(r.stderr.String()); match == nil && ended {
			r.t.Fatalf("it ended without logging %s", pattern)
		}
		return match != nil
	})
	return match
}

func (r *running) ended() bool {
	select {
	case <-r.exited:
		return true
	default:
		return false
	}
}

// status waits for the exit status.
func (r *running) status() int {
	r.t.Helper()
	must.Await(r.t, "the process to end", r.ended)
	return r.cmd.ProcessState.ExitCode()
}

// stop wants a clean exit on a signal.
func (r *running) stop(signal syscall.Signal) {
	r.t.Helper()
	must.OK(r.t, r.cmd.Process.Signal(signal))
	if status := r.status(); status != 0 {
		r.t.Errorf("exit status %d after the signal %q", status, signal)
	}
}

// wantRefusal wants exit status 2 with a message, and nothing on standard output.
func (b binary) wantRefusal(t *testing.T, message string, args ...string) {
	t.Helper()
	r := start(t, b.command(t, args...))
	if status := r.status(); status != 2 || !strings.Contains(r.stderr.String(), message) || r.stdout.String() != "" {
		t.Errorf("exit status %d, want 2 with %q and no results", status, message)
	}
}

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := (&http.Client{Timeout: patience}).Get(url)
	must.OK(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must.OK(t, err)
	return response.StatusCode, string(text)
}

// listeningOn finds the address in the log of a server that uses exporter-toolkit.
const listeningOn = `Listening on" address=(\S+)`

// An appliance is "serve" on a free port of loopback.
type appliance struct {
	*running
	address, config string
}

func serve(t *testing.T, b binary, config string) appliance {
	t.Helper()
	dir := shortDir(t)
	path := writeFile(t, filepath.Join(dir, "serve.yml"), "state_dir: "+dir+"/state\n"+config)
	r := start(t, b.command(t, "serve", "--config", path, "--web.listen-address", "127.0.0.1:0"))
	return appliance{r, r.awaitLog(listeningOn)[1], path}
}

func (a appliance) get(path string) (status int, body string) {
	a.t.Helper()
	return get(a.t, "http://"+a.address+path)
}

// metric returns the first series of a name, or -1 when there is none.
func (a appliance) metric(name string) float64 {
	a.t.Helper()
	_, text := a.get("/metrics")
	match := regexp.MustCompile(`(?m)^piwwbench_` + name + `(?:\{.*\})? (\S+)$`).FindStringSubmatch(text)
	if match == nil {
		return -1
	}
	v, err := strconv.ParseFloat(match[1], 64)
	must.OK(a.t, err)
	return v
}
