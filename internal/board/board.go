// Package board reads what machine this is, how hot and throttled it is, and how much memory is free.
package board

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/shirou/gopsutil/v3/host"
	"github.com/shirou/gopsutil/v3/mem"

	"github.com/piwwbench/piwwbench/internal/proc"
)

// A Board reads /proc and /sys under Root, which is "/" outside tests.
type Board struct{ Root string }

// This is the machine that the program runs on.
var This = Board{Root: "/"}

// Identity is what does not change while the machine runs.
type Identity struct {
	Model       string
	Arch        string
	Cores       int
	MemoryBytes uint64
	Kernel      string
	Emulated    bool
}

// Identify names the machine. What cannot be read is left empty.
func (b Board) Identify() Identity {
	id := Identity{Model: b.model(), Arch: runtime.GOARCH, Cores: runtime.NumCPU(), Emulated: proc.Emulated() || b.emulatedSystem()}
	id.Kernel, _ = host.KernelVersion()
	if m, err := mem.VirtualMemory(); err == nil {
		id.MemoryBytes = m.Total
	}
	return id
}

func (b Board) read(path string) string {
	text, _ := os.ReadFile(filepath.Join(b.Root, path))
	return strings.Trim(string(text), "\x00 \n")
}

func (b Board) cpuInfo(key string) string {
	for line := range strings.Lines(b.read("proc/cpuinfo")) {
		if k, v, ok := strings.Cut(line, ":"); ok && strings.TrimSpace(k) == key {
			return strings.TrimSpace(v)
		}
	}
	return ""
}

func (b Board) model() string {
	if model := b.read("sys/firmware/devicetree/base/model"); model != "" {
		return model
	}
	return b.cpuInfo("model name")
}

// emulatedSystem recognises a whole machine that QEMU interprets. A real Pi's
// firmware puts a serial number in the device tree, and QEMU's Pi has no firmware.
func (b Board) emulatedSystem() bool {
	if strings.HasPrefix(b.model(), "Raspberry Pi") {
		return b.read("sys/firmware/devicetree/base/serial-number") == ""
	}
	return strings.HasPrefix(b.cpuInfo("model name"), "QEMU TCG")
}
