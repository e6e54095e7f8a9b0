//go:build system

package fleet

import (
	"encoding/json"
	"encoding/xml"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// These are as in testdata/inventory.yml.
const (
	accessKey = "c2VjcmV0" // its start, which no quoting changes
	wholeKey  = accessKey + `+/$x"\==`
	oddName   = `it's "{{ odd }}" $HOME %h é`
	results   = scratch + "/the results"
)

var allEngines = []string{"pocketsphinx", "snowboy", "porcupine", "openwakeword", "microwakeword"}

type fleet struct {
	pi1, pi2    device
	microphone2 microphone // pi2's
	program     string     // on the control machine
	deb         string
}

type step struct {
	name string
	run  func(*testing.T)
}

// inOrder stops at the first step that fails.
func inOrder(steps ...step) func(*testing.T) {
	return func(t *testing.T) {
		for _, s := range steps {
			if !t.Run(s.name, s.run) {
				return
			}
		}
	}
}

func sideBySide(steps ...step) func(*testing.T) {
	return func(t *testing.T) {
		for _, s := range steps {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				s.run(t)
			})
		}
	}
}

// TestFleet is one story, since each step needs the devices as the last one left them.
func TestFleet(t *testing.T) {
	f := newFleet(t)
	inOrder(
		step{"check mode on a fresh device", f.checkModeFresh},
		step{"deploy", f.deploy},
		step{"second run", f.secondRun},
		step{"each by itself", sideBySide(
			step{"pi1", inOrder(
				step{"engines under the unit", f.engines},
				step{"broken configuration", f.brokenConfiguration},
				step{"upgrade", f.upgrade},
				step{"signals", f.signals},
			)},
			step{"pi2", inOrder(
				step{"broken package", f.brokenPackage},
				step{"package that does not start", f.deadPackage},
				step{"unhealthy configuration", f.unhealthyConfiguration},
			)},
		)},
		step{"both at work", sideBySide(step{"lost microphone", f.lostMicrophone}, step{"scenarios", f.scenarios})},
		step{"shards", f.shards},
		step{"installed listeners", f.installedListeners},
		step{"captures", f.captures},
		step{"removal", f.removal},
	)(t)
	if t.Failed() {
		for _, d := range []device{f.pi1, f.pi2} {
			t.Logf("%s's journal:\n%s", d.name, d.sh(t, "journalctl -n 30 -u 'piwwbench*'"))
		}
	}
}

func newFleet(t *testing.T) fleet {
	version, arch := strings.TrimSpace(string(must.Read(t, built(t, "dist/VERSION")))), output(t, "dpkg", "--print-architecture")
	deb, engines := built(t, "dist/piwwbench_"+version+"_"+arch+".deb"), built(t, "dist/private/engines_"+arch+".tar.gz")
	listing := output(t, "tar", "-tzf", engines)
	for _, engine := range allEngines {
		if !strings.Contains(listing, "/"+engine+"/") {
			testenv.Missing(t, "needs %s in %s", engine, engines)
		}
	}
	devices := boot(t, "pi1", "pi2")
	sh(t, `cp testdata/inventory.yml "$1"; cd "$1"; mkdir -p dist/private files
		cp "$2" dist; cp "$3" dist/private; echo "$4" >dist/VERSION; dpkg-deb --raw-extract "$2" package
		cp -r "$5/background" background; cp -r "$5/positives" "files/$6"
		cp "$5/listener/wake.flac" 'files/{{ wake }} "$HOME".flac'`,
		scratch, deb, engines, version, built(t, "internal/sample/data"), oddName)
	const scenario = "engines: porcupine\naudio: [{silence: 1s}, {sample: wake}, {silence: 1s}]\nexpect:\n"
	write(t, scratch+"/passing/wakes.yaml", scenario+"  present: [recognizer_loop:wakeword]\n")
	write(t, scratch+"/failing/sleeps.yaml", scenario+"  absent: [recognizer_loop:wakeword]\n")
	for _, d := range devices {
		write(t, d.path("/etc/systemd/system/piwwbench.service.d/quick.conf"), "[Service]\nRestartSec=0.1\n")
	}
	startPrometheus(t)
	devices[0].microphone(t)

	// A silent bus, for the tap.
	listener, err := net.Listen("tcp", bridge+":8181")
	if err != nil {
		t.Fatal(err)
	}
	bus := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			<-conn.CloseRead(t.Context()).Done()
		}
	})}
	go func() { _ = bus.Serve(listener) }()
	t.Cleanup(func() { _ = bus.Close() })
	return fleet{pi1: devices[0], pi2: devices[1], microphone2: devices[1].microphone(t), program: scratch + "/package/usr/bin/piwwbench", deb: "_" + arch + ".deb"}
}

// release makes another version of the package, after a script has changed its files.
func (f fleet) release(t *testing.T, version, script string) {
	sh(t, `cd "$1"; cp -a package "package-$2"; cd "package-$2"; sed -i "s/^Version:.*/Version: $2/" DEBIAN/control
		`+script+`
		dpkg-deb -Znone --build . "../dist/piwwbench_$2$3"`, scratch, version, f.deb)
}

// unchanged returns a check that a device has the same files and the same process as now.
func unchanged(t *testing.T, d device) func() {
	state := func() string { return d.installed(t) + "\nprocess " + d.pid(t, "piwwbench") }
	before := state()
	return func() {
		t.Helper()
		if diff := cmp.Diff(before, state()); diff != "" {
			t.Errorf("%s has changed:\n%s", d.name, diff)
		}
	}
}

// restored returns a check that a device has the same files as now, and is healthy.
func restored(t *testing.T, d device) func() {
	before := d.installed(t)
	return func() {
		t.Helper()
		if diff := cmp.Diff(before, d.installed(t)); diff != "" {
			t.Errorf("%s is not as it was:\n%s", d.name, diff)
		}
		must.Await(t, d.name+" is healthy", d.healthy)
	}
}

func targets(t *testing.T) map[string]string {
	var groups []struct {
		Targets []string
		Labels  map[string]string
	}
	if err := yaml.Unmarshal(must.Read(t, scratch+"/targets/piwwbench.yml"), &groups); err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for _, g := range groups {
		found[g.Labels["device"]] += strings.Join(g.Targets, " ")
	}
	return found
}

func (f fleet) checkModeFresh(t *testing.T) {
	defer unchanged(t, f.pi1)()
	playbook(t, "site.yml", nil, "--check", "--diff", "-vvv", "--limit=pi1").succeeds(t, `\+ +listen_address: :9874`, `pi1 +: ok=\d+ +changed=[1-9]`)
	if written := sh(t, `find "$1/targets/"* "$1/.cache" "$2" 2>/dev/null || true`, scratch, f.pi1.path("/var/lib/piwwbench-deploy")); written != "" {
		t.Errorf("check mode wrote %s", written)
	}
}

func (f fleet) deploy(t *testing.T) {
	stop := watchProcesses(t, accessKey)
	p := playbook(t, "site.yml", vars{"piwwbench_serial": 2}, "--diff", "-vvv")
	stop()
	p.succeeds(t)
	if diff := cmp.Diff(map[string]string{"pi1": "192.0.2.11:9874", "pi2": "192.0.2.12:9874"}, targets(t)); diff != "" {
		t.Errorf("Prometheus's targets:\n%s", diff)
	}
	for _, d := range []device{f.pi1, f.pi2} {
		if !d.healthy() {
			t.Errorf("%s is not healthy: %q", d.name, d.get("/healthz"))
		}
		if !strings.Contains(string(must.Read(t, d.path("/proc/"+d.pid(t, "piwwbench")+"/environ"))), "PICOVOICE_ACCESS_KEY="+wholeKey+"\x00") {
			t.Errorf("%s's service lacks the access key", d.name)
		}
		if strings.Contains(d.sh(t, "journalctl --all --output=export"), accessKey) {
			t.Errorf("the access key is in %s's journal", d.name)
		}
		const holders = `grep -rlF ` + accessKey + ` /etc /home /root /tmp /run /var/lib/piwwbench-deploy | xargs stat -c '%n %U %a'`
		if got := d.sh(t, holders); got != "/etc/piwwbench/environment root 600" {
			t.Errorf("on %s, the access key is in: %s", d.name, got)
		}
	}
}

func (f fleet) engines(t *testing.T) {
	positive := func(series string) {
		pattern := regexp.MustCompile(`(?m)^piwwbench_` + series + `.*} (\S+)$`)
		must.Await(t, series+" is above zero", func() bool {
			match := pattern.FindStringSubmatch(f.pi1.get("/metrics"))
			if match == nil {
				return false
			}
			value, _ := strconv.ParseFloat(match[1], 64)
			return value > 0
		})
	}
	for _, engine := range allEngines {
		positive(`engine_detections_total{engine="` + engine + `"`)
	}
	// The tap finds another user's unit from inside the sandbox.
	positive(`listener_resident_memory_bytes{listener="installed"`)
}

func (f fleet) secondRun(t *testing.T) {
	defer unchanged(t, f.pi1)()
	defer unchanged(t, f.pi2)()
	playbook(t, "site.yml", nil).succeeds(t, `pi1 +: ok=\d+ +changed=0`, `pi2 +: ok=\d+ +changed=0`)
}

func watching(engine string) vars {
	return vars{"watch": vars{"microphone": vars{"device": "usb"}, "engines": engine}}
}

func (f fleet) brokenConfiguration(t *testing.T) {
	defer unchanged(t, f.pi1)()
	p := playbook(t, "site.yml", vars{"piwwbench_config": watching("porcupine:model=missing.ppn")}).fails(t, "(?s)Nothing was changed.*missing.ppn")
	if strings.Contains(p.log, "pi2") {
		t.Errorf("the playbook went on to the second device:\n%s", p.log)
	}
}

func (f fleet) brokenPackage(t *testing.T) {
	defer unchanged(t, f.pi2)()
	sh(t, `head -c 100000 "$1"/piwwbench_"$(cat "$1/VERSION")$2" >"$1/piwwbench_97$2"`, scratch+"/dist", f.deb)
	playbook(t, "site.yml", vars{"piwwbench_version": "97"}, "--limit=pi2").fails(t, "(?s)Nothing was changed.*dpkg-deb")
}

func (f fleet) deadPackage(t *testing.T) {
	defer restored(t, f.pi2)()
	// It passes validation only as the service's user, with the key and the new engines. Then it gives the key away.
	write(t, scratch+"/dead", `#!/bin/sh
[ "$4" = --check ] && [ "$(id -un)" = piwwbench ] && [ -n "$PICOVOICE_ACCESS_KEY" ] && [ -d "$PIWWBENCH_HOME/engines/new" ] && exit
printf 'giving up on %s\n' "$PICOVOICE_ACCESS_KEY"
exit 1
`)
	f.release(t, "98", "cp ../dead usr/bin/piwwbench")
	sh(t, `cd "$1"; mkdir -p other/private other/engines/new; mv dist/piwwbench_98* other
		tar -czf "other/private/$(ls dist/private)" -C other engines`, scratch)
	playbook(t, "site.yml", vars{
		"piwwbench_dist": scratch + "/other", "piwwbench_version": "98", "piwwbench_config": watching("snowboy"), "piwwbench_datasets": vars{},
	}, "--limit=pi2").fails(t, `(?s)The previous state is back.*giving\s+up\s+on\s+\(access\s+key\)`)
}

func (f fleet) upgrade(t *testing.T) {
	// Without flags, commands find the service or say how to.
	if said := f.pi1.sh(t, "piwwbench doctor || true"); !strings.Contains(said, "doctor --config /etc/piwwbench/piwwbench.yml") {
		t.Errorf("doctor said:\n%s", said)
	}
	f.pi1.sh(t, "piwwbench jobs start nightly --wait")
	const sums = "cksum /var/lib/piwwbench/runs/nightly/*/results.json"
	before := f.pi1.sh(t, sums)
	f.release(t, "99", "")
	config := watching("porcupine")
	config["jobs"] = []vars{{"name": "nightly", "bench": vars{"engines": "porcupine"}}}
	next := vars{"piwwbench_version": "99", "piwwbench_config": config}

	same := unchanged(t, f.pi1)
	playbook(t, "site.yml", next, "--limit=pi1", "--check", "--diff").succeeds(t, `- /usr/bin/piwwbench\n`, `(?m)^- +- pocketsphinx`)
	same()

	if p := playbook(t, "site.yml", next, "--limit=pi1").succeeds(t); strings.Contains(p.log, ".tar") {
		t.Errorf("engines or folders were copied again:\n%s", p.log)
	}
	if got := f.pi1.sh(t, "dpkg-query -Wf '${Version}' piwwbench"); got != "99" {
		t.Errorf("version %s is installed", got)
	}
	if after := f.pi1.sh(t, sums); after != before {
		t.Errorf("the results were %s, and are %s", before, after)
	}
	if page := f.pi1.get("/metrics"); !strings.Contains(page, `piwwbench_bench_keywords{job_name="nightly"} 18`) || strings.Contains(page, "snowboy") {
		t.Errorf("want the old results and the new watch in:\n%s", page)
	}
}

func (f fleet) unhealthyConfiguration(t *testing.T) {
	defer restored(t, f.pi2)()
	deadBus := vars{"tap": vars{"bus": "ws://" + bridge + ":8182/core"}}
	playbook(t, "site.yml", vars{"piwwbench_config": deadBus, "piwwbench_healthy_for": 30, "piwwbench_health_timeout": 0.5}, "--limit=pi2").
		fails(t, `(?s)The previous state is back.*not\s+healthy:\s+503`)
}

func (f fleet) signals(t *testing.T) {
	d := f.pi1
	if limit := d.sh(t, "systemctl show -P WatchdogUSec piwwbench"); limit == "0" || limit == "infinity" {
		t.Fatal("the unit has no watchdog")
	}
	const dropIn = "/etc/systemd/system/piwwbench.service.d/watchdog.conf"
	write(t, d.path(dropIn), "[Service]\nWatchdogSec=3\n")
	d.sh(t, "systemctl daemon-reload")
	for _, signal := range []string{"KILL", "STOP"} {
		old := d.pid(t, "piwwbench")
		if signal == "STOP" {
			// This process has the short limit. The next must not, or a busy machine would starve it.
			d.sh(t, "rm "+dropIn+"; systemctl daemon-reload")
		}
		d.sh(t, "kill -"+signal+" "+old)
		must.Await(t, "the service is back after SIG"+signal, func() bool {
			pid := d.pid(t, "piwwbench")
			return pid != old && pid != "0" && d.healthy()
		})
	}
}

func (f fleet) scenarios(t *testing.T) {
	playbook(t, "check.yml", nil).fails(t, `pi1 +:.*failed=0`, `pi2 +:.*failed=1`, "sleeps")
	for name, failures := range map[string]int{"pi1": 0, "pi2": 1} {
		var junit struct {
			Suite struct {
				Tests    int `xml:"tests,attr"`
				Failures int `xml:"failures,attr"`
			} `xml:"testsuite"`
		}
		text := string(must.Read(t, results+"/junit/"+name+".xml"))
		if err := xml.Unmarshal([]byte(text), &junit); err != nil || junit.Suite.Tests != 1 || junit.Suite.Failures != failures {
			t.Errorf("%s: want one case and %d failures (%v):\n%s", name, failures, err, text)
		}
	}
}

// The containers have this machine's Python, so its virtual environment works in them.
func (f fleet) installedListeners(t *testing.T) {
	const python = "/home/pi/ovos"
	sh(t, `cp -a "$1/." "$2"`, built(t, "build/upstream/ovos-listeners"), f.pi1.path(python))
	playbook(t, "check.yml", vars{"piwwbench_check_args": []string{"--python", python}}, "--limit=pi1").succeeds(t)
	if text := string(must.Read(t, results+"/junit/pi1.xml")); !strings.Contains(text, "wakes (ovos-dinkum-listener ") {
		t.Errorf("the JUnit file does not name the listener:\n%s", text)
	}

	job := vars{"name": "ovos", "check": vars{"python": python, "engines": "porcupine", "diff": "port"}}
	playbook(t, "site.yml", vars{"piwwbench_config": vars{"jobs": []vars{job}}}, "--limit=pi1").succeeds(t)
	f.pi1.sh(t, "piwwbench jobs start ovos --config /etc/piwwbench/piwwbench.yml --wait")
	passed := regexp.MustCompile(`(?m)^piwwbench_scenario_passed{.*implementation="python".*version="[a-z-]+ \d.*} 1$`)
	if page := f.pi1.get("/metrics"); len(passed.FindAllString(page, -1)) != 19 {
		t.Errorf("want the starter suite's 19 passes in:\n%s", page)
	}
}

func (f fleet) captures(t *testing.T) {
	const source, here = "/var/lib/piwwbench/detections", capture.Folder(results + "/captures/pi1")
	config := vars{"watch": vars{"replay": "@sample", "engines": "porcupine", "save_detections": 3}}
	playbook(t, "site.yml", vars{"piwwbench_config": config}, "--limit=pi1").succeeds(t)
	onDevice := capture.Folder(f.pi1.path(source))
	clips := func(folder capture.Folder) (files []string) {
		c, err := folder.Read()
		must.OK(t, err)
		for _, e := range c.Events {
			if e.HasClip {
				files = append(files, e.File)
			}
		}
		return files
	}
	must.Await(t, "three clips", func() bool { return len(clips(onDevice)) == 3 })
	f.pi1.sh(t, "systemctl stop piwwbench")
	playbook(t, "captures.yml", nil).succeeds(t)
	files := clips(here)
	if diff := cmp.Diff(clips(onDevice), files); diff != "" {
		t.Fatal(diff)
	}

	// A label and a deletion on this side outlast the next collection, and so does a clip that the device has pruned.
	must.OK(t, here.SetLabel(files[0], capture.NotWord))
	must.OK(t, here.Delete(files[1]))
	must.OK(t, onDevice.Delete(files[2]))
	f.pi1.sh(t, "cd "+source+"; rm "+files[0]+"; sed -i /"+files[0]+"/d captures.jsonl")
	playbook(t, "captures.yml", nil, "--limit=pi1").succeeds(t)
	c, err := here.Read()
	must.OK(t, err)
	wavs := sh(t, `cd "$1"; ls *.wav`, string(here))
	if rates := metrics.RoomRates(c); wavs != files[0] || len(rates) != 1 || rates[0].FalseAlarms != 1 {
		t.Errorf("got the clips %q and the rates %+v", wavs, rates)
	}
	f.pi1.sh(t, "systemctl start piwwbench")
}

func (f fleet) shards(t *testing.T) {
	devices := []device{f.pi1, f.pi2}
	const gate = "/usr/local/bin/piwwbench" // holds a shard back for as long as it exists
	for _, d := range devices {
		write(t, d.path(gate), "#!/bin/sh\nwhile [ -e $0 ]; do sleep 0.2; done\nexec /usr/bin/piwwbench \"$@\"\n")
	}
	wait := startPlaybook(t, "bench.yml", vars{"piwwbench_program": f.program})
	for _, d := range devices {
		must.Await(t, "the playbook waits for "+d.name, func() bool {
			return d.sh(t, "grep -lxs tail /proc/[0-9]*/comm || true") != ""
		})
		if d.pid(t, "piwwbench") != "0" {
			t.Errorf("the appliance on %s runs beside the shard", d.name)
		}
	}
	// One device loses its connection. The other loses its shard too, as in a reboot.
	shard := f.pi1.pid(t, "piwwbench-shard")
	f.pi1.sh(t, "systemctl kill --signal=KILL ssh; systemctl restart ssh")
	f.pi2.sh(t, "systemctl kill --signal=KILL ssh; systemctl stop ssh piwwbench-shard; systemctl start ssh")
	if now := f.pi1.pid(t, "piwwbench-shard"); now != shard {
		t.Errorf("the shard's process was %s, and is %s", shard, now)
	}
	for _, d := range devices {
		d.sh(t, "rm "+gate)
	}
	wait().succeeds(t, `\[pi1\]: UNREACHABLE`, `\[pi2\]: UNREACHABLE`)
	for _, d := range devices {
		must.Await(t, "the appliance is back on "+d.name, d.healthy)
		if state := d.sh(t, "systemctl show -P LoadState piwwbench-shard"); state != "not-found" {
			t.Errorf("on %s the shard's unit is still %s, so that no other can start", d.name, state)
		}
	}

	whole := sh(t, `PIWWBENCH_HOME=$2/home; export PIWWBENCH_HOME; mkdir "$2/home"; cp -r "$4" "$2/home"
		"$1" bench --keyword alexa --positives "$2/files/$3" --background "$2/background" --out "$2/whole" --seed 7 \
			--engine porcupine:setting=0.1/1 --engine microwakeword:setting=0.5 --no-profile --json 2>/dev/null`,
		f.program, scratch, oddName, f.pi1.path("/var/lib/piwwbench/engines"))
	var single, merged metrics.Results
	for r, text := range map[*metrics.Results]string{&single: whole, &merged: string(must.Read(t, results+"/two boards/merged/results.json"))} {
		if err := json.Unmarshal([]byte(text), r); err != nil {
			t.Fatal(err)
		}
	}
	if len(single.Curves) != 2 || len(merged.Curves) != 2 || len(merged.Boards) != 2 || merged.Profile == nil {
		t.Fatalf("want two engines, two boards and a cost: %+v", merged)
	}
	var hits, falseAlarms int
	for i, c := range single.Curves {
		if diff := cmp.Diff(c.Points, merged.Curves[i].Points); diff != "" {
			t.Errorf("%s on one machine and on two:\n%s", c.Engine, diff)
		}
		for _, p := range c.Points {
			hits, falseAlarms = hits+p.Hits, falseAlarms+p.FalseAlarms
		}
	}
	t.Logf("%d hits and %d false alarms", hits, falseAlarms)
	if hits == 0 || falseAlarms == 0 {
		t.Error("a shard counted nothing, so the comparison proves little")
	}
}

func (f fleet) removal(t *testing.T) {
	write(t, scratch+"/host_vars/pi2.yml", "piwwbench_remove_results: true\n")
	playbook(t, "site.yml", vars{"piwwbench_state": "absent", "piwwbench_serial": 2}).succeeds(t)
	for _, d := range []device{f.pi1, f.pi2} {
		for _, path := range []string{"/usr/bin/piwwbench", "/etc/piwwbench", "/var/lib/piwwbench-deploy", "/var/lib/piwwbench/engines", "/var/lib/piwwbench/files"} {
			if d.has(path) {
				t.Errorf("%s still has %s", d.name, path)
			}
		}
		if d.pid(t, "piwwbench") != "0" {
			t.Errorf("the service still runs on %s", d.name)
		}
	}
	if !f.pi1.has("/var/lib/piwwbench/runs/nightly") || f.pi2.has("/var/lib/piwwbench") {
		t.Error("want the results kept on pi1, and deleted on pi2")
	}
	if left := targets(t); len(left) > 0 {
		t.Errorf("Prometheus still has %v", left)
	}
}
