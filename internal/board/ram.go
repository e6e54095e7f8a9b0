package board

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v3/mem"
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
