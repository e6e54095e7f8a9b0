package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// A machine is a folder that is the whole PATH of a script. It has the usual tools, and fakes of whatever changes a system.
type machine struct {
	t   *testing.T
	dir string
}

func newMachine(t *testing.T, release string) machine {
	m := machine{t, t.TempDir()}
	for _, tool := range []string{"bash", "cat", "cp", "dirname", "env", "grep", "head", "make", "sed", "sort"} {
		must.OK(t, os.Symlink(testenv.Program(t, tool), filepath.Join(m.dir, tool)))
	}
	m.write("debian_version", release)
	m.write("meminfo", "MemAvailable: 8000000 kB")
	m.fake("nproc", "echo 4")
	m.fake("id", "echo 0")
	m.fake("dpkg-query", "exit 1")
	m.fake("apt-get", `[ "$2" != -y ] || { echo "$*" >>"$PATH/installs"; cp "$PATH/debians-go" "$PATH/go"; }`)
	m.fake("debians-go", goCommand("1.24.4", "echo go version go1.26.0 linux/arm64"))
	return m
}

// goCommand is a Go of some version, which does something else when it may switch to another.
func goCommand(version, onSwitch string) string {
	return `if [ "$GOTOOLCHAIN" = local ]; then echo go version go` + version + ` linux/arm64; else ` + onSwitch + `; fi`
}

func (m machine) write(name, text string) {
	must.OK(m.t, os.WriteFile(filepath.Join(m.dir, name), []byte(text+"\n"), 0o700))
}

func (m machine) fake(program, script string) { m.write(program, "#!/bin/sh\n"+script) }

// run gives a command to a shell at the top of the repository.
func (m machine) run(command string) (string, error) {
	cmd := exec.CommandContext(m.t.Context(), "bash", "-c", command)
	cmd.Dir = testenv.Root()
	cmd.Env = []string{"PATH=" + m.dir, "DEBIAN_VERSION_FILE=" + m.dir + "/debian_version", "MEMINFO_FILE=" + m.dir + "/meminfo"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func TestMakeSaysWhereToGetGo(t *testing.T) {
	for reason, test := range map[string]struct{ release, goCommand string }{
		"there is no go command":                    {"12.11", ""},
		"this machine has 1.19.8":                   {"12.11", goCommand("1.19.8", "exit 1")},
		"could not download it (no route)":          {"13.1", goCommand("1.24.4", "echo downloading; echo no route; exit 1")},
		"GOTOOLCHAIN keeps Go 1.24.4 from download": {"13.1", goCommand("1.24.4", "echo go version go1.24.4 linux/arm64")},
	} {
		m := newMachine(t, test.release)
		if test.goCommand != "" {
			m.fake("go", test.goCommand)
		}
		out, err := m.run("make run")
		// The other line is make's own.
		first, rest, _ := strings.Cut(out, "\n")
		if err == nil || !strings.Contains(first, reason) || !strings.Contains(first, "https://go.dev/dl/") || strings.Contains(rest, "\n") {
			t.Errorf("want %q; got %v:\n%s", reason, err, out)
		}
	}
}

func TestDebian13GetsItsOwnGoAndACompilerForC(t *testing.T) {
	m := newMachine(t, "13.1")
	if out, err := m.run("make toolchain"); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	if got := string(must.Read(t, m.dir, "installs")); !strings.Contains(got, " golang-go ") || !strings.Contains(got, " gcc libc6-dev") {
		t.Errorf("it ran: apt-get %s", got)
	}
}

func TestANewEnoughGoIsLeftAlone(t *testing.T) {
	for _, version := range []string{"1.26.0", "1.26.12", "1.100.1", "1.27rc1"} {
		m := newMachine(t, "12.11")
		m.fake("go", goCommand(version, "exit 1"))
		m.fake("dpkg-query", `case $4 in gcc | libc6-dev) echo installed ;; esac`)
		if out, err := m.run("make toolchain"); err != nil || out != "" {
			t.Errorf("%s: %v:\n%s", version, err, out)
		}
	}
}

func TestABuildFitsTheMemoryAndKeepsOutOfTmp(t *testing.T) {
	for free, want := range map[string]string{"300000": "-p=1", "790000": "-p=1", "1650000": "-p=2", "7800000": "-p=4"} {
		m := newMachine(t, "13.1")
		m.write("meminfo", "MemTotal: 8000000 kB\nMemAvailable:   "+free+" kB")
		m.fake("go", `case $* in "env GOFLAGS") echo -own ;; env*) echo amd64 ;; *) echo "$TMPDIR $GOFLAGS" ;; esac`)
		want = "/var/tmp " + want + " -own"
		if got, err := m.run("cross/go.sh amd64 build"); err != nil || got != want {
			t.Errorf("%s kB: got %q, %v; want %q", free, got, err, want)
		}
	}
}

func TestMakeInstallsTheFastBLAS(t *testing.T) {
	for _, test := range []struct{ release, installed, want string }{
		{"12.11", "none", "libatlas3-base"},
		{"12.11", "libatlas3-base", ""},
		{"12.11", "libopenblas0-serial", ""},
		{"13.1", "none", "libopenblas0-serial"},
		{"13.1", "libatlas3-base", "libopenblas0-serial"},
	} {
		m := newMachine(t, test.release)
		m.fake("dpkg-query", `[ "$4" = `+test.installed+` ] && echo installed`)
		if out, err := m.run(`make --eval 'packages: ; $(NEED) $(ENGINE_PACKAGES)' packages`); err != nil {
			t.Fatalf("%v:\n%s", err, out)
		}
		got, _ := m.run(`grep -oE 'lib(atlas|openblas)\S+' "$PATH/installs"`)
		if got != test.want {
			t.Errorf("%+v: it installed %q", test, got)
		}
	}
}
