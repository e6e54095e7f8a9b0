// Package pcm holds arithmetic on 16-bit samples that several packages share.
package pcm

import (
	"crypto/sha256"
	"encoding/hex"
	"math"
	"unsafe"
)

// SampleRate is the rate of all decoded audio, in hertz. It is declared here for the packages that audio imports.
const SampleRate = 16000

// Bytes returns the memory of samples without copying it. That is
// little-endian PCM on every architecture the project builds for.
func Bytes(samples []int16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(samples))), 2*len(samples))
}

// Samples is the inverse of Bytes. b must start at an even address.
func Samples(b []byte) []int16 {
	return unsafe.Slice((*int16)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/2)
}

// Quantize rounds v, which is on the 16-bit scale, and saturates. NaN becomes 0.
func Quantize(v float32) int16 {
	switch {
	case v >= math.MaxInt16:
		return math.MaxInt16
	case v <= math.MinInt16:
		return math.MinInt16
	case v > math.MinInt16: // not NaN. A branch on the sign would be mispredicted all the time.
		return int16(float64(v) + math.Copysign(0.5, float64(v)))
	}
	return 0
}

// Energy is the sum of the squared samples.
func Energy(samples []int16) int64 {
	var sum int64
	for ; len(samples) >= 4; samples = samples[4:] {
		a, b, c, d := int32(samples[0]), int32(samples[1]), int32(samples[2]), int32(samples[3])
		sum += int64(uint32(a*a)+uint32(b*b)) + int64(uint32(c*c)+uint32(d*d))
	}
	for _, s := range samples {
		sum += int64(int32(s) * int32(s))
	}
	return sum
}

// Hash identifies audio whatever file format it came from.
func Hash(samples []int16) string {
	sum := sha256.Sum256(Bytes(samples))
	return hex.EncodeToString(sum[:])
}
