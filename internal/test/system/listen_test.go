//go:build system

package system

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/metrics"
)

// listen returns once audio arrives.
func listen(t *testing.T, b binary, args ...string) *running {
	t.Helper()
	r := start(t, b.command(t, append([]string{"listen", "--json", "--engine-timeout", "5m"}, args...)...))
	r.awaitLog("listening")
	return r
}

func (r *running) detections(engine string) int {
	return strings.Count(r.stdout.String(), `{"engine":"`+engine+`","seconds"`)
}

// summary ends a listen as Ctrl-C does.
func (r *running) summary() metrics.Live {
	r.t.Helper()
	r.stop(syscall.SIGINT)
	lines := decode[struct{ Summary metrics.Live }](r.t, []byte(r.stdout.String()))
	if len(lines) == 0 {
		r.t.Fatal("there is no summary")
	}
	return lines[len(lines)-1].Summary
}

func TestListenDetectsRealClips(t *testing.T) {
	t.Parallel()
	s, engines := pulseAudio(t, sink("other"), sink("mic")), []string{"pocketsphinx", "snowboy", "porcupine"}
	l := listen(t, s.with(native(t)), append([]string{"--device", "mic", "--engine"}, engines...)...)
	plays := s.playUntil("mic", alexa(t, 3), func() bool {
		return !slices.ContainsFunc(engines, func(e string) bool { return l.detections(e) < 3 })
	})
	live := l.summary()
	if live.Source != "microphone" || live.Input.Name != "mic.monitor (pulse, 16000 Hz, channel 1 of 1)" || live.Input.Losses != 0 {
		t.Errorf("the summary is %+v", live)
	}
	for _, e := range live.Engines {
		if e.Detections > int64(3*plays) || e.CPUSeconds <= 0 {
			t.Errorf("want at most %d detections and some CPU time: %+v", 3*plays, e)
		}
	}
}

// No other test runs beside this: each emulator needs a core to keep up with real time.
func TestListenOnARM(t *testing.T) {
	for _, arch := range armArchs {
		t.Run(arch, func(t *testing.T) {
			t.Parallel()
			s, clips := pulseAudio(t, sink("mic")), alexa(t, 1)
			// The lightest engine: emulated on a busy machine, Snowboy is slower than real time.
			l := listen(t, s.with(emulated(t, arch)), "--device", "mic", "--engine", "template")
			s.playUntil("mic", clips, func() bool { return l.detections("template") >= 2 })
			if live := l.summary(); !strings.HasPrefix(live.Input.Name, "mic.monitor (pulse") {
				t.Errorf("the input is %+v", live.Input)
			}
		})
	}
}

func TestListenPicksAChannel(t *testing.T) {
	t.Parallel()
	const layout = "front-left,front-right,rear-left,rear-right,front-center,lfe"
	s := pulseAudio(t, sink("array", "rate=48000", "channels=6", "channel_map="+layout))
	on := func(channel string) *running {
		return listen(t, s.with(native(t)), "--device", "array", "--channel", channel, "--engine", "porcupine")
	}
	// miniaudio's own order of six channels has the centre third, so a remapping would show.
	third, fifth := on("3"), on("5")
	s.playUntil("array", alexa(t, 2, "rate", "48000", "remix", "0", "0", "1", "0", "0", "0"),
		func() bool { return third.detections("porcupine") >= 2 }, "--channel-map="+layout)
	if name := third.summary().Input.Name; !strings.Contains(name, "48000 Hz, channel 3 of 6") {
		t.Errorf("the input is %s", name)
	}
	fifth.awaitLog("is this the wrong channel")
	if n := fifth.summary().Engines[0].Detections; n != 0 {
		t.Errorf("%d detections on a silent channel", n)
	}
	s.with(native(t)).wantRefusal(t, "no channel 7: it has 6", "listen", "--device", "array", "--channel", "7", "--engine", "porcupine")
}

func TestListenThroughALSA(t *testing.T) {
	t.Parallel()
	s := pulseAudio(t, sink("other"), sink("mic"))
	s.configureALSA("pcm.!default { type pulse device mic.monitor }")
	if list := s.with(native(t)).run(t, "listen", "--devices"); !strings.Contains(string(list), "ALSA's default") {
		t.Errorf("the devices are:\n%s", list)
	}
	l := listen(t, s.with(native(t)), "--backend", "alsa", "--engine", "porcupine")
	s.playUntil("mic", alexa(t, 2), func() bool { return l.detections("porcupine") >= 2 })
	if name := l.summary().Input.Name; !strings.HasPrefix(name, "default (alsa") {
		t.Errorf("the input is %s", name)
	}
}

func TestListenWarnsOfMutingAndClipping(t *testing.T) {
	t.Parallel()
	s := pulseAudio(t, sink("mic"))
	start(t, s.program("paplay").command(t, "-d", "mic", sox(t, []string{"-r", "16000", "-n"}, "synth", "300", "sine", "440", "gain", "-20")))
	l := listen(t, s.with(native(t)), "--engine", "porcupine")
	s.play("mic", alexa(t, 2, "gain", "-n", "-6"))
	if log := l.stderr.String(); strings.Contains(log, "clipping") || strings.Contains(log, "muted") {
		t.Error("a sound input was warned of")
	}
	s.play("mic", alexa(t, 1, "gain", "-n", "20"))
	l.awaitLog("clipping: lower its gain")
	s.pactl("set-source-mute", "mic.monitor", "1")
	l.awaitLog("is the microphone muted")
	if in := l.summary().Input; !in.Muted || in.ClippedSamples == 0 {
		t.Errorf("the input is %+v", in)
	}
}

func TestListenListsDevices(t *testing.T) {
	t.Parallel()
	b := pulseAudio(t, sink("left"), sink("right")).with(native(t))
	devices := decode[struct{ Devices []mic.Device }](t, b.run(t, "listen", "--devices", "--json"))[0].Devices
	var got []string
	for _, d := range devices {
		got = append(got, d.Backend+" "+d.Kind()+" "+d.ID)
	}
	if want := []string{"pulse microphone left.monitor", "pulse microphone right.monitor", "pulse speaker left", "pulse speaker right"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	b.wantRefusal(t, "fits several", "listen", "--engine", "template", "--device", "monitor")
	b.wantRefusal(t, `no microphone "usb"; found "left.monitor", "right.monitor"`, "listen", "--engine", "template", "--device", "usb")
}

func TestListenWithoutAMicrophone(t *testing.T) {
	t.Parallel()
	args := []string{"listen", "--engine", "template", "--engine-timeout", "5m", "--duration", "1m"}
	t.Run("no server and no card", func(t *testing.T) {
		b := noSound(t).with(native(t))
		b.wantRefusal(t, "is it plugged in", args...)
		b.wantRefusal(t, "found no microphone or speaker", "listen", "--devices")
	})
	t.Run("no libraries", func(t *testing.T) {
		// An empty file hides the system's library of its name. Without these, miniaudio would fall back to its null device.
		hidden := t.TempDir()
		for _, name := range []string{"asound.so", "asound.so.2", "pulse.so", "pulse.so.0"} {
			writeFile(t, hidden+"/lib"+name, "")
		}
		b := slices.Concat(binary{"env", "LD_LIBRARY_PATH=" + hidden}, native(t))
		noSound(t).with(b).wantRefusal(t, "install libasound2", args...)
	})
	t.Run("only PulseAudio's dummy", func(t *testing.T) {
		s := pulseAudio(t, "module-always-sink")
		s.with(native(t)).wantRefusal(t, "null device", args...)
	})
}
