// Package frontend turns audio into microWakeWord's features. It is the integer
// front end of TensorFlow Lite for Microcontrollers, to the last bit: every
// rounding and every overflow here is one that the models were trained on.
package frontend

import (
	"math"
	"math/bits"
)

const (
	// Channels is the number of features in a row.
	Channels = 40
	// Limit is above every feature, which is about 64 ln of a 32-bit number.
	Limit = 1424
)

// A Row is the features of one window.
type Row [Channels]uint16

// A Frontend holds the state of one stream.
type Frontend struct {
	*tables
	hop     int
	samples [windowLength]int16
	filled  int
	noise   [Channels]uint32
	row     Row
}

// New returns a front end whose windows are hop samples apart, 1 to windowLength.
func New(hop int) *Frontend { return &Frontend{tables: sharedTables(), hop: hop} }

// Feed takes samples up to the end of the next window, and returns the rest.
// The row is nil if the window is not yet full, and is valid until the next call.
func (f *Frontend) Feed(samples []int16) (row *Row, rest []int16) {
	n := copy(f.samples[f.filled:], samples)
	if f.filled += n; f.filled < windowLength {
		return nil, nil
	}
	f.compute()
	f.filled = copy(f.samples[:], f.samples[f.hop:])
	return &f.row, samples[n:]
}

func (f *Frontend) compute() {
	var energy [points]int32
	shift := f.spectrum(&energy, &f.samples)

	// A bin lies on the falling side of one triangle and the rising side of the next.
	var rising int64
	for band, bins := range &f.bands {
		sum := rising
		rising = 0
		for _, b := range bins {
			e := int64(energy[b.index])
			sum += e * int64(b.falling)
			rising += e * int64(b.rising)
		}
		if c := band - 1; c >= 0 {
			signal := f.denoise(c, squareRoot(uint64(sum))>>shift)
			f.row[c] = f.logarithm(f.level(signal, f.noise[c]) << 3)
		}
	}
}

// squareRoot rounds to the nearest, except that the root of a 32-bit number stays within 16 bits.
func squareRoot(x uint64) uint32 {
	r := min(uint64(math.Sqrt(float64(x))), math.MaxUint32)
	if r*r > x {
		r-- // x was rounded up on its way to a float
	}
	if x-r*r > r && r != math.MaxUint16 && r != math.MaxUint32 {
		r++
	}
	return uint32(r)
}

// denoise updates a channel's noise estimate and subtracts it, leaving at least 5% of the signal.
func (f *Frontend) denoise(channel int, signal uint32) uint32 {
	rate := [2]uint64{409, 983}[channel&1] // 0.025 and 0.06 in 14 bits
	scaled := signal << 10
	noise := uint32((uint64(scaled)*rate + uint64(f.noise[channel])*(1<<14-rate)) >> 14)
	f.noise[channel] = noise
	return max((scaled-min(noise, scaled))>>10, uint32(uint64(signal)*819>>14))
}

// level applies a gain that falls as the noise rises, then squashes what is still small.
func (t *tables) level(signal, noise uint32) uint32 {
	n := bits.Len32(noise)
	g := &t.gains[n]
	x := int32(uint64(noise) << 11 >> n & 1023)
	gain := g.constant + int32(int16(((g.square*x>>5+g.linear<<5)*x+1<<14)>>15))
	v := uint32(uint64(signal) * uint64(uint32(gain)) >> 6)
	if v < 8192 {
		return v * v >> 20
	}
	return v>>6 - 64
}

// logarithm is about 64 ln v.
func (t *tables) logarithm(v uint32) uint16 {
	if v < 2 {
		return 0
	}
	n := bits.Len32(v) - 1
	fraction := int32(uint64(v-1<<n) << 16 >> n)
	k := fraction >> 9
	log2 := int32(n)<<16 + fraction + t.log[k] + (t.log[k+1]-t.log[k])*(fraction&511)>>16
	ln := (45426*int64(log2) + 1<<15) >> 16
	return uint16((64*ln + 1<<15) >> 16)
}
