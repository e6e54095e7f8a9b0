package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A Table is a folder of processes. It is [System] outside tests.
type Table string

// System is this machine's table.
const System Table = "/proc"

// A process that has ended reads as empty.
func (t Table) read(pid int, file string) []byte {
	text, _ := os.ReadFile(filepath.Join(string(t), strconv.Itoa(pid), file))
	return text
}

// Find lists the processes that match.
func (t Table) Find(match func(pid int) bool) (pids []int) {
	entries, _ := os.ReadDir(string(t)) // without the table there are none
	for _, e := range entries {
		if pid, err := strconv.Atoi(e.Name()); err == nil && match(pid) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// InUnit reports whether a process belongs to a systemd unit, of the system or of a user.
func (t Table) InUnit(pid int, unit string) bool {
	groups := strings.FieldsFunc(string(t.read(pid, "cgroup")), func(r rune) bool { return r == '/' || r == '\n' })
	return slices.Contains(groups, unit) || slices.Contains(groups, unit+".service")
}

// Args is a process's command line. One that has ended has none, even before its parent has noticed.
func (t Table) Args(pid int) []string {
	return strings.FieldsFunc(string(t.read(pid, "cmdline")), func(r rune) bool { return r == 0 })
}

// Memory is in bytes. Peak is the most resident memory since the start, and Private is what no file backs.
type Memory struct{ Resident, Peak, Private int64 }

// MemoryOf gives zeros for a process that has ended.
func MemoryOf(pid int) Memory {
	status := System.read(pid, "status")
	size := func(key string) (kB int64) {
		_, rest, _ := bytes.Cut(status, []byte(key))
		_, _ = fmt.Fscan(bytes.NewReader(rest), &kB)
		return kB << 10
	}
	return Memory{size("VmRSS:"), size("VmHWM:"), size("RssAnon:")}
}

// CPUOf is a process's CPU time on all its threads, without its children's.
func CPUOf(pid int) (_ time.Duration, running bool) {
	// The times in stat are in ticks of 10 ms. This is the clock of clock_getcpuclockid, in nanoseconds.
	var own unix.Timespec
	err := unix.ClockGettime(^int32(pid)<<3|2, &own)
	return time.Duration(own.Nano()), err == nil
}

// OwnCommand returns the program and first arguments that start this binary again.
func OwnCommand() ([]string, error) {
	launcher := emulator()
	if launcher == nil {
		// Unlike the binary's path, this survives an upgrade in the middle of a run.
		return []string{"/proc/self/exe"}, nil
	}
	exe, err := os.Executable()
	return append(launcher[:len(launcher):len(launcher)], exe), err
}

// Emulated reports whether the program runs under qemu-user.
func Emulated() bool { return emulator() != nil }

// emulator returns qemu's own command line, without which the kernel may be
// unable to run this binary. qemu-user fakes /proc/self but not /proc/thread-self.
var emulator = sync.OnceValue(func() []string {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	exe, err := os.Readlink("/proc/thread-self/exe")
	if err != nil || !strings.HasPrefix(filepath.Base(exe), "qemu-") {
		return nil
	}
	line, _ := os.ReadFile("/proc/thread-self/cmdline")
	args := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	own := len(args) - len(os.Args)
	if own < 1 || strings.HasSuffix(args[0], "-binfmt-P") {
		// Started by binfmt_misc, which will do the same for the child.
		return []string{}
	}
	return append([]string{exe}, args[1:own]...)
})
