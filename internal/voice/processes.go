package voice

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shirou/gopsutil/v3/process"

	"github.com/piwwbench/piwwbench/metrics"
)

// processes are those of an installed listener. They are looked up at each
// reading, since a restart changes them.
type processes struct {
	// process is a process ID, or the name of a program or script.
	process string
	// unit is a systemd unit, of the system or of a user.
	unit string
	// proc is /proc outside tests.
	proc string

	mu sync.Mutex
	// seen is each process's CPU time at the last reading, so that the total never falls when one ends.
	seen  map[int32]float64
	total float64
}

func (p *processes) usage() (u metrics.Usage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	seen := map[int32]float64{}
	for _, pid := range p.find() {
		running := &process.Process{Pid: pid}
		times, err := running.Times()
		memory, memoryErr := running.MemoryInfo()
		if err != nil || memoryErr != nil {
			continue // it has just ended
		}
		seen[pid] = times.User + times.System
		p.total += max(0, seen[pid]-p.seen[pid])
		u.Processes, u.ResidentBytes = u.Processes+1, u.ResidentBytes+int64(memory.RSS)
	}
	p.seen, u.CPUSeconds = seen, p.total
	return u
}

func (p *processes) find() (pids []int32) {
	entries, _ := os.ReadDir(p.proc)
	for _, e := range entries {
		if pid, err := strconv.ParseInt(e.Name(), 10, 32); err == nil && p.matches(e.Name()) {
			pids = append(pids, int32(pid))
		}
	}
	return pids
}

func (p *processes) matches(pid string) bool {
	read := func(file, separators string) []string {
		text, _ := os.ReadFile(filepath.Join(p.proc, pid, file))
		return strings.FieldsFunc(string(text), func(r rune) bool { return strings.ContainsRune(separators, r) })
	}
	if p.unit != "" {
		groups := read("cgroup", "/\n")
		return slices.Contains(groups, p.unit) || slices.Contains(groups, p.unit+".service")
	}
	if _, err := strconv.Atoi(p.process); err == nil {
		return pid == p.process
	}
	args := read("cmdline", "\x00")
	if len(args) == 0 {
		return false
	}
	// A Python listener's name follows the interpreter's, perhaps after -m. A pager's argument is not one.
	if !strings.HasPrefix(filepath.Base(args[0]), "python") {
		args = args[:1]
	}
	return slices.ContainsFunc(args[:min(3, len(args))], func(arg string) bool { return filepath.Base(arg) == p.process })
}
