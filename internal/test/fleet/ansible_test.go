//go:build system

package fleet

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// A play is what a playbook printed, and how it ended.
type play struct {
	log string
	err error
}

type vars = map[string]any

// startPlaybook runs one with the shipped ansible.cfg. The function that it returns waits for the end.
func startPlaybook(t *testing.T, playbook string, extra vars, args ...string) func() play {
	t.Helper()
	if extra != nil {
		text, err := json.Marshal(extra)
		if err != nil {
			t.Fatal(err)
		}
		args = append(args, "--extra-vars", string(text))
	}
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "ansible-playbook"), append(args, "-i", scratch+"/inventory.yml", playbook)...)
	cmd.Dir = filepath.Join(testenv.Root(), "deploy/ansible")
	cmd.Env = append(os.Environ(), "HOME="+scratch, "LC_ALL=C.UTF-8", "ANSIBLE_NOCOLOR=1", "ANSIBLE_CONFIG="+cmd.Dir+"/ansible.cfg",
		"ANSIBLE_HOME="+scratch+"/ansible", "ANSIBLE_REMOTE_TMP=/tmp/ansible")
	var log strings.Builder
	cmd.Stdout, cmd.Stderr = &log, &log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return func() play {
		err := cmd.Wait()
		if strings.Contains(log.String(), accessKey) {
			t.Errorf("the access key is in the log:\n%s", &log)
		}
		return play{log.String(), err}
	}
}

func playbook(t *testing.T, playbook string, extra vars, args ...string) play {
	t.Helper()
	return startPlaybook(t, playbook, extra, args...)()
}

func (p play) succeeds(t *testing.T, saying ...string) play {
	t.Helper()
	if p.err != nil {
		t.Fatalf("the playbook failed: %v\n%s", p.err, p.log)
	}
	return p.says(t, saying)
}

func (p play) fails(t *testing.T, saying ...string) play {
	t.Helper()
	if p.err == nil {
		t.Fatalf("the playbook succeeded:\n%s", p.log)
	}
	return p.says(t, saying)
}

func (p play) says(t *testing.T, patterns []string) play {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(p.log) {
			t.Fatalf("the playbook did not say %q:\n%s", pattern, p.log)
		}
	}
	return p
}

// watchProcesses reads every command line, on the devices too, until the function that it returns is called.
func watchProcesses(t *testing.T, secret string) (stop func()) {
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for tick := time.Tick(50 * time.Millisecond); ; {
			paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
			for _, path := range paths {
				if line, _ := os.ReadFile(path); strings.Contains(string(line), secret) {
					t.Errorf("the access key is in the command line %q", line)
					return
				}
			}
			select {
			case <-quit:
				return
			case <-tick:
			}
		}
	}()
	return func() { close(quit); <-done }
}
