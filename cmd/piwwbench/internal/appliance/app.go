// Package appliance is the appliance: a watch, scheduled jobs, HTTP and GPIO in one long-running process.
package appliance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	toolkit "github.com/prometheus/exporter-toolkit/web"

	"github.com/piwwbench/piwwbench/audio/pace"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/pins"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/scheduler"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/web"
	"github.com/piwwbench/piwwbench/harness/watch/voice"
	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/internal/version"
	"github.com/piwwbench/piwwbench/metrics"
)

type app struct {
	log     *slog.Logger
	version string
	started time.Time
	board   metrics.Board
	jobs    *scheduler.Scheduler
	watcher *watcher   // nil without a watch
	tap     *voice.Tap // nil without one
}

// Serve runs the appliance until ctx ends, which is not an error.
func Serve(ctx context.Context, c *config.Config, log *slog.Logger) error {
	a := &app{log: log, version: version.String(), started: time.Now(), board: metrics.Board(board.This.Identify())}
	if err := toolkit.Validate(c.Web.ConfigFile); err != nil {
		return fmt.Errorf("%s: %w", c.Web.ConfigFile, err)
	}
	lock, err := lockState(c.StateDir)
	if err != nil {
		return err
	}
	defer lock.Close()
	gpio, err := pins.Find(c.GPIO)
	if err != nil {
		return err
	}
	if err := gpio.Claim(); err != nil {
		return err
	}
	if c.Watch != nil {
		if a.watcher, err = newWatcher(ctx, c, gpio, log); err != nil {
			return err
		}
		defer a.watcher.close()
	}
	if t := c.Tap; t != nil {
		a.tap = voice.NewTap(t.Bus, t.Process, t.Unit)
	}
	a.jobs = scheduler.New(c, log)
	control, err := a.jobs.Control()
	if err != nil {
		return err
	}
	defer control.Close()
	listener, err := net.Listen("tcp", c.Web.ListenAddress)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --web.listen-address", err)
	}
	return a.run(ctx, listener, c.Web.ConfigFile, gpio)
}

func (a *app) run(ctx context.Context, listener net.Listener, webConfig string, gpio *pins.Pins) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	server := &http.Server{
		Handler:           web.Handler(a.status, a.jobs.RunsDir(), a.log),
		ReadHeaderTimeout: 10 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       5 * time.Minute,
		ErrorLog:          slog.NewLogLogger(a.log.Handler(), slog.LevelDebug),
	}
	var running sync.WaitGroup
	var serveErr error
	running.Go(func() {
		defer stop()
		serveErr = toolkit.Serve(listener, server, &toolkit.FlagConfig{WebConfigFile: &webConfig}, a.log)
	})
	running.Go(func() { a.watchAndMeasure(ctx) })
	if a.tap != nil {
		running.Go(func() { a.tap.Run(ctx, a.log) })
	}
	running.Go(func() { gpio.Run(ctx, a.light, a.watcher.press) })
	running.Go(func() { a.reassure(ctx) })
	running.Go(func() { board.Throttling.Run(ctx) })
	_, _ = daemon.SdNotify(false, daemon.SdNotifyReady)

	<-ctx.Done()
	_, _ = daemon.SdNotify(false, daemon.SdNotifyStopping)
	a.log.Info("stopping")
	_ = server.Close()
	running.Wait()
	if errors.Is(serveErr, http.ErrServerClosed) {
		return nil
	}
	return serveErr
}

// watchAndMeasure runs the jobs, and the watch between them.
func (a *app) watchAndMeasure(ctx context.Context) {
	if a.watcher == nil {
		a.jobs.Run(ctx, func() {}, func() {})
		return
	}
	// Watching is a trickle of work, for which waking a second thread costs
	// more than the work does. Jobs get every core.
	cores := runtime.GOMAXPROCS(0)
	resume := func() { runtime.GOMAXPROCS(1); a.watcher.start(ctx) }
	pause := func() { a.watcher.pause(); runtime.GOMAXPROCS(cores) }
	resume()
	a.jobs.Run(ctx, pause, resume)
	pause()
}

func lockState(dir string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, stateError(dir, err)
	}
	probe, err := os.CreateTemp(dir, ".probe-")
	if err != nil {
		return nil, stateError(dir, err)
	}
	_ = probe.Close()
	_ = os.Remove(probe.Name())
	lock, err := disk.TryLock(dir)
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("another \"piwwbench serve\" is using the state folder %s: stop it, or choose another with --state-dir", dir)
	}
	return lock, err
}

func stateError(dir string, err error) error {
	const other = "or choose another with state_dir or --state-dir"
	switch {
	case errors.Is(err, syscall.EROFS):
		return fmt.Errorf("the state folder %s is on a read-only file system, as a damaged SD card is after a power cut: mend that, %s", dir, other)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("the state folder %s is read-only for this user: change its owner, %s", dir, other)
	}
	return fmt.Errorf("the state folder %s cannot be written to (%w): mend that, %s", dir, err, other)
}

// brief is the part of the status that is cheap to read.
func (a *app) brief() metrics.Status {
	s := metrics.Status{Version: a.version, Started: a.started, Board: a.board, Jobs: a.jobs.Status()}
	if a.watcher != nil {
		a.watcher.describe(&s)
	}
	if a.tap != nil {
		s.Listeners = append(s.Listeners, a.tap.Traffic())
	}
	return s
}

func (a *app) status() metrics.Status {
	s := a.brief()
	if a.tap != nil {
		s.Listeners[len(s.Listeners)-1].Usage = a.tap.Usage()
	}
	s.Sensors = metrics.Sensors(board.This.Sense())
	if s.Watch != nil {
		s.ResidentBytes = residentBytes(s.Watch.Engines)
	}
	if s.Watch != nil && a.watcher.captures != nil {
		s.Room = a.watcher.rates.of(a.watcher.captures.Folder)
	}
	return s
}

func runningJob(s metrics.Status) (name string) {
	if i := slices.IndexFunc(s.Jobs, func(j metrics.Job) bool { return j.State == metrics.JobRunning }); i >= 0 {
		return s.Jobs[i].Name
	}
	return ""
}

func (a *app) light() pins.Light {
	switch s := a.brief(); {
	case runningJob(s) != "":
		return pins.Measuring
	case len(s.Problems()) > 0:
		return pins.Fault
	}
	return pins.Ready
}

// reassure feeds systemd's watchdog, and gives it a line of status. Taking the
// status needs every lock, so a deadlock stops the feeding. A lost microphone
// does not: a restart would not bring it back.
func (a *app) reassure(ctx context.Context) {
	if os.Getenv("NOTIFY_SOCKET") == "" {
		return
	}
	interval := 5 * time.Second
	limit, _ := daemon.SdWatchdogEnabled(false)
	if limit > 0 {
		interval = min(interval, limit/3)
	}
	for ctx.Err() == nil {
		state := "STATUS=" + statusLine(a.brief())
		if limit > 0 {
			state = daemon.SdNotifyWatchdog + "\n" + state
		}
		_, _ = daemon.SdNotify(false, state)
		_ = pace.Sleep(ctx, interval)
	}
}

// statusLine starts with "Fault: " when there is one, which the Ansible role relies on.
func statusLine(s metrics.Status) string {
	problems, job := s.Problems(), runningJob(s)
	switch {
	case len(problems) > 0:
		return "Fault: " + plain.Text(problems[0])
	case job != "":
		return "Running " + job
	case s.Watch != nil:
		return "Listening to the " + s.Watch.Source
	}
	return "Ready"
}
