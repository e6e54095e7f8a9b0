package voice

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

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
	// alive is a process that was last found, and searched when all were last looked through.
	alive    int32
	searched time.Time
}

// knownListeners are the programs and modules of OpenVoiceOS's listeners.
var knownListeners = []string{
	"ovos-dinkum-listener", "ovos_dinkum_listener", "ovos-simple-listener", "ovos_simple_listener",
	"ovos-listener", "ovos_listener", "mycroft-classic-listener", "mycroft_classic_listener",
}

// check reports a listener that is dead. If none was named, that takes having seen a known one on this machine.
func (p *processes) check() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.alive != 0 && p.matches(fmt.Sprint(p.alive)) {
		return nil
	}
	named := p.process+p.unit != ""
	// Looking through all processes is too slow for every blink of the LED.
	if time.Since(p.searched) > time.Second && (named || p.alive != 0) || time.Since(p.searched) > 30*time.Second {
		p.searched = time.Now()
		if pids := p.find(); len(pids) > 0 {
			p.alive = pids[0]
			return nil
		}
	}
	switch {
	case p.unit != "":
		return fmt.Errorf("the unit %s has no process", p.unit)
	case p.process != "":
		return fmt.Errorf("the process %s is not running", p.process)
	case p.alive != 0:
		return errors.New("its process has ended")
	}
	return nil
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
	_, err := strconv.Atoi(p.process)
	byID := err == nil
	if byID && pid != p.process {
		return false
	}
	// A process that has ended has no arguments, even before its parent has noticed.
	args := read("cmdline", "\x00")
	if byID || len(args) == 0 {
		return len(args) > 0
	}
	names := knownListeners
	if p.process != "" {
		names = []string{p.process}
	}
	// A Python listener's name follows the interpreter's, perhaps after -m. A pager's argument is not one.
	if !strings.HasPrefix(filepath.Base(args[0]), "python") {
		args = args[:1]
	}
	return slices.ContainsFunc(args[:min(3, len(args))], func(arg string) bool { return slices.Contains(names, filepath.Base(arg)) })
}
