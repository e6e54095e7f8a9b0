// Package python runs the OpenVoiceOS listeners that are installed for a Python interpreter.
//
// [Install.New] gives the real service as a listener.Listener, so whatever runs a port can run it.
// The service gets its audio, wake word, VAD, verifiers and STT from the Go parts through a pair of
// pipes, one call at a time, and so runs on audio time. It reaches no network, and writes only in a
// scratch folder. The Python side is in driver/.
package python

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/disk"
)

//go:embed driver/*.py
var driver embed.FS

const (
	// startTimeout allows for a Pi, which imports OpenVoiceOS and loads a model slowly.
	startTimeout = 3 * time.Minute
	// DefaultTimeout is how long a listener may take over one chunk or message.
	DefaultTimeout = time.Minute
)

// An Install is an interpreter with listeners. It is safe for concurrent use, and must be closed.
type Install struct {
	// Timeout is the silence after which a listener counts as hung: DefaultTimeout when zero.
	Timeout time.Duration

	ctx      context.Context
	path     string
	scratch  string
	versions map[string]string

	mu sync.Mutex
	// idle are drivers between two runs, which have done their imports.
	idle []*child.Process
}

// Open starts an interpreter, given by its path, its name or its virtual environment, and finds
// its listeners. All its processes are killed when ctx ends.
func Open(ctx context.Context, interpreter string) (*Install, error) {
	path, err := find(interpreter)
	if err != nil {
		return nil, err
	}
	in := &Install{ctx: ctx, path: path}
	if in.scratch, err = os.MkdirTemp("", "piwwbench-python-"); err != nil {
		return nil, err
	}
	if err := in.open(); err != nil {
		in.Close()
		return nil, fmt.Errorf("%s: %w", interpreter, err)
	}
	return in, nil
}

// find does not follow links, since the one in a virtual environment is what selects its packages.
func find(interpreter string) (string, error) {
	interpreter = disk.ExpandHome(interpreter)
	if info, err := os.Stat(interpreter); err == nil && info.IsDir() {
		interpreter = filepath.Join(interpreter, "bin", "python")
	}
	path, err := exec.LookPath(interpreter)
	if err != nil {
		return "", fmt.Errorf("%w: give the Python that runs OpenVoiceOS, such as ~/.venvs/ovos/bin/python", err)
	}
	return filepath.Abs(path)
}

func (in *Install) open() error {
	if err := os.CopyFS(in.scratch, driver); err != nil {
		return err
	}
	process, versions, err := in.start()
	if err != nil {
		return err
	}
	in.versions = versions
	in.release(process)
	if len(versions) == 0 {
		return errors.New("it has none of ovos-dinkum-listener, ovos-simple-listener and mycroft-classic-listener: give the Python that runs OpenVoiceOS")
	}
	return nil
}

// Version names the package of a kind of listener and its version. It is empty if that is not installed.
func (in *Install) Version(kind string) string { return in.versions[kind] }

// Require refuses kinds of listener that are not installed.
func (in *Install) Require(kinds ...string) error {
	for _, kind := range kinds {
		if in.Version(kind) == "" {
			return fmt.Errorf("the %s listener is not installed for %s", kind, in.path)
		}
	}
	return nil
}

// Close ends the drivers and removes the scratch folder. Close the listeners first.
func (in *Install) Close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, process := range in.idle {
		process.Stop()
	}
	in.idle = nil
	_ = os.RemoveAll(in.scratch)
}

func (in *Install) start() (*child.Process, map[string]string, error) {
	argv := []string{in.path, "-B", filepath.Join(in.scratch, "driver", "main.py")}
	process, err := child.StartProgram(in.ctx, argv, in.scratch, in.environment())
	if err != nil {
		return nil, nil, err
	}
	var hello call
	if err := process.Receive(&hello, startTimeout); err != nil {
		return nil, nil, fmt.Errorf("it must be Python 3.10 or later: %w%s", err, lastWords(process))
	}
	return process, hello.Versions, nil
}

// environment moves every folder that OpenVoiceOS reads its settings from, or writes to.
func (in *Install) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "OVOS_") || strings.HasPrefix(pair, "MYCROFT_") || strings.HasPrefix(pair, "XDG_")
	})
	for _, name := range []string{"HOME", "TMPDIR", "XDG_CONFIG_DIRS", "XDG_RUNTIME_DIR"} {
		env = append(env, name+"="+in.scratch)
	}
	for _, name := range []string{"MYCROFT_SYSTEM_CONFIG", "OVOS_DISTRIBUTION_CONFIG"} {
		env = append(env, name+"="+filepath.Join(in.scratch, "none.conf"))
	}
	// What "pip install --user" installed stays in the real home.
	env = append(env, "PYTHONUSERBASE="+cmp.Or(os.Getenv("PYTHONUSERBASE"), disk.ExpandHome("~/.local")))
	// ONNX Runtime reports to its makers from native code, past the driver's guard.
	env = append(env, "ORT_DISABLE_TELEMETRY=1")
	return append(env, "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
}

// take returns a driver that nobody is using.
func (in *Install) take() (*child.Process, error) {
	in.mu.Lock()
	if n := len(in.idle); n > 0 {
		defer in.mu.Unlock()
		process := in.idle[n-1]
		in.idle = in.idle[:n-1]
		return process, nil
	}
	in.mu.Unlock()
	process, _, err := in.start()
	return process, err
}

func (in *Install) release(process *child.Process) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.idle = append(in.idle, process)
}

// lastWords gives the last line that a stopped process printed, after a colon.
func lastWords(process *child.Process) string {
	text := strings.TrimSpace(process.Printed())
	if text == "" {
		return ""
	}
	return fmt.Sprintf(": %.300s", text[strings.LastIndexByte(text, '\n')+1:])
}
