// Package footprint measures the memory that this process gains: C heap, live
// Go heap, and mapped files that are not code.
package footprint

/*
#include <malloc.h>

// Small blocks from all arenas, and the large ones that malloc maps one by one.
static size_t heap_in_use(void) {
	struct mallinfo2 info = mallinfo2();
	return info.uordblks + info.hblkhd;
}
*/
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"time"
)

// Bytes is memory by kind. Mapped counts the whole of each mapped file that holds no code.
type Bytes struct{ CHeap, GoHeap, Mapped int64 }

// A Meter keeps the peak of each kind above what it was when the meter started.
type Meter struct {
	mu         sync.Mutex
	base, peak Bytes
}

// Start takes the baseline, and samples the C heap until the process ends.
// That disturbs timing, so memory is measured in a run of its own.
func Start() *Meter {
	m := &Meter{}
	m.base = read()
	m.peak = m.base
	go func() {
		// Loaders hold their largest buffers for only a few milliseconds.
		for ; ; time.Sleep(200 * time.Microsecond) {
			m.raise(Bytes{CHeap: int64(C.heap_in_use())})
		}
	}()
	return m
}

// Sample collects garbage, measures all kinds, and returns the peaks so far.
func (m *Meter) Sample() Bytes { return m.raise(read()) }

func (m *Meter) raise(now Bytes) Bytes {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.peak = Bytes{max(m.peak.CHeap, now.CHeap), max(m.peak.GoHeap, now.GoHeap), max(m.peak.Mapped, now.Mapped)}
	return Bytes{m.peak.CHeap - m.base.CHeap, m.peak.GoHeap - m.base.GoHeap, m.peak.Mapped - m.base.Mapped}
}

func read() Bytes {
	// The second collection frees what the first moved out of sync.Pools.
	runtime.GC()
	runtime.GC()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	maps, _ := os.ReadFile("/proc/self/maps")
	return Bytes{int64(C.heap_in_use()), int64(live[0].Value.Uint64()), mappedData(string(maps))}
}

// mappedData adds up the mappings of files that have no executable mapping.
func mappedData(maps string) (total int64) {
	sizes, code := map[string]int64{}, map[string]bool{}
	for line := range strings.Lines(maps) {
		fields := strings.Fields(line) // range, permissions, offset, device, inode, path
		var start, end uint64
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err != nil || len(fields) < 6 || fields[4] == "0" {
			continue
		}
		file := fields[3] + " " + fields[4]
		sizes[file] += int64(end - start)
		// The dynamic loader maps its cache while it looks for a library.
		code[file] = code[file] || strings.Contains(fields[1], "x") || fields[5] == "/etc/ld.so.cache"
	}
	for file, size := range sizes {
		if !code[file] {
			total += size
		}
	}
	return total
}
