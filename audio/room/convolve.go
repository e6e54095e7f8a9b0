package room

/*
// In ISO mode GCC does not fuse a multiply with an add.
#cgo CFLAGS: -O2 -std=c11
#cgo noescape piwwbench_spectrum
#cgo nocallback piwwbench_spectrum
#cgo noescape piwwbench_filter
#cgo nocallback piwwbench_filter
#include "fft.h"
*/
import "C"

import (
	"math"
	"math/bits"
	"slices"
)

// A Convolver plays audio through responses, with the same result on every architecture.
// It keeps its buffers from call to call. The zero value is ready.
type Convolver struct {
	cos, sin         []float32
	spectrum, blocks []float32
	out              []float32
}

// Convolve returns the len(signal)+len(taps)-1 samples of the convolution, which are valid until the next call.
func (c *Convolver) Convolve(signal []int16, taps []float32) []float32 {
	c.out = zeros(c.out, len(signal)+len(taps)-1)
	n := transformSize(len(signal), len(taps))
	c.growTables(n)
	cos, sin := (*C.float)(&c.cos[0]), (*C.float)(&c.sin[0])

	c.spectrum = zeros(c.spectrum, 2*n)
	for i, tap := range taps {
		c.spectrum[i] = tap / float32(n)
	}
	C.piwwbench_spectrum((*C.float)(&c.spectrum[0]), C.int(n), cos, sin)

	// This is overlap-add. A response is real, so two blocks go through at once, as the real and the imaginary part.
	hop := n - len(taps) + 1
	for start := 0; start < len(signal); start += 2 * hop {
		c.blocks = zeros(c.blocks, 2*n)
		for part := range 2 {
			block := c.blocks[part*n:]
			for i, s := range window(signal, start+part*hop, hop) {
				block[i] = float32(s)
			}
		}
		C.piwwbench_filter((*C.float)(&c.blocks[0]), (*C.float)(&c.spectrum[0]), C.int(n), cos, sin)
		for part := range 2 {
			out := window(c.out, start+part*hop, n)
			for i, v := range c.blocks[part*n:][:len(out)] {
				out[i] += v
			}
		}
	}
	return c.out
}

// transformSize is the power of two that takes the least work. Stored runs depend on it, since it decides the rounding.
func transformSize(signal, taps int) (best int) {
	smallest := max(16, 1<<bits.Len(uint(taps)))
	least := int64(math.MaxInt64)
	for n := smallest; n <= max(2*smallest, 1<<16); n *= 2 {
		pair := 2 * (n - taps + 1)
		transforms := 1 + 2*int64((signal+pair-1)/pair)
		if work := transforms * int64(n) * int64(bits.Len(uint(n))); work < least {
			best = n
			least = work
		}
	}
	return best
}

// growTables extends the twiddle factors to those of a transform of n points, as fft.h lays them out.
func (c *Convolver) growTables(n int) {
	if c.cos == nil {
		c.cos = []float32{0}
		c.sin = []float32{0}
	}
	for half := len(c.cos); half < n; half *= 2 {
		for k := range half {
			sin, cos := math.Sincos(math.Pi * float64(k) / float64(half))
			c.cos = append(c.cos, float32(cos))
			c.sin = append(c.sin, float32(sin))
		}
	}
}

// window is as much of length elements from start as there is.
func window[T any](all []T, start, length int) []T {
	return all[min(start, len(all)):min(start+length, len(all))]
}

func zeros(buffer []float32, n int) []float32 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}
