package kernel

/*
#cgo CFLAGS: -O2
#cgo noescape piwwbench_convolve
#cgo nocallback piwwbench_convolve
#cgo noescape piwwbench_pool
#cgo nocallback piwwbench_pool
#include "kernel.h"
*/
import "C"

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// Best returns the vector kernel if this processor can run it, and otherwise Plain.
func Best() Kernel {
	k := Kernel{panel: int(C.piwwbench_panel), narrow: int(C.piwwbench_narrow_panel), convolve: vectorConvolve, pool: vectorPool}
	switch {
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA && k.panel > 0:
		k.Name = "avx2"
	case runtime.GOARCH == "arm64" || cpu.ARM.HasNEON:
		k.Name = "neon"
	default:
		return Plain
	}
	return k
}

func (l Layout) c() C.layout { return C.layout{channels: C.int(l.Channels), row: C.int(l.Row)} }

func vectorConvolve(f *Filter, rows, width int, in, out Grid) {
	C.piwwbench_convolve(C.convolution{
		rows: C.int(rows), width: C.int(width), panel: C.int(f.kernel.panel), in: in.c(), out: out.c(),
		taps: C.int(f.taps), run: C.int(f.run), slope: C.float(f.Slope), floor: C.float(f.Floor),
	}, (*C.float)(&in.Data[0]), (*C.float)(&f.weights[0]), (*C.float)(&f.bias[0]), (*C.float)(&out.Data[0]))
}

func vectorPool(tall, wide, rows, width int, in, out Grid) {
	C.piwwbench_pool(C.pooling{
		rows: C.int(rows), width: C.int(width), in: in.c(), out: out.c(), tall: C.int(tall), wide: C.int(wide),
	}, (*C.float)(&in.Data[0]), (*C.float)(&out.Data[0]))
}
