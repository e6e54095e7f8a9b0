package appliance

import (
	"context"
	"os"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"

	"github.com/piwwbench/piwwbench/audio/pace"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
)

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
