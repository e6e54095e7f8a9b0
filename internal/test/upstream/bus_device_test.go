//go:build upstream

package upstream

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// The microphone plug-ins that a device can have.
const (
	virtualMicrophone = "ovos-microphone-plugin-sounddevice"
	fileMicrophone    = "ovos-microphone-plugin-files"
)

// A device is the real ovos-messagebus and ovos-dinkum-listener, with Precise and Silero
// as they are shipped. It keeps to loopback, and to a home folder of its own.
type device struct {
	t        *testing.T
	home     string
	url      string
	client   *bus.Client
	listener *exec.Cmd
	// input is the flags with which check reaches the microphone.
	input []string
}

func newDevice(t *testing.T, microphone string, sttDelay time.Duration) *device {
	python := made(t, "build/upstream/ovos-device/bin/python")
	home, err := os.MkdirTemp("", "ovos") //nolint:usetesting // t.TempDir can be too long for the path of a socket
	must.OK(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	port := freePort(t)
	d := &device{t: t, home: home, url: fmt.Sprintf("ws://127.0.0.1:%d/core", port)}
	d.configure(port, microphone, d.plugIn(microphone), sttDelay)

	d.start(python, "-m", "ovos_messagebus")
	must.Await(t, "the bus to listen", func() bool {
		d.client, err = bus.Dial(t.Context(), d.url)
		return err == nil
	})
	t.Cleanup(d.client.Close)
	// This stands for the device's mixer.
	d.client.Subscribe("mycroft.volume.get", func(m bus.Message) { _ = d.client.Emit(m.Response(bus.Object{"percent": 0.5})) })
	d.listener = d.start(python, "-m", "ovos_dinkum_listener")
	must.Await(t, "the listener to be ready", func() bool {
		ctx, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		reply, err := bus.Request(ctx, d.client, bus.Message{Type: "mycroft.voice.is_ready"}, "mycroft.voice.is_ready.response")
		return err == nil && reply.Data["status"] == true
	})
	return d
}

func freePort(t *testing.T) int {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must.OK(t, err)
	defer func() { must.OK(t, free.Close()) }()
	return free.Addr().(*net.TCPAddr).Port
}

// plugIn makes what the microphone plug-in reads, and returns its settings.
func (d *device) plugIn(microphone string) bus.Object {
	if microphone == fileMicrophone {
		folder := filepath.Join(d.home, "microphone")
		must.OK(d.t, os.Mkdir(folder, 0o700))
		// The listener imports every microphone plug-in, and PortAudio aborts if ALSA has no device.
		d.write("alsa.conf", "pcm.default { type null }\n")
		d.input = []string{"--mic-folder", folder}
		return bus.Object{"files_folder": folder}
	}
	d.write("alsa.conf", "pcm.default { type pulse device mic.monitor }\nctl.default { type pulse }\n")
	socket := filepath.Join(d.home, "pulse.sock")
	d.start(testenv.Program(d.t, "pulseaudio"), "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes", "--realtime=no", "--high-priority=no",
		"-L", "module-null-sink format=s16le norewinds=1 sink_name=mic rate=16000 channels=1",
		"-L", "module-native-protocol-unix auth-anonymous=1 socket="+socket)
	must.Await(d.t, "PulseAudio to start", func() bool {
		_, err := os.Stat(socket)
		return err == nil
	})
	d.input = []string{"--speaker", "mic"}
	// Long buffers lose no audio on a busy machine.
	return bus.Object{"latency": 0.5, "queue_maxsize": 500}
}

// configure replaces each default that would reach the internet: the STT server, and the models of three hotwords.
func (d *device) configure(port int, microphone string, settings bus.Object, sttDelay time.Duration) {
	config, err := json.Marshal(bus.Object{
		"websocket": bus.Object{"host": "127.0.0.1", "port": port},
		"listener":  bus.Object{"microphone": bus.Object{"module": microphone, microphone: settings}},
		"stt":       bus.Object{"module": "slow", "slow": bus.Object{"delay": sttDelay.Seconds()}},
		"hotwords": bus.Object{
			"hey_mycroft":    bus.Object{"model": testenv.Data(d.t, "data/other-models/precise/hey_mycroft.onnx"), "fallback_ww": ""},
			"wake_up":        bus.Object{"active": false},
			"stop_recording": bus.Object{"active": false},
		},
	})
	must.OK(d.t, err)
	d.write("mycroft.conf", string(config))
	d.write("plugins/slow_stt-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: slow-stt\nVersion: 1\n")
	d.write("plugins/slow_stt-1.dist-info/entry_points.txt", "[opm.stt]\nslow = slow_stt:SlowSTT\n")
	d.write("plugins/slow_stt.py", string(must.Read(d.t, "scripts/slow_stt.py")))
}

func (d *device) write(name, text string) (path string) {
	path = filepath.Join(d.home, name)
	must.OK(d.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must.OK(d.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// command returns a program that sees this device's settings and sound, and none of this machine's.
func (d *device) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), program, args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "DBUS_SESSION_BUS_ADDRESS=disabled:", "PULSE_SERVER=unix:" + d.home + "/pulse.sock",
		"PYTHONUNBUFFERED=1", "ORT_DISABLE_TELEMETRY=1"}
	for name, path := range map[string]string{
		"HOME": "", "TMPDIR": "", "XDG_RUNTIME_DIR": "", "XDG_CONFIG_DIRS": "etc", "XDG_DATA_DIRS": "share",
		"MYCROFT_SYSTEM_CONFIG": "mycroft.conf", "OVOS_DISTRIBUTION_CONFIG": "none.conf", "ALSA_CONFIG_PATH": "alsa.conf", "PYTHONPATH": "plugins",
	} {
		cmd.Env = append(cmd.Env, name+"="+filepath.Join(d.home, path))
	}
	return cmd
}

// start runs a program until the test ends, and shows its output if the test fails.
func (d *device) start(program string, args ...string) *exec.Cmd {
	log, err := os.CreateTemp(d.home, "log")
	must.OK(d.t, err)
	cmd := d.command(program, args...)
	cmd.Stdout = log
	cmd.Stderr = log
	must.OK(d.t, cmd.Start())
	d.t.Cleanup(func() {
		exit := cmd.Wait()
		_ = log.Close()
		if d.t.Failed() {
			d.t.Logf("%v: %v\n%s", cmd.Args, exit, must.Read(d.t, log.Name()))
		}
	})
	return cmd
}

// checkArgs are the arguments that play scenarios to the device.
func (d *device) checkArgs(scenarios ...string) []string {
	wake := testenv.Data(d.t, "data/keywords/hey-mycroft/4.wav")
	return slices.Concat([]string{"check", "--json", "--bus", d.url, "--wake-audio", wake}, d.input, scenarios)
}

func (d *device) ask(msgType string, data bus.Object, replyType string) bus.Object {
	d.t.Helper()
	ctx, stop := context.WithTimeout(d.t.Context(), time.Minute)
	defer stop()
	reply, err := bus.Request(ctx, d.client, bus.Message{Type: msgType, Data: data}, replyType)
	must.OK(d.t, err)
	return reply.Data
}

// wantStatus checks that the device is unmuted, in a mode and one of some states, and has saved no audio.
func (d *device) wantStatus(mode string, states ...any) {
	d.t.Helper()
	if loop := d.ask("recognizer_loop:state.get", nil, "recognizer_loop:state"); loop["mode"] != mode || !slices.Contains(states, loop["state"]) {
		d.t.Errorf("the device has %v, want mode %s and a state of %v", loop, mode, states)
	}
	if d.ask("mycroft.mic.get_status", nil, "mycroft.mic.get_status.response")["muted"] != false {
		d.t.Error("the device is muted")
	}
	if saved := d.saved(); len(saved) > 0 {
		d.t.Errorf("the device saved %v", saved)
	}
}

// saved lists the audio files that the listener has saved.
func (d *device) saved() (files []string) {
	must.OK(d.t, filepath.WalkDir(d.home, func(path string, _ os.DirEntry, err error) error {
		if filepath.Ext(path) == ".wav" {
			files = append(files, path)
		}
		return err
	}))
	return files
}
