//go:build system

package fleet

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// background runs a program on the control machine until the test ends.
func background(t *testing.T, argv ...string) {
	t.Helper()
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = &log, &log
	must.OK(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("%q:\n%s", argv, &log)
		}
	})
}

// A microphone is a tone from a PulseAudio of the device's own, which is where libpulse looks for the system's.
type microphone struct{ pactl []string }

func (d device) microphone(t *testing.T) microphone {
	// The root file system is too small to have libpulse.
	sh(t, `library=$(ldconfig -p | awk '$1 == "libpulse.so.0" {print $NF; exit}')
		for file in $library $(ldd "$library" | awk '$3 ~ /^\// {print $3}'); do [ -e "$1$file" ] || install -D "$file" "$1$file"; done
		mkdir "$1/run/pulse"`, d.path(""))
	socket := d.path("/run/pulse/native")
	home := t.TempDir()
	env := []string{"env", "HOME=" + home, "XDG_CONFIG_HOME=" + home, "XDG_RUNTIME_DIR=" + home, "DBUS_SESSION_BUS_ADDRESS=disabled:", "PULSE_SERVER=unix:" + socket}
	background(t, slices.Concat(env, []string{testenv.Program(t, "pulseaudio"), "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no",
		"--disable-shm=yes", "--realtime=no", "--high-priority=no", "-L", "module-native-protocol-unix auth-anonymous=1 socket=" + socket})...)
	must.Await(t, "PulseAudio on "+d.name, func() bool { return d.has("/run/pulse/native") })
	m := microphone{slices.Concat(env, []string{testenv.Program(t, "pactl")})}
	m.plug(t)
	return m
}

func (m microphone) plug(t *testing.T) {
	// A sine source would do in one step, but it delivers two seconds at a time.
	m.do(t, "load-module", "module-null-sink", "sink_name=usb", "rate=16000", "channels=1", "norewinds=1")
	m.do(t, "load-module", "module-sine", "sink=usb")
}

func (m microphone) pull(t *testing.T) { m.do(t, "unload-module", "module-null-sink") }

func (m microphone) do(t *testing.T, args ...string) { output(t, slices.Concat(m.pactl, args)...) }

// prometheus is on the loopback of the test's own network.
const prometheus = "127.0.0.1:9090"

// startPrometheus changes only the times in the shipped configuration and rules.
func startPrometheus(t *testing.T) {
	times := regexp.MustCompile(`(_interval: 15s|for: 2m)\n`)
	for _, name := range []string{"prometheus.yml", "rules.yml"} {
		text := times.ReplaceAllStringFunc(string(must.Read(t, built(t, "deploy/prometheus"), name)), strings.NewReplacer("15s", "1s", "2m", "1s").Replace)
		write(t, scratch+"/"+name, text)
	}
	must.OK(t, os.Mkdir(scratch+"/targets", 0o755))
	background(t, built(t, "build/prometheus/usr/bin/prometheus"),
		"--config.file", scratch+"/prometheus.yml", "--storage.tsdb.path", scratch+"/data", "--web.listen-address", prometheus)
}

// listening counts the devices that Prometheus knows to hear a microphone.
func listening() int {
	var answer struct{ Data struct{ Result []any } }
	_ = json.Unmarshal([]byte(get(prometheus+"/api/v1/query?query="+url.QueryEscape(`piwwbench_input_up{source="microphone"} == 1`))), &answer)
	return len(answer.Data.Result)
}

// firing has the name, the device and the summary of each alert.
func firing(t *testing.T) (alerts []string) {
	var answer struct {
		Data struct {
			Alerts []struct {
				State               string
				Labels, Annotations map[string]string
			}
		}
	}
	must.OK(t, json.Unmarshal([]byte(get(prometheus+"/api/v1/alerts")), &answer))
	for _, a := range answer.Data.Alerts {
		if a.State == "firing" {
			alerts = append(alerts, a.Labels["alertname"]+" on "+a.Labels["device"]+": "+a.Annotations["summary"])
		}
	}
	return alerts
}

func (f fleet) lostMicrophone(t *testing.T) {
	must.Await(t, "Prometheus sees both microphones, and no fault", func() bool { return listening() == 2 && len(firing(t)) == 0 })
	defer unchanged(t, f.pi2)()
	f.microphone2.pull(t)
	var alerts []string
	must.Await(t, "an alert", func() bool { alerts = firing(t); return len(alerts) > 0 })
	const want = "PiwwbenchMicrophoneLost on pi2: pi2 gets no audio, or keeps losing it. Plug its microphone in again"
	if len(alerts) != 1 || !strings.HasPrefix(alerts[0], want) || listening() != 1 {
		t.Fatalf("want only %q, got %q", want, alerts)
	}
	// The alert's own advice.
	command := regexp.MustCompile(`"(.+)"`).FindStringSubmatch(alerts[0])[1]
	must.Await(t, command+" says why", func() bool {
		return strings.Contains(f.pi2.sh(t, command+" --lines=0"), `Status: "Fault: microphone: `)
	})

	f.microphone2.plug(t)
	must.Await(t, "the alert clears", func() bool { return listening() == 2 && len(firing(t)) == 0 })
}
