package frontend

/*
#cgo CFLAGS: -O3
#cgo noescape piwwbench_energies
#cgo nocallback piwwbench_energies
#include "spectrum.h"
*/
import "C"

import (
	"math"

	"golang.org/x/sys/cpu"
)

const (
	// windowLength is the number of samples behind one row.
	windowLength = C.WINDOW
	points       = C.POINTS
	fftSize      = 2 * points
)

// A transform gives the energy spectrum of a window.
type transform struct {
	tables  C.transform
	vectors C.int
}

func newTransform() *transform {
	t := &transform{}
	if cpu.X86.HasAVX2 || cpu.ARM.HasNEON {
		t.vectors = 1
	}
	c := &t.tables
	for i := range c.hann {
		angle := float32(2*math.Pi) / windowLength * (float32(i) + 0.5)
		c.hann[i] = C.int16_t(weight(0.5 - float32(0.5*float32(math.Cos(float64(angle))))))
	}
	for i := range c.order {
		c.order[i] = C.uint8_t(i>>6 | i>>2&0x0c | i<<2&0x30 | i<<6&0xc0)
	}
	for stage := range c.turn_re {
		// The transforms that a stage joins each lie in this many butterflies.
		run := C.QUARTER >> (2 * stage)
		for input := range 3 {
			for i := range C.QUARTER {
				turn := (input + 1) * (i / run * run)
				c.turn_re[stage][input][i], c.turn_im[stage][input][i] = unit(-2 * math.Pi * float64(turn) / points)
			}
		}
	}
	for k := range c.untangle_re {
		c.untangle_re[k], c.untangle_im[k] = unit(-math.Pi * (float64(k+1)/points + 0.5))
	}
	return t
}

func unit(angle float64) (re, im C.int16_t) {
	sin, cos := math.Sincos(angle)
	return C.int16_t(math.Round(32767 * cos)), C.int16_t(math.Round(32767 * sin))
}

// spectrum fills bins 1 to 255 of energy, which are of the samples shifted left.
func (t *transform) spectrum(energy *[points]int32, samples *[windowLength]int16) (shift uint) {
	return uint(C.piwwbench_energies(&t.tables, (*C.int16_t)(&samples[0]), (*C.int32_t)(&energy[0]), t.vectors))
}
