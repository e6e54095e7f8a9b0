package scheduler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/metrics"
)

// Jobs are started through a socket in the state folder and never over the
// network, so file permissions decide who may: the service's user and group.

// withSocket gives use a name for the socket that is short enough however long the folder's path is.
func withSocket[T any](stateDir string, use func(name string) (T, error)) (T, error) {
	dir, err := os.Open(stateDir)
	if err != nil {
		var none T
		return none, err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/control.sock", dir.Fd()))
}

// Control opens the socket, and serves it until it is closed. The caller must
// hold the lock on the state folder.
func (s *Scheduler) Control() (io.Closer, error) {
	listener, err := withSocket(s.dir, func(name string) (*net.UnixListener, error) {
		// An earlier process leaves its socket behind. Anything else of that name makes listening fail.
		if info, err := os.Lstat(name); err == nil && info.Mode().Type() == fs.ModeSocket {
			_ = os.Remove(name)
		}
		l, err := net.ListenUnix("unix", &net.UnixAddr{Name: name})
		if err != nil {
			return nil, err
		}
		l.SetUnlinkOnClose(false) // the name means nothing by then
		return l, os.Chmod(name, 0o660)
	})
	if err != nil {
		return nil, fmt.Errorf("opening the control socket in %s: %w", s.dir, err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /jobs", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(s.Status()) })
	mux.HandleFunc("POST /jobs", func(w http.ResponseWriter, r *http.Request) {
		done, err := s.Start(r.URL.Query().Get("name"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		var job metrics.Job
		if r.URL.Query().Get("wait") == "true" {
			select {
			case job = <-done:
			case <-r.Context().Done():
			}
		}
		_ = json.NewEncoder(w).Encode(job)
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return server, nil
}

// A Client talks to the appliance that uses a state folder.
type Client struct{ StateDir string }

// ErrNotRunning means that nothing answers in the state folder.
var ErrNotRunning = errors.New(`no "piwwbench serve" is running`)

// List returns the state of every job.
func (c Client) List(ctx context.Context) (jobs []metrics.Job, err error) {
	err = c.call(ctx, http.MethodGet, "", &jobs)
	return jobs, err
}

// Start queues a job. With wait, it returns the job's state after the run.
func (c Client) Start(ctx context.Context, name string, wait bool) (job metrics.Job, err error) {
	err = c.call(ctx, http.MethodPost, fmt.Sprintf("?name=%s&wait=%t", url.QueryEscape(name), wait), &job)
	return job, err
}

func (c Client) call(ctx context.Context, method, query string, reply any) error {
	conn, err := withSocket(c.StateDir, func(name string) (net.Conn, error) { return net.Dial("unix", name) })
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("this user may not use the control socket in %s: try sudo", c.StateDir)
	}
	if err != nil {
		return fmt.Errorf("%w with the state folder %s: start it, or give its --config or --state-dir", ErrNotRunning, c.StateDir)
	}
	defer conn.Close()
	client := http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}}
	request, err := http.NewRequestWithContext(ctx, method, "http://piwwbench/jobs"+query, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return errors.Join(ctx.Err(), errors.New("the appliance stopped before it answered"))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body)
		return errors.New(strings.TrimSpace(string(reason)))
	}
	return json.NewDecoder(response.Body).Decode(reply)
}
