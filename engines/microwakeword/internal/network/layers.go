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
	// Each pixel of the output reads depth values from each of its size taps. See [window] for those.
	taps        []int32
	size, depth int
}

type channel struct {
	bias int32
	factor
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

// scratch returns room for size sums.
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
	if err := n.reserve(4 * rows); err != nil {
		return nil, err
	}
	l.size = 1
	l.depth = depth
	for row := range rows {
		l.taps = append(l.taps, int32(row*depth))
	}
	return n.step(l, n.arithmetic.dense)
}

// step counts what a kernel may allocate beside its copy of the weights, which the file's size bounds.
func (n *node) step(l *layer, kernel func(*layer) step) (step, error) {
	if err := n.reserve(16 * l.size * l.depth); err != nil {
		return nil, err
	}
	return kernel(l), nil
}

func (l *layer) slide(w *window) {
	l.taps = w.taps
	l.size = w.size()
	l.depth = w.channels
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
	depth := l.shape[3]
	if depth != w.channels {
		return nil, fmt.Errorf("filter: shape %v does not span the input's %d channels", l.shape, w.channels)
	}
	// The window has counted one channel.
	if err := n.spend(len(l.out.Data), w.size(), depth-1); err != nil {
		return nil, err
	}
	l.slide(w)
	return n.step(l, n.arithmetic.dense)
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
	l.slide(w)
	if units > w.channels {
		// No known model has a depth multiplier.
		return n.step(l, plainDepthwise)
	}
	return n.step(l, n.arithmetic.depthwise)
}
