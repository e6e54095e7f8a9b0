package network

import (
	"fmt"
	"math"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
)

// A factor is a real number as a mantissa of 31 fractional bits and a power of two.
type factor struct {
	mantissa int32
	exponent int32
}

func newFactor(x float64) (factor, error) {
	if !(x < 1<<29) {
		return factor{}, fmt.Errorf("its scales give the factor %g, which is out of range", x)
	}
	fraction, exponent := math.Frexp(x)
	mantissa := int64(math.Round(fraction * (1 << 31)))
	if mantissa == 1<<31 {
		mantissa, exponent = mantissa/2, exponent+1
	}
	if exponent < -31 {
		return factor{}, nil
	}
	return factor{int32(mantissa), int32(exponent)}, nil
}

// times rounds twice, as the reference kernels do: the product half up, then
// the shift half away from zero.
func (f factor) times(x int32) int32 {
	if f.exponent >= 0 {
		return int32((int64(x<<(f.exponent&31))*int64(f.mantissa) + 1<<30) >> 31)
	}
	shift := -f.exponent & 31
	v := (int64(x)*int64(f.mantissa) + 1<<30) >> 31
	return int32((v + 1<<shift>>1 + v>>63) >> shift)
}

// A limiter adds an output's zero point, and clamps to its type and activation.
type limiter struct{ zero, low, high int32 }

func (l limiter) limit(x int32) byte { return byte(min(max(x+l.zero, l.low), l.high)) }

func fullRange(out *Tensor) limiter {
	if out.Type == tflite.Uint8 {
		return limiter{out.Zero, 0, math.MaxUint8}
	}
	return limiter{out.Zero, math.MinInt8, math.MaxInt8}
}

// nearest returns the number of steps of a scale in x, of which few can matter.
func nearest(x float32) int32 { return int32(min(max(math.Round(float64(x)), -512), 512)) }

func newLimiter(out *Tensor, activation byte) (limiter, error) {
	l := fullRange(out)
	at := func(x float32) int32 { return out.Value(fullRange(out).limit(nearest(x / out.Scale))) }
	switch activation {
	case tflite.Linear:
	case tflite.Relu:
		l.low = at(0)
	case tflite.ReluN1To1:
		l.low, l.high = at(-1), at(1)
	case tflite.Relu6:
		l.low, l.high = at(0), at(6)
	default:
		return l, fmt.Errorf("fused_activation_function %d is not supported", activation)
	}
	return l, nil
}
