// Package proc is the one reader of processes. It finds them in /proc, measures them,
// and knows how this program was started. A [Family] is some processes with their
// descendants, and never counts the calling process.
package proc

import (
	"bytes"
	"maps"
	"os"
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
	// Memory adds up the members'.
	Memory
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
		if m := MemoryOf(pid); m.Resident > 0 { // a zombie has none
			u.Processes++
			u.Resident += m.Resident
			u.Peak += m.Peak
			u.Private += m.Private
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
	for _, pid := range System.Find(func(int) bool { return true }) {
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

func read(pid int) (m member, ok bool) {
	stat := System.read(pid, "stat")
	// The name, in brackets, may hold anything. The state, the parent and the rest follow it.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	own, running := CPUOf(pid)
	if len(fields) < 15 || !running {
		return m, false
	}
	m.parent, _ = strconv.Atoi(fields[1])
	m.cpu = own
	for _, ofChildren := range fields[13:15] {
		ticks, _ := strconv.ParseInt(ofChildren, 10, 64)
		m.cpu += time.Duration(ticks) * 10 * time.Millisecond
	}
	return m, true
}
