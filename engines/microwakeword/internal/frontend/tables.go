package frontend

import (
	"math"
	"sync"
)

// firstBin is the first above 125 Hz.
const firstBin = 5

// tables are the constants of the front end. Upstream computes most of them in
// float32, and so does this file. Each product is converted on its own, which
// keeps the compiler from fusing it with a sum and rounding differently on ARM.
type tables struct {
	hann     [windowLength]int16
	order    [points]uint8
	twiddles [points]point
	untangle [points/2 + 1]point
	bins     []bin
	// gains holds a parabola for each bit length of the noise estimate.
	gains [33]parabola
	// log is the gap between log2(1+x) and x, in 128 steps.
	log [129]int32
}

// A bin lies between the peaks of triangles band and band+1, where the first channel is triangle 1.
type bin struct {
	band            uint8
	falling, rising int16
}

type parabola struct{ constant, linear, square int32 }

var sharedTables = sync.OnceValue(func() *tables {
	t := &tables{bins: melBins()}
	for i := range t.hann {
		angle := float32(2*math.Pi) / windowLength * (float32(i) + 0.5)
		t.hann[i] = weight(0.5 - float32(0.5*float32(math.Cos(float64(angle)))))
	}
	for i := range points {
		t.order[i] = uint8(i>>6 | i>>2&0x0c | i<<2&0x30 | i<<6&0xc0) // base-4 digits reversed
		t.twiddles[i] = unit(-2 * math.Pi * float64(i) / points)
	}
	for k := range t.untangle {
		t.untangle[k] = unit(-math.Pi * (float64(k)/points + 0.5))
	}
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

func unit(angle float64) point {
	sin, cos := math.Sincos(angle)
	return point{int16(math.Round(32767 * cos)), int16(math.Round(32767 * sin))}
}

// gain has strength 0.95, offset 80 and 21 fractional bits.
func gain(noise float32) int32 {
	g := float32(math.Pow(float64(float32(noise/128)+80), float64(float32(-0.95))))
	return int32(min(float32(g*(1<<21)), math.MaxInt16) + 0.5)
}

func mel(hz float32) float32 { return float32(1127 * float32(math.Log1p(float64(hz/700)))) }

// melBins spreads the triangles evenly in mel from 125 to 7500 Hz.
func melBins() []bin {
	const binHz = 16000.0 / fftSize
	low := mel(125)
	spacing := (mel(7500) - low) / (Channels + 1)
	var bins []bin
	for band := range uint8(Channels + 1) {
		from, to := low+float32(spacing*float32(band)), low+float32(spacing*float32(band+1))
		for {
			m := mel(float32(firstBin+len(bins)) * binHz)
			if m > to {
				break
			}
			w := (to - m) / (to - from)
			bins = append(bins, bin{band, weight(w), weight(1 - w)})
		}
	}
	// glibc's log1pf is not correctly rounded at these two bins, and upstream's features follow it.
	bins[149-firstBin].falling, bins[149-firstBin].rising = 2471, 1625
	bins[221-firstBin].falling, bins[221-firstBin].rising = 1401, 2695
	return bins
}
