package head

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

// The operators that combine many values into each result.
func init() {
	operators["Gemm"] = operator{2, 3, dense}
	operators["MatMul"] = operator{2, 2, matMul}
	operators["ReduceMean"] = operator{1, 2, reduceMean}
	operators["LayerNormalization"] = operator{2, 3, layerNormalization}
	operators["BatchNormalization"] = operator{5, 5, batchNormalization}
	operators["Softmax"] = operator{1, 1, softmax}
}

func matMul(c *compiler, n onnx.Node, in []*value) (*value, error) {
	if x, w := in[0], in[1]; !x.constant && w.constant && len(w.Shape) == 2 {
		return dense(c, n, in)
	}
	return c.products(in[0], in[1])
}

// products multiplies two equal stacks of matrices, as attention does.
func (c *compiler) products(x, y *value) (*value, error) {
	stack := len(x.Shape) - 2
	if stack < 0 || len(y.Shape) != len(x.Shape) || !slices.Equal(x.Shape[:stack], y.Shape[:stack]) {
		return nil, fmt.Errorf("multiplying the shapes %v and %v is %w", x.Shape, y.Shape, ErrUnsupported)
	}
	rows := x.Shape[stack]
	inner := x.Shape[stack+1]
	columns := y.Shape[stack+1]
	if y.Shape[stack] != inner || len(y.Data) == 0 {
		return nil, fmt.Errorf("the shapes %v and %v cannot be multiplied", x.Shape, y.Shape)
	}
	if err := c.spend(0, int64(len(x.Data))*int64(columns)); err != nil {
		return nil, err
	}
	out, err := c.allocate(onnx.Float32, append(slices.Clone(x.Shape[:stack+1]), columns))
	c.add(func() {
		clear(out.Data)
		for row := range len(x.Data) / inner {
			to := out.Data[row*columns:][:columns]
			matrix := y.Data[row/rows*inner*columns:]
			for i, factor := range x.Data[row*inner:][:inner] {
				for column, v := range matrix[i*columns:][:columns] {
					to[column] += factor * v
				}
			}
		}
	})
	return out, err
}

// A denseLayer holds the rows that it has computed until its step has taken them.
type denseLayer struct {
	filter        *kernel.Filter
	padded        int
	buffer, ready []float32
}

func (l *denseLayer) apply(rows int, from kernel.Grid) {
	l.buffer = slices.Grow(l.buffer[:0], rows*l.padded)
	l.ready = l.buffer[:rows*l.padded]
	l.filter.Apply(rows, 1, from, kernel.Grid{Layout: kernel.Layout{Channels: l.padded, Row: l.padded}, Data: l.ready})
}

// dense serves MatMul too, which has none of Gemm's attributes.
func dense(c *compiler, n onnx.Node, in []*value) (*value, error) {
	x, w := in[0], in[1]
	if x.constant || !w.constant || len(w.Shape) != 2 || len(x.Shape) == 0 || n.Int("transA", 0) != 0 {
		return nil, fmt.Errorf("anything but an input times a constant matrix is %w", ErrUnsupported)
	}
	inputs, outputs, inputStep, outputStep := w.Shape[0], w.Shape[1], w.Shape[1], 1
	if n.Int("transB", 0) != 0 {
		inputs, outputs, inputStep, outputStep = outputs, inputs, 1, outputs
	}
	last := len(x.Shape) - 1
	if x.Shape[last] != inputs {
		return nil, fmt.Errorf("the shapes %v and %v cannot be multiplied", x.Shape, w.Shape)
	}
	k := c.kernel.Fitted(outputs)
	rows, padded := dims.Product(x.Shape[:last]), k.Padded(outputs)
	out, err := c.allocate(onnx.Float32, append(slices.Clone(x.Shape[:last]), outputs))
	if err := cmp.Or(err, c.spend(int64(padded)*int64(inputs+rows), int64(padded)*int64(len(x.Data)))); err != nil {
		return nil, err
	}
	alpha, beta := n.Float("alpha", 1), n.Float("beta", 1)
	filter := k.NewFilter(1, inputs, make([]float32, outputs), func(output, _, i int) float32 {
		return alpha * w.Data[i*inputStep+output*outputStep]
	})
	l := &denseLayer{filter: filter, padded: padded}
	from := kernel.Grid{Layout: kernel.Layout{Row: inputs}, Data: x.Data[:cap(x.Data)]}
	if c.input != nil && rows == 1 && inputs == len(c.input.Data) && &x.Data[0] == &c.input.Data[0] {
		c.first = append(c.first, l)
	}
	c.add(func() {
		if len(l.ready) == 0 {
			l.apply(rows, from)
		}
		for row := range rows {
			copy(out.Data[row*outputs:][:outputs], l.ready)
			l.ready = l.ready[padded:]
		}
	})
	if n.Op == "MatMul" || in[2] == nil {
		return out, nil
	}
	if beta == 1 {
		return c.binary(out, in[2], add)
	}
	return c.binary(out, in[2], each(func(x, bias float32) float32 { return x + beta*bias }))
}

func reduceMean(c *compiler, n onnx.Node, in []*value) (*value, error) {
	over, err := axes(n, in[1], len(in[0].Shape))
	if err != nil {
		return nil, err
	}
	if len(over) == 0 && n.Int("noop_with_empty_axes", 0) != 0 {
		return view(in[0], in[0].Shape)
	}
	// A mean over no axes is one over all of them.
	reduced := func(i int) bool { return len(over) == 0 || slices.Contains(over, i) }
	out, err := c.mean(in[0], reduced)
	if err != nil || n.Int("keepdims", 1) != 0 {
		return out, err
	}
	var shape []int
	for i, size := range out.Shape {
		if !reduced(i) {
			shape = append(shape, size)
		}
	}
	return view(out, shape)
}

// mean keeps the reduced dimensions, with a size of 1.
func (c *compiler) mean(x *value, reduced func(axis int) bool) (*value, error) {
	shape := slices.Clone(x.Shape)
	for i := range shape {
		if reduced(i) {
			shape[i] = 1
		}
	}
	steps := dims.Strides(shape)
	for i := range steps {
		if reduced(i) {
			steps[i] = 0
		}
	}
	out, err := c.allocate(onnx.Float32, shape)
	if err := cmp.Or(err, c.spend(int64(len(x.Data)), int64(len(x.Data)))); err != nil {
		return nil, err
	}
	to, share := dims.Offsets(x.Shape, steps), float32(len(out.Data))/float32(len(x.Data))
	step := func() {
		clear(out.Data)
		for i, v := range x.Data {
			out.Data[to[i]] += v * share
		}
	}
	if len(out.Data) == 1 {
		// The usual case keeps its sum in a register.
		step = func() {
			var sum float32
			for _, v := range x.Data {
				sum += v * share
			}
			out.Data[0] = sum
		}
	}
	c.add(step)
	return out, nil
}

// normalise computes (x - mean) / sqrt(variance + epsilon) * scale + bias, where bias may be nil.
func (c *compiler) normalise(n onnx.Node, centred, variance, scale, bias *value) (*value, error) {
	epsilon := float64(n.Float("epsilon", 1e-5))
	out, err := c.unary(variance, func(v float64) float64 { return 1 / math.Sqrt(v+epsilon) })
	if err == nil {
		out, err = c.binary(centred, out, multiply)
	}
	if err == nil {
		out, err = c.binary(out, scale, multiply)
	}
	if err == nil && bias != nil {
		out, err = c.binary(out, bias, add)
	}
	return out, err
}

func layerNormalization(c *compiler, n onnx.Node, in []*value) (*value, error) {
	first, err := dims.Axis(n.Int("axis", -1), len(in[0].Shape))
	reduced := func(i int) bool { return i >= first }
	var centred, v *value
	if err == nil {
		v, err = c.mean(in[0], reduced)
	}
	if err == nil {
		centred, err = c.binary(in[0], v, subtract)
	}
	if err == nil {
		v, err = c.binary(centred, centred, multiply)
	}
	if err == nil {
		v, err = c.mean(v, reduced)
	}
	if err != nil {
		return nil, err
	}
	return c.normalise(n, centred, v, in[1], in[2])
}

func batchNormalization(c *compiler, n onnx.Node, in []*value) (_ *value, err error) {
	x := in[0]
	if len(x.Shape) < 2 || n.Int("training_mode", 0) != 0 {
		return nil, fmt.Errorf("training_mode, or an input without channels, is %w", ErrUnsupported)
	}
	// Scale, bias, mean and variance go by the second dimension.
	perChannel := append([]int{x.Shape[1]}, slices.Repeat([]int{1}, len(x.Shape)-2)...)
	for i := 1; i < len(in) && err == nil; i++ {
		in[i], err = view(in[i], perChannel)
	}
	if err == nil {
		x, err = c.binary(x, in[3], subtract)
	}
	if err != nil {
		return nil, err
	}
	return c.normalise(n, x, in[4], in[1], in[2])
}

func softmax(c *compiler, n onnx.Node, in []*value) (*value, error) {
	x, at := in[0], n.Int("axis", -1)
	if c.opset < 13 {
		at = n.Int("axis", 1)
	}
	at, err := dims.Axis(at, len(x.Shape))
	if err != nil {
		return nil, err
	}
	// Older opsets take all the dimensions from the axis on together.
	size := dims.Product(x.Shape[at:])
	if c.opset >= 13 && size != x.Shape[at] || size == 0 {
		return nil, fmt.Errorf("axis %d of the shape %v is %w", at, x.Shape, ErrUnsupported)
	}
	out, err := c.allocate(onnx.Float32, x.Shape)
	c.add(func() {
		for start := 0; start < len(x.Data); start += size {
			from, to := x.Data[start:][:size], out.Data[start:][:size]
			most, sum := slices.Max(from), float32(0)
			for i, v := range from {
				to[i] = float32(math.Exp(float64(v - most)))
				sum += to[i]
			}
			for i := range to {
				to[i] /= sum
			}
		}
	})
	return out, err
}
