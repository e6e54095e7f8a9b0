package network

/*
#cgo CFLAGS: -O2
#cgo noescape piwwbench_dense
#cgo nocallback piwwbench_dense
#cgo noescape piwwbench_depthwise
#cgo nocallback piwwbench_depthwise
#include "vector.h"
*/
import "C"

import (
	"bytes"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// lanes is the number of channels in a panel, and how far a kernel may go beyond a buffer's last value.
const lanes = C.LANES

// fastest is the vector arithmetic, if this processor can run it.
func fastest() arithmetic {
	if runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 || runtime.GOARCH == "arm64" || cpu.ARM.HasNEON {
		return arithmetic{vectorDense, vectorDepthwise}
	}
	return scalar
}

func (l *layer) cShape() *C.shape {
	return &C.shape{
		pixels: C.int(len(l.taps) / l.size), size: C.int(l.size), depth: C.int(l.depth), units: C.int(len(l.channels)),
		zero: C.int32_t(l.zero), low: C.int32_t(l.low), high: C.int32_t(l.high), padding: C.int32_t(l.in.Zero),
	}
}

// scalings takes the input's zero point out of the biases, so that the kernels multiply plain bytes.
func (l *layer) scalings(channelOf func(weight int) int) []C.scaling {
	panels := make([]C.scaling, (len(l.channels)+lanes-1)/lanes)
	for c, ch := range l.channels {
		p := &panels[c/lanes]
		p.bias[c%lanes] = C.int32_t(ch.bias)
		p.left[c%lanes] = C.int32_t(max(ch.exponent, 0))
		p.mantissa[c%lanes] = C.int32_t(ch.mantissa)
		p.right[c%lanes] = C.int32_t(max(-ch.exponent, 0))
	}
	for i, w := range l.weights {
		c := channelOf(i)
		panels[c/lanes].bias[c%lanes] -= C.int32_t(l.in.Zero * int32(int8(w)))
	}
	return panels
}

// roomy points to bytes that have a vector's room after them. Those of a tensor that is not a constant stay where they are.
func roomy(b []byte) *C.int8_t {
	return (*C.int8_t)(unsafe.Pointer(&slices.Grow(b, lanes)[0]))
}

func vectorDense(l *layer) step {
	inputs := l.size * l.depth
	pairs := (inputs + 1) / 2
	by := l.scalings(func(weight int) int { return weight / inputs })
	packed := make([]byte, len(by)*pairs*2*lanes)
	for at, w := range l.weights {
		c, i := at/inputs, at%inputs
		packed[((c/lanes*pairs+i/2)*lanes+c%lanes)*2+i%2] = w
	}
	shape := l.cShape()
	weights := roomy(packed)
	patch := roomy(make([]byte, inputs))
	in, out := roomy(l.in.Data), roomy(l.out.Data)
	return func() { C.piwwbench_dense(shape, &by[0], weights, (*C.int32_t)(&l.taps[0]), in, patch, out) }
}

func vectorDepthwise(l *layer) step {
	by := l.scalings(func(weight int) int { return weight % len(l.channels) })
	shape := l.cShape()
	weights := roomy(l.weights)
	patch := roomy(bytes.Repeat([]byte{byte(l.in.Zero)}, l.depth))
	in, out := roomy(l.in.Data), roomy(l.out.Data)
	return func() { C.piwwbench_depthwise(shape, &by[0], weights, (*C.int32_t)(&l.taps[0]), in, patch, out) }
}
