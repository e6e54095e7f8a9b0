package network

import (
	"encoding/binary"
	"fmt"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
)

// A layer is the weights of an operator, and what turns their sums into outputs.
type layer struct {
	in, out  *Tensor
	shape    []int
	weights  []byte
	channels []channel
	limiter
}

type channel struct {
	bias int32
	factor
}

func (l *layer) finish(c int, sum int32) byte {
	return l.limit(l.channels[c].times(sum + l.channels[c].bias))
}

// layer reads a filter of the given rank, whose output channels lie along axis.
func (n *node) layer(rank, axis, activationField int) (*layer, error) {
	in, out, err := n.ends()
	if err != nil {
		return nil, err
	}
	filter, err := n.constant(1, "filter", tflite.Int8)
	if err != nil {
		return nil, err
	}
	if len(filter.Shape) != rank || len(out.Shape) == 0 || filter.Shape[axis] != out.Shape[len(out.Shape)-1] {
		return nil, fmt.Errorf("filter: shape %v does not fit the output's %v", filter.Shape, out.Shape)
	}
	if len(filter.Scale) == 0 || len(filter.Scale) > 1 && filter.QuantizedDimension != axis {
		return nil, fmt.Errorf("filter: it needs one scale, or one for each index of dimension %d", axis)
	}
	if err := n.reserve(12 * filter.Shape[axis]); err != nil {
		return nil, err
	}
	l := &layer{in: in, out: out, shape: filter.Shape, weights: filter.Data, channels: make([]channel, filter.Shape[axis])}
	for c := range l.channels {
		scale, zero := filter.Scale[c%len(filter.Scale)], filter.ZeroPoint[c%len(filter.Scale)]
		if scale != 0 && !usable(scale) || zero != 0 {
			return nil, fmt.Errorf("filter: scale %g with zero_point %d is not supported", scale, zero)
		}
		scales := float64(in.Scale) * float64(scale)
		if rank == 2 && len(filter.Scale) == 1 {
			scales = float64(in.Scale * scale) // the reference rounds this one product to float32
		}
		if l.channels[c].factor, err = newFactor(scales / float64(out.Scale)); err != nil {
			return nil, err
		}
	}
	if n.has(2) {
		bias, err := n.constant(2, "bias", tflite.Int32)
		if err != nil {
			return nil, err
		}
		if bias.Elements() != len(l.channels) {
			return nil, fmt.Errorf("bias: shape %v does not fit %d channels", bias.Shape, len(l.channels))
		}
		for c := range l.channels {
			l.channels[c].bias = int32(binary.LittleEndian.Uint32(bias.Data[4*c:]))
		}
	}
	l.limiter, err = newLimiter(out, n.op.Options.Byte(activationField, tflite.Linear))
	return l, err
}

// centre widens values and subtracts their zero point.
func centre(dst []int32, src []byte, zero int32) {
	src = src[:len(dst)]
	for i := range dst {
		dst[i] = int32(int8(src[i])) - zero
	}
}

// dense multiplies x by the weights of every channel.
func (l *layer) dense(out []byte, x []int32) {
	n, c := len(x), 0
	for ; c+4 <= len(l.channels); c += 4 {
		s0, s1, s2, s3 := dot4(x, l.weights[c*n:])
		out[c], out[c+1], out[c+2], out[c+3] = l.finish(c, s0), l.finish(c+1, s1), l.finish(c+2, s2), l.finish(c+3, s3)
	}
	for ; c < len(l.channels); c++ {
		var sum int32
		for i, w := range l.weights[c*n:][:n] {
			sum += x[i] * int32(int8(w))
		}
		out[c] = l.finish(c, sum)
	}
}

// dot4 takes four rows of weights at once, so that they share each load of x.
// Inlined, it would lose its registers to the caller.
//
//go:noinline
func dot4(x []int32, weights []byte) (s0, s1, s2, s3 int32) {
	n := len(x)
	w0, w1, w2, w3 := weights[:n], weights[n:][:n], weights[2*n:][:n], weights[3*n:][:n]
	for i, v := range x {
		s0 += v * int32(int8(w0[i]))
		s1 += v * int32(int8(w1[i]))
		s2 += v * int32(int8(w2[i]))
		s3 += v * int32(int8(w3[i]))
	}
	return s0, s1, s2, s3
}

// scratch returns room for size sums or centred values.
func (n *node) scratch(size int) ([]int32, error) {
	if err := n.reserve(4 * size); err != nil {
		return nil, err
	}
	return make([]int32, size), nil
}

func fullyConnected(n *node) (step, error) {
	l, err := n.layer(2, 0, 0)
	if err != nil {
		return nil, err
	}
	if format := n.op.Options.Byte(1, 0); format != 0 {
		return nil, fmt.Errorf("weights_format %d is not supported", format)
	}
	units, depth := l.shape[0], l.shape[1]
	rows := len(l.out.Data) / units
	if len(l.in.Data)%depth != 0 || len(l.in.Data)/depth != rows {
		return nil, fmt.Errorf("filter: shape %v does not turn %v into %v", l.shape, l.in.Shape, l.out.Shape)
	}
	if err := n.spend(rows, units, depth); err != nil {
		return nil, err
	}
	x, err := n.scratch(depth)
	return func() {
		for row := range rows {
			centre(x, l.in.Data[row*depth:], l.in.Zero)
			l.dense(l.out.Data[row*units:], x)
		}
	}, err
}

func convolution(n *node) (step, error) {
	l, err := n.layer(4, 0, 3)
	if err != nil {
		return nil, err
	}
	w, err := n.window(l.in, l.out, l.shape[1], l.shape[2], n.op.Options.Int(5, 1), n.op.Options.Int(4, 1))
	if err != nil {
		return nil, err
	}
	units, depth := l.shape[0], l.shape[3]
	if depth != w.channels {
		return nil, fmt.Errorf("filter: shape %v does not span the input's %d channels", l.shape, w.channels)
	}
	// The window has counted one channel.
	if err := n.spend(len(l.out.Data), len(w.taps), depth-1); err != nil {
		return nil, err
	}
	patch, err := n.scratch(len(w.taps) * depth)
	return func() {
		for pixel := range len(l.out.Data) / units {
			for tap, at := range w.place(pixel) {
				if x := patch[tap*depth:][:depth]; at < 0 {
					clear(x)
				} else {
					centre(x, l.in.Data[at:], l.in.Zero)
				}
			}
			l.dense(l.out.Data[pixel*units:], patch)
		}
	}, err
}

func depthwise(n *node) (step, error) {
	l, err := n.layer(4, 3, 4)
	if err != nil {
		return nil, err
	}
	w, err := n.window(l.in, l.out, l.shape[1], l.shape[2], n.op.Options.Int(6, 1), n.op.Options.Int(5, 1))
	if err != nil {
		return nil, err
	}
	units := l.shape[3]
	if l.shape[0] != 1 || units%w.channels != 0 {
		return nil, fmt.Errorf("filter: shape %v does not fit the input's %d channels", l.shape, w.channels)
	}
	sums, err := n.scratch(units)
	return func() {
		for pixel := range len(l.out.Data) / units {
			clear(sums)
			for tap, at := range w.place(pixel) {
				if at >= 0 {
					accumulate(sums, l.in.Data[at:][:w.channels], l.weights[tap*units:], l.in.Zero)
				}
			}
			for c, sum := range sums {
				l.out.Data[pixel*units+c] = l.finish(c, sum)
			}
		}
	}, err
}

// accumulate adds one tap to the sums. Each input feeds as many of them as the depth multiplier.
func accumulate(sums []int32, in, weights []byte, zero int32) {
	weights = weights[:len(sums)]
	if len(in) == len(sums) {
		for c := range sums {
			sums[c] += (int32(int8(in[c])) - zero) * int32(int8(weights[c]))
		}
		return
	}
	multiplier := len(sums) / len(in)
	for c := range sums {
		sums[c] += (int32(int8(in[c/multiplier])) - zero) * int32(int8(weights[c]))
	}
}
