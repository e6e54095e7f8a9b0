//go:build system

package system

import (
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/harness/bus/bustest"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// TestCheckAnInstalledListener has "listen" stand for the installed one, in
// another process, behind a websocket and a virtual microphone.
func TestCheckAnInstalledListener(t *testing.T) {
	t.Parallel()
	s, server := pulseAudio(t, sink("mic")), bustest.NewServer(t)
	piwwbench := s.with(native(t))
	remotely := func(url string, scenarios ...string) *running {
		args := []string{"check", "--json", "--bus", url, "--speaker", "mic", "--settle", "4s"}
		for _, name := range scenarios {
			args = append(args, testenv.Root()+"/harness/scenario/starter/"+name+".yaml")
		}
		return start(t, piwwbench.command(t, args...))
	}

	// This one waits in vain on a bus of its own, and plays nothing.
	nobody := remotely(bustest.NewServer(t).URL, "no-wake-word")

	listener := start(t, piwwbench.command(t, "listen", "--listener", "dinkum", "--bus", server.URL, "--engine", "porcupine", "--device", "mic.monitor"))
	listener.awaitLog("listening")
	checker := remotely(server.URL, "recording-mode", "sleep", "status")
	<-checker.exited
	results := decode[metrics.Check](t, []byte(checker.stdout.String()))
	if checker.status() != 0 || len(results) != 1 || results[0].Count(metrics.Passed) != 3 {
		t.Error("not all three scenarios passed")
	}
	if !strings.Contains(checker.stderr.String(), "skills will act") {
		t.Error("there was no warning")
	}

	if nobody.status() != 1 || !strings.Contains(nobody.stdout.String(), "no dinkum listener answers") {
		t.Error("an absence passed with no listener on the bus")
	}

	server.Drop()
	if listener.status() != 1 || !strings.Contains(listener.stderr.String(), "the connection to the bus was lost") {
		t.Error("the listener did not report the loss of its bus")
	}
}
