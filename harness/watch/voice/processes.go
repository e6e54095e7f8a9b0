package voice

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/internal/proc"
	"github.com/piwwbench/piwwbench/metrics"
)

// processes are those of an installed listener. They are looked up at each
// reading, since a restart changes them.
type processes struct {
	// process is a process ID, or the name of a program or script.
	process string
	// unit is a systemd unit, of the system or of a user.
	unit  string
	table proc.Table

	mu sync.Mutex
	// seen is each process's CPU time at the last reading, so that the total never falls when one ends.
	seen  map[int]time.Duration
	total time.Duration
	// alive is a process that was last found, and searched when all were last looked through.
	alive    int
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
	if p.alive != 0 && p.matches(p.alive) {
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
	seen := map[int]time.Duration{}
	for _, pid := range p.find() {
		cpu, running := proc.CPUOf(pid)
		if !running {
			continue
		}
		seen[pid] = cpu
		p.total += max(0, cpu-p.seen[pid])
		u.Processes++
		u.ResidentBytes += proc.MemoryOf(pid).Resident
	}
	p.seen = seen
	u.CPUSeconds = p.total.Seconds()
	return u
}

func (p *processes) find() []int { return p.table.Find(p.matches) }

func (p *processes) matches(pid int) bool {
	if p.unit != "" {
		return p.table.InUnit(pid, p.unit)
	}
	if id, err := strconv.Atoi(p.process); err == nil {
		return pid == id && len(p.table.Args(pid)) > 0
	}
	args := p.table.Args(pid)
	if len(args) == 0 {
		return false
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
