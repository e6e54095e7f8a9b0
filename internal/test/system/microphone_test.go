//go:build system

package system

import (
	"fmt"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

// card makes ALSA's default a plug over a device that has only one rate and one number
// of channels, as a ReSpeaker HAT's is. What is played into the sink "card" arrives there.
func card(t *testing.T, layout string) *sound {
	channels := strings.Count(layout, ",") + 1
	s := pulseAudio(t, sink("card", "rate=48000", fmt.Sprint("channels=", channels), "channel_map="+layout))
	s.configureALSA(fmt.Sprintf("pcm.!default { type plug slave { pcm { type pulse device card.monitor } rate 48000 channels %d } }", channels))
	return s
}

func TestListenPicksAChannelOfAPlugDevice(t *testing.T) {
	t.Parallel()
	const layout = "front-left,front-right,rear-left,rear-right"
	s := card(t, layout)
	args := []string{"--backend", "alsa", "--engine", "porcupine", "--channel"}
	third, first := listen(t, s.with(native(t)), append(args, "3")...), listen(t, s.with(native(t)), append(args, "1")...)
	s.playUntil("card", alexa(t, 2, "rate", "48000", "remix", "0", "0", "1", "0"),
		func() bool { return third.detections("porcupine") >= 1 }, "--channel-map="+layout)
	if name := third.summary().Input.Name; !strings.Contains(name, "48000 Hz, channel 3 of 4") {
		t.Errorf("the input is %s", name)
	}
	if live := first.summary(); live.Engines[0].Detections != 0 || !strings.Contains(live.Input.Name, "channel 1 of 4") {
		t.Errorf("on a silent channel: %+v", live)
	}
	s.with(native(t)).wantRefusal(t, "no channel 5: it has 4", append([]string{"listen"}, append(args, "5")...)...)
}

func TestListenTakesTheRateThatTheDeviceHas(t *testing.T) {
	t.Parallel()
	s := card(t, "mono")
	// The high tone is loud, and must not fold down. The low one is at -43 dBFS, and shows that audio arrives.
	tones := sox(t, []string{"-r", "48000", "-n"}, "synth", "120", "sine", "10000", "sine", "1000", "remix", "1v0.5,2v0.01")
	start(t, s.program("paplay").command(t, "-d", "card", tones))
	must.Await(t, "the tones to play", func() bool { return s.pactl("list", "short", "sink-inputs") != "" })
	out := s.with(native(t)).run(t, "listen", "--json", "--backend", "alsa", "--rate", "16000", "--duration", "4s",
		"--engine", "porcupine", "--engine-timeout", "5m")
	lines := decode[struct{ Summary metrics.Live }](t, out)
	if in := lines[len(lines)-1].Summary.Input; !strings.Contains(in.Name, "48000 Hz") || in.LevelDB < -50 || in.LevelDB > -38 {
		t.Errorf("the input is %+v", in)
	}
}

func TestListenPrefersASourceToItsMonitor(t *testing.T) {
	t.Parallel()
	s := pulseAudio(t, sink("usb_output"), "module-null-source source_name=usb_input rate=16000 channels=1")
	l := listen(t, s.with(native(t)), "--device", "usb", "--engine", "porcupine")
	if name := l.summary().Input.Name; !strings.HasPrefix(name, "usb_input (pulse") {
		t.Errorf("the input is %s", name)
	}
}
