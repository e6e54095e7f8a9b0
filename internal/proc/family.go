// Package proc follows processes and their descendants through /proc, to
// measure them or to end them. The calling process is never counted.
package proc

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A Family is some processes and all that descend from them.
type Family struct {
	// members maps each to its last reading. strangers have been looked at, and need not be again.
	members   map[int]member
	strangers map[int]bool
	scanned   time.Time
	newest    string
	// departed is the CPU time of those that ended without a member to inherit it.
	departed, cpu time.Duration
}

type member struct {
	parent int
	cpu    time.Duration
}

// Usage is a family's at one moment.
type Usage struct {
	Processes int
	// CPU never falls. It covers all threads, and members that have ended.
	CPU time.Duration
	// These are sums in bytes. Peak adds up each one's most since it started, and Private is what no file backs.
	Resident, Peak, Private int64
}

// Of returns the family of the given processes.
func Of(pids ...int) *Family {
	f := &Family{members: map[int]member{}}
	for _, pid := range pids {
		f.members[pid] = member{}
	}
	return f
}

// Usage takes a reading.
func (f *Family) Usage() (u Usage) {
	f.scan()
	var cpu time.Duration
	before := maps.Clone(f.members)
	for pid, last := range before {
		if pid == os.Getpid() {
			continue
		}
		now, ok := read(pid)
		if !ok {
			// A parent that waits for its child takes over the child's time.
			if _, inherits := before[last.parent]; !inherits || last.parent == os.Getpid() {
				f.departed += last.cpu
			}
			delete(f.members, pid)
			continue
		}
		f.members[pid], cpu = now, cpu+now.cpu
		status, _ := os.ReadFile(path(pid, "status"))
		if resident := size(status, "VmRSS:"); resident > 0 { // a zombie has none
			u.Processes++
			u.Resident, u.Peak, u.Private = u.Resident+resident, u.Peak+size(status, "VmHWM:"), u.Private+size(status, "RssAnon:")
		}
	}
	f.cpu = max(f.cpu, cpu+f.departed)
	u.CPU = f.cpu
	return u
}

// Kill ends every member.
func (f *Family) Kill() {
	f.scan()
	for pid := range f.members {
		if pid != os.Getpid() {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
}

// scan takes in new descendants. The kernel's own list of children is an option
// that many builds lack, so it looks at each new process once.
func (f *Family) scan() {
	// This file ends with the newest process ID.
	load, _ := os.ReadFile("/proc/loadavg")
	newest := string(load[bytes.LastIndexByte(load, ' ')+1:])
	if newest == f.newest && time.Since(f.scanned) < time.Second {
		return
	}
	f.newest, f.scanned = newest, time.Now()
	strangers, parents := map[int]bool{}, map[int]int{}
	for _, pid := range all() {
		if _, known := f.members[pid]; f.strangers[pid] {
			strangers[pid] = true
		} else if m, ok := read(pid); ok && !known {
			parents[pid] = m.parent
		}
	}
	for grown := true; grown; {
		grown = false
		for pid, parent := range parents {
			if _, ok := f.members[parent]; ok {
				f.members[pid], grown = member{parent: parent}, true
				delete(parents, pid)
			}
		}
	}
	for pid := range parents {
		strangers[pid] = true
	}
	f.strangers = strangers
}

// InUnit lists the processes of a systemd unit.
func InUnit(unit string) []int {
	return slices.DeleteFunc(all(), func(pid int) bool {
		text, _ := os.ReadFile(path(pid, "cgroup"))
		return !inUnit(string(text), unit)
	})
}

func inUnit(cgroups, unit string) bool {
	groups := strings.FieldsFunc(cgroups, func(r rune) bool { return r == '/' || r == '\n' })
	return slices.Contains(groups, unit) || slices.Contains(groups, unit+".service")
}

func all() (pids []int) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func read(pid int) (m member, ok bool) {
	stat, _ := os.ReadFile(path(pid, "stat"))
	// The name, in brackets, may hold anything. The state, the parent and the rest follow it.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	// The times in stat are in ticks of 10 ms. This is the clock of clock_getcpuclockid, in nanoseconds.
	var own unix.Timespec
	if len(fields) < 15 || unix.ClockGettime(^int32(pid)<<3|2, &own) != nil {
		return m, false
	}
	m.parent, _ = strconv.Atoi(fields[1])
	m.cpu = time.Duration(own.Nano())
	for _, ofChildren := range fields[13:15] {
		ticks, _ := strconv.ParseInt(ofChildren, 10, 64)
		m.cpu += time.Duration(ticks) * 10 * time.Millisecond
	}
	return m, true
}

func path(pid int, file string) string { return fmt.Sprintf("/proc/%d/%s", pid, file) }

func size(status []byte, key string) (n int64) {
	_, rest, _ := bytes.Cut(status, []byte(key))
	_, _ = fmt.Fscan(bytes.NewReader(rest), &n)
	return n << 10
}
