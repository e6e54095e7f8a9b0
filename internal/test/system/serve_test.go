//go:build system

package system

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/internal/test/must"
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
	a.t.Logf("the loss showed after %v", took)
	if took > 5*time.Second {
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
