// Package flacframe reads single frames of FLAC. A [Decoder] is a fast path for
// those that encoders usually write. [Parse] takes anything odd or damaged to
// mewkiz/flac, which makes several calls through interfaces for every bit.
package flacframe

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/mewkiz/flac/frame"
)

// A Decoder reuses its memory, so a frame is valid until the next call.
type Decoder struct{ channels [8]frame.Subframe }

// Decode returns the frame that data starts with and its size, or nil if it is
// not one for the fast path. depth is the stream's bits per sample.
func (d *Decoder) Decode(data []byte, depth uint8) (f *frame.Frame, size int) {
	rest := bytes.NewReader(data)
	f, err := readHeader(data, rest)
	if err != nil || f.BitsPerSample != 0 && f.BitsPerSample != depth || depth > 24 {
		return nil, 0
	}
	f.BitsPerSample = depth
	r := reader{data: data, at: 8 * uint(len(data)-rest.Len())}
	for i := range f.Channels.Count() {
		width := uint(depth)
		if i == 0 && f.Channels == frame.ChannelsSideRight ||
			i == 1 && (f.Channels == frame.ChannelsLeftSide || f.Channels == frame.ChannelsMidSide) {
			width++ // a difference of channels
		}
		sub := &d.channels[i]
		sub.Samples = slices.Grow(sub.Samples[:0], int(f.BlockSize))[:f.BlockSize]
		if !r.subframe(sub.Samples, width) {
			return nil, 0
		}
		f.Subframes = append(f.Subframes, sub)
	}
	if size = int(r.at+7)/8 + 2; size > len(data) || checksum(data[:size]) != 0 {
		return nil, 0
	}
	f.Correlate()
	return f, size
}

// A reader gives zeros past the end.
type reader struct {
	data []byte
	at   uint // in bits
}

// window holds at least the next 57 bits, from its top.
func (r *reader) window() uint64 {
	if i := int(r.at >> 3); i+8 <= len(r.data) {
		return binary.BigEndian.Uint64(r.data[i:]) << (r.at & 7)
	}
	var last [8]byte
	copy(last[:], r.data[min(int(r.at>>3), len(r.data)):])
	return binary.BigEndian.Uint64(last[:]) << (r.at & 7)
}

func (r *reader) unsigned(n uint) uint {
	v := r.window() >> (64 - n)
	r.at += n
	return uint(v)
}

func (r *reader) signed(out []int32, n uint) {
	for i := range out {
		out[i] = int32(int64(r.window()) >> (64 - n))
		r.at += n
	}
}

// subframe follows section 9.2 of RFC 9639.
func (r *reader) subframe(out []int32, width uint) bool {
	kind, wasted := int(r.unsigned(7)), uint(0)
	if r.unsigned(1) == 1 {
		wasted = uint(bits.LeadingZeros64(r.window())) + 1
		r.at += wasted
	}
	if wasted >= width {
		return false
	}
	width -= wasted
	switch {
	case kind == 0:
		r.signed(out[:min(1, len(out))], width)
		for i := range out {
			out[i] = out[0]
		}
	case kind == 1:
		r.signed(out, width)
	case 8 <= kind && kind <= 12 && kind-8 < len(out):
		r.signed(out[:kind-8], width)
		if !r.residuals(out, kind-8) {
			return false
		}
		predict(out, frame.FixedCoeffs[kind-8], 0)
	case 32 <= kind && kind < 64 && kind-31 < len(out):
		weights := make([]int32, kind-31, 32)
		r.signed(out[:len(weights)], width)
		precision, shift := r.unsigned(4)+1, r.unsigned(5)
		r.signed(weights, precision)
		if precision == 16 || shift >= 16 || !r.residuals(out, len(weights)) {
			return false
		}
		predict(out, weights, shift)
	default:
		return false
	}
	if wasted > 0 {
		for i := range out {
			out[i] <<= wasted
		}
	}
	return true
}

// residuals fills out[order:].
func (r *reader) residuals(out []int32, order int) bool {
	method, parts := r.unsigned(2), 1<<r.unsigned(4)
	size := len(out) / parts
	if method > 1 || size*parts != len(out) || size < order {
		return false
	}
	for part := range parts {
		k := r.unsigned(4 + method)
		if escape := uint(16)<<method - 1; k == escape || !r.rice(out[max(order, part*size):(part+1)*size], k) {
			return false
		}
	}
	return true
}

func (r *reader) rice(out []int32, k uint) bool {
	var window uint64
	var left uint // bits of window that are sure to be the stream's
	for i := range out {
		zeros := uint(bits.LeadingZeros64(window))
		high := zeros
		if zeros+1+k > left {
			// Start afresh, and pass over a run of zeros that leaves no room for the rest.
			for high = 0; ; high, r.at = high+24, r.at+24 {
				if window, left = r.window(), 57; window>>40 != 0 {
					break
				}
				if r.at > 8*uint(len(r.data)) {
					return false
				}
			}
			zeros = uint(bits.LeadingZeros64(window))
			high += zeros
		}
		used := zeros + 1 + k
		// The stop bit comes along as 1<<k.
		v := uint32(high-1)<<(k&31) + uint32(window>>((64-used)&63))
		out[i] = int32(v>>1) ^ -int32(v&1)
		window, left, r.at = window<<(used&63), left-used, r.at+used
	}
	return true
}

// predict turns the residuals that follow the first len(weights) samples into samples.
func predict(s, weights []int32, shift uint) {
	if len(weights) <= 8 { // as the reference encoder has it by default
		var w [8]int32
		copy(w[:], weights)
		predictAny(s[:min(8, len(s))], weights, shift)
		for i := 8; i < len(s); i++ {
			p := s[i-8 : i+1 : i+1]
			sum := int64(w[7])*int64(p[0]) + int64(w[6])*int64(p[1]) + int64(w[5])*int64(p[2]) + int64(w[4])*int64(p[3]) +
				int64(w[3])*int64(p[4]) + int64(w[2])*int64(p[5]) + int64(w[1])*int64(p[6]) + int64(w[0])*int64(p[7])
			p[8] += int32(sum >> (shift & 63))
		}
		return
	}
	if len(weights) <= 12 { // as it has it at its best
		var w [12]int32
		copy(w[:], weights)
		predictAny(s[:min(12, len(s))], weights, shift)
		for i := 12; i < len(s); i++ {
			p := s[i-12 : i+1 : i+1]
			sum := int64(w[11])*int64(p[0]) + int64(w[10])*int64(p[1]) + int64(w[9])*int64(p[2]) + int64(w[8])*int64(p[3]) +
				int64(w[7])*int64(p[4]) + int64(w[6])*int64(p[5]) + int64(w[5])*int64(p[6]) + int64(w[4])*int64(p[7]) +
				int64(w[3])*int64(p[8]) + int64(w[2])*int64(p[9]) + int64(w[1])*int64(p[10]) + int64(w[0])*int64(p[11])
			p[12] += int32(sum >> (shift & 63))
		}
		return
	}
	predictAny(s, weights, shift)
}

func predictAny(s, weights []int32, shift uint) {
	oldestFirst := append(make([]int32, 0, 32), weights...)
	slices.Reverse(oldestFirst)
	for i := len(weights); i < len(s); i++ {
		var sum int64
		for j, v := range s[i-len(weights):][:len(oldestFirst)] {
			sum += int64(oldestFirst[j]) * int64(v)
		}
		s[i] += int32(sum >> (shift & 63))
	}
}

var checksumTable = func() (table [256]uint16) {
	for i := range table {
		sum := uint16(i) << 8
		for range 8 {
			sum = sum<<1 ^ sum>>15*0x8005
		}
		table[i] = sum
	}
	return table
}()

// checksum is 0 for a frame that ends in its right CRC-16.
func checksum(data []byte) (sum uint16) {
	for _, b := range data {
		sum = sum<<8 ^ checksumTable[byte(sum>>8)^b]
	}
	return sum
}
