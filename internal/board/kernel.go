package board

import (
	"errors"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v3/mem"
	"golang.org/x/sys/unix"
)

// AvailableMemory is in bytes: what is free, or the cgroup's limit if that is less. It is infinite when neither is known.
func AvailableMemory() float64 {
	free := cgroupRoom("/")
	if m, err := mem.VirtualMemory(); err == nil {
		free = min(free, float64(m.Available))
	}
	return free
}

// cgroupRoom is the tightest memory limit of this process's cgroup and those above it, as a unit or a container sets.
func cgroupRoom(root string) float64 {
	room := math.Inf(1)
	text, _ := os.ReadFile(path.Join(root, "proc/self/cgroup"))
	_, group, ok := strings.Cut("\n"+string(text), "\n0::")
	group, _, _ = strings.Cut(group, "\n")
	for group = path.Join("/", group); ok; group, ok = path.Dir(group), group != "/" {
		for _, name := range []string{"memory.max", "memory.high"} {
			text, _ := os.ReadFile(path.Join(root, "sys/fs/cgroup", group, name))
			if limit, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64); err == nil {
				room = min(room, limit)
			}
		}
	}
	return room
}

// MemoryLimitsOff reports whether the kernel lacks the memory controller, without which systemd ignores MemoryMax.
// Raspberry Pi OS boots with cgroup_disable=memory.
func (b Board) MemoryLimitsOff() bool {
	if controllers := b.read("sys/fs/cgroup/cgroup.controllers"); controllers != "" {
		return !slices.Contains(strings.Fields(controllers), "memory")
	}
	return memoryDisabled.MatchString(b.read("proc/cgroups"))
}

// memoryDisabled matches the controller's line under version 1 of cgroups, whose last column says whether it is enabled.
var memoryDisabled = regexp.MustCompile(`(?m)^memory\s.*\s0$`)

// underVoltageLine has both spellings that the kernel has used.
var underVoltageLine = regexp.MustCompile(`Under-?voltage detected!`)

// LoggedUnderVoltage reports whether the kernel's log tells of under-voltage, which is the only lasting record of a dip.
// It is false for a user who may not read the log.
func (b Board) LoggedUnderVoltage() bool {
	// An os.File would wait at the end of the log for more.
	log, err := unix.Open(filepath.Join(b.Root, "dev/kmsg"), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(log) }()
	// Each read gives one record, and fails if that does not fit.
	record := make([]byte, 8192)
	for {
		n, err := unix.Read(log, record)
		if errors.Is(err, unix.EPIPE) {
			continue // the next record was overwritten
		}
		if err != nil || n == 0 {
			return false
		}
		if underVoltageLine.Match(record[:n]) {
			return true
		}
	}
}
