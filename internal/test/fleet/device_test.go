//go:build system

package fleet

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// scratch is in memory, and is seen only in the test's namespaces.
const scratch = "/run/fleet"

// bridge is the control machine's address. The devices can reach nothing else.
const bridge = "192.0.2.1"

func built(t *testing.T, path string) string {
	t.Helper()
	path = filepath.Join(testenv.Root(), path)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "needs %s, which \"make test-system\" makes", path)
	}
	return path
}

func output(t *testing.T, argv ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return strings.TrimSpace(string(out))
}

// sh runs a script on the control machine.
func sh(t *testing.T, script string, args ...string) string {
	t.Helper()
	return output(t, append([]string{"sh", "-ec", script, "sh"}, args...)...)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must.OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must.OK(t, os.WriteFile(path, []byte(text), 0o755))
}

// A device is a container that stands for a Pi.
type device struct {
	name, address string
	init          string // the process ID of its systemd
}

func boot(t *testing.T, names ...string) []device {
	t.Helper()
	if os.Getenv(cgroupVariable) == "" {
		testenv.Missing(t, "needs root")
	}
	testenv.Program(t, "systemd-nspawn")
	built(t, "build/_fleet/.done")
	sh(t, `mount -t proc proc /proc; mount -t tmpfs -o mode=755 tmpfs /run; mkdir "$1"
		ssh-keygen -q -t ed25519 -N '' -f "$1/key"
		ip link set lo up; ip link add br0 type bridge; ip address add "$2/24" dev br0; ip link set br0 up`, scratch, bridge)
	var devices []device
	for i, name := range names {
		d := device{name: name, address: fmt.Sprintf("192.0.2.%d", 11+i)}
		cmd := exec.Command("./boot.sh", built(t, "build/_fleet/rootfs"), filepath.Join(scratch, name), d.address, scratch+"/key.pub")
		for _, dir := range ownCgroups() {
			cmd.Args = append(cmd.Args, filepath.Join(dir, os.Getenv(cgroupVariable), name))
		}
		var console []byte
		ended := make(chan error, 1)
		go func() {
			var err error
			console, err = cmd.CombinedOutput()
			ended <- err
		}()
		must.Await(t, name+" has booted", func() bool {
			if len(ended) > 0 {
				t.Fatalf("%s ended: %v\n%s", name, <-ended, console)
			}
			conn, err := net.DialTimeout("tcp", d.address+":22", time.Second)
			return err == nil && conn.Close() == nil
		})
		d.init = strings.TrimSpace(string(must.Read(t, cmd.Args[len(cmd.Args)-1]+"/payload/init.scope/cgroup.procs")))
		devices = append(devices, d)
	}
	return devices
}

// sh runs a script as the device's root, without ssh.
func (d device) sh(t *testing.T, script string) string {
	t.Helper()
	return output(t, "nsenter", "--target", d.init, "--mount", "--pid", "--net", "--uts", "--ipc", "sh", "-ec", script)
}

// path is where the control machine sees one of the device's files.
func (d device) path(path string) string { return "/proc/" + d.init + "/root" + path }

func (d device) has(path string) bool {
	_, err := os.Stat(d.path(path))
	return err == nil
}

// pid is that of a unit's main process, or "0".
func (d device) pid(t *testing.T, unit string) string {
	t.Helper()
	return d.sh(t, "systemctl show -P MainPID "+unit)
}

func (d device) get(path string) string { return get(d.address + ":9874" + path) }

// get returns a page, or nothing.
func get(address string) string {
	client := http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	reply, err := client.Get("http://" + address)
	if err != nil {
		return ""
	}
	defer reply.Body.Close()
	page, _ := io.ReadAll(reply.Body)
	return string(page)
}

func (d device) healthy() bool { return d.get("/healthz") == "ok\n" }

// installed describes all that a deployment may change.
func (d device) installed(t *testing.T) string {
	t.Helper()
	return d.sh(t, `dpkg-query -Wf '${Status} ${Version}\n' piwwbench 2>&1 || true; getent passwd piwwbench || true
		find /usr/bin/piwwbench /lib/systemd/system/piwwbench.service /etc/piwwbench /var/lib/piwwbench-deploy/digests.json \
			/var/lib/piwwbench/engines /var/lib/piwwbench/datasets /var/lib/piwwbench/files /var/lib/piwwbench/scenarios \
			-printf '%p %m\n' -type f -exec cksum {} + 2>&1 | sort`)
}
