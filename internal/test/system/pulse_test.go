//go:build system

package system

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// A sound is a private PulseAudio. Each of its sinks is a virtual microphone:
// what is played into NAME is captured from NAME.monitor.
type sound struct {
	t      *testing.T
	dir    string
	server *running
}

// noSound has neither a server nor an ALSA device, whatever this machine has.
func noSound(t *testing.T) *sound {
	s := &sound{t: t, dir: shortDir(t)}
	s.configureALSA("")
	return s
}

func pulseAudio(t *testing.T, sinks ...string) *sound {
	s := noSound(t)
	s.start(sinks...)
	return s
}

func (s *sound) configureALSA(text string) { writeFile(s.t, filepath.Join(s.dir, "alsa.conf"), text) }

// with makes a program see this sound system and no other.
func (s *sound) with(b binary) binary {
	return slices.Concat(binary{"env", "XDG_CONFIG_HOME=" + s.dir, "XDG_RUNTIME_DIR=" + s.dir, "DBUS_SESSION_BUS_ADDRESS=disabled:",
		"PULSE_SERVER=unix:" + s.dir + "/pulse.sock", "ALSA_CONFIG_PATH=" + s.dir + "/alsa.conf"}, b)
}

func (s *sound) program(name string) binary { return s.with(binary{testenv.Program(s.t, name)}) }

// sink describes one that is 16 kHz mono unless the format says otherwise.
// Without norewinds the first two seconds of a capture are lost.
func sink(name string, format ...string) string {
	if format == nil {
		format = []string{"rate=16000", "channels=1"}
	}
	return "module-null-sink format=s16le norewinds=1 sink_name=" + name + " " + strings.Join(format, " ")
}

func (s *sound) start(modules ...string) {
	s.t.Helper()
	_ = os.Remove(filepath.Join(s.dir, "pulse.sock"))
	args := []string{"-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes", "--realtime=no", "--high-priority=no"}
	for _, module := range append(modules, "module-native-protocol-unix auth-anonymous=1 socket="+s.dir+"/pulse.sock") {
		args = append(args, "-L", module)
	}
	s.server = start(s.t, s.program("pulseaudio").command(s.t, args...))
	must.Await(s.t, "PulseAudio to start", func() bool { return s.program("pactl").command(s.t, "info").Run() == nil })
}

func (s *sound) kill() {
	must.OK(s.t, s.server.cmd.Process.Kill())
	<-s.server.exited
}

func (s *sound) pactl(args ...string) string {
	s.t.Helper()
	return strings.TrimSpace(string(s.program("pactl").run(s.t, args...)))
}

// plug adds a sink, and returns the function that removes it.
func (s *sound) plug(name string) (unplug func()) {
	module := s.pactl(append([]string{"load-module"}, strings.Fields(sink(name))...)...)
	return func() { s.pactl("unload-module", module) }
}

// play returns when the file has been played.
func (s *sound) play(sink, file string, flags ...string) {
	s.t.Helper()
	s.program("paplay").run(s.t, append(flags, "-d", sink, file)...)
}

// playUntil repeats a file until it has been heard, and returns how often it
// was played. On a busy machine an engine loses audio.
func (s *sound) playUntil(sink, file string, heard func() bool, flags ...string) (plays int) {
	s.t.Helper()
	must.Await(s.t, "the word to be heard", func() bool {
		s.play(sink, file, flags...)
		plays++
		return heard()
	})
	return plays
}

// sox makes a WAV file from inputs and effects.
func sox(t *testing.T, inputs []string, effects ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "made.wav")
	binary{testenv.Program(t, "sox"), "-D"}.run(t, slices.Concat(inputs, []string{"-b", "16", path}, effects)...)
	return path
}

// alexa joins the first n of three real recordings that every engine hears.
func alexa(t *testing.T, n int, effects ...string) string {
	t.Helper()
	var clips []string
	for _, name := range []string{"1", "10", "11"}[:n] {
		clips = append(clips, testenv.Data(t, "data/keywords/alexa/"+name+".flac"))
	}
	return sox(t, clips, append([]string{"pad", "1", "1"}, effects...)...)
}
