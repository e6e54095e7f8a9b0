// Package child runs a part of this program in a process of its own, where
// native code can abort, hang or print without harm.
//
// The two sides exchange gob values over a pair of pipes. The child's standard
// output and error are kept to explain its failures. It is in its own process
// group, so Ctrl-C reaches only the parent, and the kernel kills it when the
// parent dies.
package child

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/internal/proc"
)

// roleVariable tells a new process which part to play.
const roleVariable = "PIWWBENCH_CHILD"

// ErrSilent means that the child sent or took nothing in the time allowed.
var ErrSilent = errors.New("no answer")

// A Process is the parent's side. One goroutine may send while another receives.
type Process struct {
	ctx     context.Context
	cmd     *exec.Cmd
	in, out *os.File
	enc     interface{ Encode(any) error }
	dec     interface{ Decode(any) error }
	printed tail
	exited  chan struct{}
}

// Start starts a child in a role. It is killed when ctx ends, and must be stopped.
func Start(ctx context.Context, role string) (*Process, error) {
	if !mainCalled.Load() || os.Getenv(roleVariable) != "" {
		// Without this check such a program would start copies of itself for ever.
		return nil, errors.New("this program must call worker.Main at the start of main or TestMain")
	}
	argv, err := proc.OwnCommand()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	if len(argv) == 1 {
		cmd.Args[0] = "piwwbench-" + role
	}
	// A Go traceback after a native abort would bury the library's own message.
	cmd.Env = append(os.Environ(), roleVariable+"="+role, "GOTRACEBACK=none")
	// Under the race detector every child would otherwise sleep for a second as it exits.
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0 "+os.Getenv("GORACE"))
	p, err := start(ctx, cmd)
	if err != nil {
		return nil, fmt.Errorf("starting a %s process: %w", role, err)
	}
	p.enc = gob.NewEncoder(newPipe(p.in))
	p.dec = gob.NewDecoder(patient{newPipe(p.out)})
	return p, nil
}

// StartProgram is Start for another program, which reads lines of JSON on descriptor 3 and writes them on 4.
func StartProgram(ctx context.Context, argv []string, dir string, env []string) (*Process, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = env
	p, err := start(ctx, cmd)
	if err != nil {
		return nil, err
	}
	p.enc = json.NewEncoder(p.in)
	p.dec = json.NewDecoder(p.out)
	return p, nil
}

func start(ctx context.Context, cmd *exec.Cmd) (*Process, error) {
	requests, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer requests.Close()
	out, replies, err := os.Pipe()
	if err != nil {
		_ = in.Close()
		return nil, err
	}
	defer replies.Close()

	p := &Process{ctx: ctx, cmd: cmd, in: in, out: out, exited: make(chan struct{})}
	cmd.ExtraFiles = []*os.File{requests, replies}
	cmd.Stdout, cmd.Stderr = &p.printed, &p.printed
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = p.kill
	cmd.WaitDelay = time.Second

	started := make(chan error)
	go p.run(started)
	if err := <-started; err != nil {
		_, _ = in.Close(), out.Close()
		return nil, err
	}
	return p, nil
}

// run starts the child, says how that went, and waits for it to end.
func (p *Process) run(started chan<- error) {
	// Pdeathsig fires when the starting thread ends, so that thread is kept.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := p.cmd.Start()
	started <- err
	if err != nil {
		return
	}
	// A child that crashes leaves behind what it started. Until it is reaped, its ID can be no other group's.
	for unix.Waitid(unix.P_PID, p.PID(), new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) == unix.EINTR {
		continue
	}
	_ = syscall.Kill(-p.PID(), syscall.SIGKILL)
	_ = p.cmd.Wait()
	close(p.exited)
}

// PID is the child's process ID.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Send sends a value. After an error the child has been stopped.
func (p *Process) Send(v any, timeout time.Duration) error {
	_ = p.in.SetWriteDeadline(time.Now().Add(timeout))
	return p.explain(p.enc.Encode(v), timeout)
}

// Receive receives a value. After an error the child has been stopped.
func (p *Process) Receive(v any, timeout time.Duration) error {
	_ = p.out.SetReadDeadline(time.Now().Add(timeout))
	return p.explain(p.dec.Decode(v), timeout)
}

func (p *Process) explain(err error, timeout time.Duration) error {
	if err == nil {
		return nil
	}
	silent := errors.Is(err, os.ErrDeadlineExceeded)
	if silent {
		_ = p.kill()
	}
	p.Stop()
	switch {
	case p.ctx.Err() != nil:
		return p.ctx.Err()
	case silent:
		return fmt.Errorf("%w in %v", ErrSilent, timeout)
	}
	return fmt.Errorf("its process ended (%v)", p.cmd.ProcessState)
}

// kill ends the child and whatever it started.
func (p *Process) kill() error {
	select {
	case <-p.exited:
		return os.ErrProcessDone
	default:
		proc.Of(p.PID()).Kill() // some may have left its group
		return syscall.Kill(-p.PID(), syscall.SIGKILL)
	}
}

// Stop closes the child's input, gives it a second to end, and then kills it.
// It may be called more than once.
func (p *Process) Stop() {
	_ = p.in.Close()
	select {
	case <-p.exited:
	case <-time.After(time.Second):
		_ = p.kill()
		<-p.exited
	}
	_ = p.out.Close()
}

// Printed is the end of what the child wrote to its standard output and error.
// It is complete once the child has been stopped.
func (p *Process) Printed() string {
	p.printed.Lock()
	defer p.printed.Unlock()
	return string(p.printed.text)
}

type tail struct {
	sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 16 << 10
	t.Lock()
	defer t.Unlock()
	t.text = append(t.text, p...)
	if extra := len(t.text) - keep; extra > 0 {
		// The rest of a word goes too: half of a secret would escape being blanked.
		extra += max(0, bytes.IndexAny(t.text[extra:], " \n"))
		t.text = append(t.text[:0], t.text[extra:]...)
	}
	return len(p), nil
}
