package frontend

import (
	"cmp"
	"math"
	"sync"
)

// firstBin is the first above 125 Hz.
const firstBin = 5

// tables are the constants of the front end. Upstream computes most of them in
// float32, and so does this file. Each product is converted on its own, which
// keeps the compiler from fusing it with a sum and rounding differently on ARM.
type tables struct {
	*transform
	// bands holds the bins between the peaks of each triangle and the next, where the first channel is triangle 1.
	bands [Channels + 1][]bin
	// gains holds a parabola for each bit length of the noise estimate.
	gains [33]parabola
	// log is the gap between log2(1+x) and x, in 128 steps.
	log [129]int32
}

// A bin has a weight in each of its two triangles.
type bin struct {
	index           uint8
	falling, rising int16
}

type parabola struct{ constant, linear, square int32 }

var sharedTables = sync.OnceValue(func() *tables {
	t := &tables{transform: newTransform(), bands: melBands()}
	t.gains[0].constant, t.gains[1].constant = gain(0), gain(1)
	for n := 2; n < len(t.gains); n++ {
		x := float32(uint32(1) << (n - 1))
		y0, y1, y2 := gain(x), gain(1.5*x), gain(2*x)
		linear := 4*(y1-y0) - (y2 - y0)
		t.gains[n] = parabola{y0, linear, y2 - y0 - linear}
	}
	for k := range t.log {
		x := float64(k) / 128
		t.log[k] = int32(math.Round(65536 * (math.Log2(1+x) - x)))
	}
	return t
})

// weight rounds to 12 fractional bits.
func weight(x float32) int16 { return int16(float32(x*4096) + 0.5) }

// gain has strength 0.95, offset 80 and 21 fractional bits.
func gain(noise float32) int32 {
	g := float32(math.Pow(float64(float32(noise/128)+80), float64(float32(-0.95))))
	return int32(min(float32(g*(1<<21)), math.MaxInt16) + 0.5)
}

func mel(hz float32) float32 { return float32(1127 * float32(math.Log1p(float64(hz/700)))) }

// melBands spreads the triangles evenly in mel from 125 to 7500 Hz.
func melBands() (bands [Channels + 1][]bin) {
	const binHz = 16000.0 / fftSize
	// glibc's log1pf is not correctly rounded at these two bins, and upstream's features follow it.
	odd := map[uint8]bin{149: {149, 2471, 1625}, 221: {221, 1401, 2695}}
	low := mel(125)
	spacing := (mel(7500) - low) / (Channels + 1)
	index := uint8(firstBin)
	for band := range bands {
		from, to := low+float32(spacing*float32(band)), low+float32(spacing*float32(band+1))
		for ; mel(float32(index)*binHz) <= to; index++ {
			w := (to - mel(float32(index)*binHz)) / (to - from)
			bands[band] = append(bands[band], cmp.Or(odd[index], bin{index, weight(w), weight(1 - w)}))
		}
	}
	return bands
}
