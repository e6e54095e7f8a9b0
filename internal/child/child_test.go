package child_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/internal/child"
)

const patience = time.Minute

func TestMain(m *testing.M) {
	child.Register("echo", echo)
	child.Main()
	os.Exit(m.Run())
}

func echo(parent *child.Parent) error {
	for request := ""; parent.Decode(&request) == nil; {
		switch request {
		case "flood":
			fmt.Print(strings.Repeat("filler\n", 100_000))
			fmt.Fprint(os.Stderr, "last words")
			os.Exit(3)
		case "hang":
			time.Sleep(time.Hour)
		}
		_ = parent.Encode(request)
	}
	return nil
}

func start(ctx context.Context, t *testing.T, request string) *child.Process {
	t.Helper()
	p, err := child.Start(ctx, "echo")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	if err := p.Send(request, patience); err != nil {
		t.Fatal(err)
	}
	return p
}

func wantGone(t *testing.T, p *child.Process) {
	t.Helper()
	if err := syscall.Kill(p.PID(), 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the child is still there: %v", err)
	}
}

func TestExchange(t *testing.T) {
	p := start(t.Context(), t, "hello")
	var reply string
	if err := p.Receive(&reply, patience); err != nil || reply != "hello" {
		t.Errorf("got %q, %v", reply, err)
	}
	if group, err := syscall.Getpgid(p.PID()); err != nil || group != p.PID() {
		t.Errorf("the child is in group %d (%v), where Ctrl-C would reach it", group, err)
	}
	p.Stop()
	wantGone(t, p)
}

func TestKeepsTheEndOfWhatWasPrinted(t *testing.T) {
	p := start(t.Context(), t, "flood")
	if err := p.Receive(new(string), patience); err == nil || !strings.Contains(err.Error(), "exit status 3") {
		t.Errorf("got %v", err)
	}
	if got := strings.TrimSpace(p.Printed()); len(got) > 16<<10 || !strings.HasPrefix(got, "filler\n") || !strings.HasSuffix(got, "last words") {
		t.Errorf("kept %d bytes, from %.20q", len(got), got)
	}
}

func TestHungChildIsKilled(t *testing.T) {
	for name, end := range map[string]func(*child.Process, context.CancelFunc) bool{
		"receiving": func(p *child.Process, _ context.CancelFunc) bool {
			return errors.Is(p.Receive(new(string), time.Millisecond), child.ErrSilent)
		},
		"sending": func(p *child.Process, _ context.CancelFunc) bool {
			return errors.Is(p.Send(strings.Repeat("x", 4<<20), time.Millisecond), child.ErrSilent)
		},
		"cancelling": func(p *child.Process, cancel context.CancelFunc) bool {
			cancel()
			return errors.Is(p.Receive(new(string), patience), context.Canceled)
		},
		"stopping": func(p *child.Process, _ context.CancelFunc) bool {
			p.Stop()
			return true
		},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			p := start(ctx, t, "hang")
			if !end(p, cancel) {
				t.Error("the error does not give the cause")
			}
			wantGone(t, p)
		})
	}
}

func TestChildThatPlaysNoRoleStartsNoOther(t *testing.T) {
	t.Setenv("PIWWBENCH_CHILD", "unknown")
	if _, err := child.Start(t.Context(), "echo"); err == nil || !strings.Contains(err.Error(), "worker.Main") {
		t.Errorf("got %v", err)
	}
}
