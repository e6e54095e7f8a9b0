package network

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
	"github.com/piwwbench/piwwbench/engines/internal/tflite"
)

// lookup makes a step from a function of one centred value.
func (n *node) lookup(in, out *Tensor, f func(int32) int32) (step, error) {
	var table [256]byte
	if err := cmp.Or(out.expect(in.Shape...), n.reserve(len(table))); err != nil {
		return nil, err
	}
	for b := range table {
		table[b] = fullRange(out).limit(f(in.Value(byte(b)) - in.Zero))
	}
	return func() {
		for i, b := range in.Data {
			out.Data[i] = table[b]
		}
	}, nil
}

func logistic(n *node) (step, error) {
	in, out, err := n.ends()
	if err != nil {
		return nil, err
	}
	if out.Scale != 1.0/256 {
		return nil, fmt.Errorf("the output's scale is %g, not 1/256", out.Scale)
	}
	return n.lookup(in, out, func(v int32) int32 {
		e := float32(math.Exp(-float64(in.Scale * float32(v))))
		return nearest(1 / (1 + e) * 256)
	})
}

func quantize(n *node) (step, error) {
	in, out, err := n.anyEnds()
	if err != nil {
		return nil, err
	}
	if out.Type == tflite.Float32 {
		return nil, errFloat
	}
	if in.Type == tflite.Float32 {
		return quantizeFloats(in, out)
	}
	f, err := newFactor(float64(in.Scale) / float64(out.Scale))
	if err != nil {
		return nil, err
	}
	return n.lookup(in, out, f.times)
}

// positions maps each element of a shape to its element in a smaller one, which is broadcast.
func (n *node) positions(shape, small []int) ([]int32, error) {
	if err := n.reserve(4 * dims.Product(shape)); err != nil {
		return nil, err
	}
	steps := dims.Strides(small)
	for d := range steps {
		if small[d] == 1 {
			steps[d] = 0
		}
	}
	return dims.Offsets(shape, steps), nil
}

// binaryStep makes a step from a function of two centred values, which prepare returns.
func binaryStep(n *node, prepare func(a, b, out float32) (func(x, y int32) int32, error)) (step, error) {
	b, err := n.input(1)
	if err != nil {
		return nil, err
	}
	a, out, err := n.ends()
	if err != nil {
		return nil, err
	}
	shape := make([]int, max(len(a.Shape), len(b.Shape)))
	widen := func(s []int) []int { return append(slices.Repeat([]int{1}, len(shape)-len(s)), s...) }
	shapeA, shapeB := widen(a.Shape), widen(b.Shape)
	for d := range shape {
		shape[d] = max(shapeA[d], shapeB[d])
		if shapeA[d] != shapeB[d] && min(shapeA[d], shapeB[d]) != 1 {
			return nil, fmt.Errorf("shapes %v and %v cannot be broadcast", a.Shape, b.Shape)
		}
	}
	if err := out.expect(shape...); err != nil {
		return nil, err
	}
	fromA, errA := n.positions(shape, shapeA)
	fromB, errB := n.positions(shape, shapeB)
	l, errL := newLimiter(out, n.op.Options.Byte(0, tflite.Linear))
	f, err := prepare(a.Scale, b.Scale, out.Scale)
	return func() {
		for i := range out.Data {
			out.Data[i] = l.limit(f(int32(int8(a.Data[fromA[i]]))-a.Zero, int32(int8(b.Data[fromB[i]]))-b.Zero))
		}
	}, cmp.Or(errA, errB, errL, err)
}

func add(n *node) (step, error) {
	return binaryStep(n, func(a, b, out float32) (func(x, y int32) int32, error) {
		// Both inputs go to a common scale, with 20 bits to spare.
		common := 2 * float64(max(a, b))
		fa, errA := newFactor(float64(a) / common)
		fb, errB := newFactor(float64(b) / common)
		f, err := newFactor(common / (float64(out) * (1 << 20)))
		return func(x, y int32) int32 { return f.times(fa.times(x<<20) + fb.times(y<<20)) }, cmp.Or(errA, errB, err)
	})
}

func mul(n *node) (step, error) {
	return binaryStep(n, func(a, b, out float32) (func(x, y int32) int32, error) {
		f, err := newFactor(float64(a * b / out))
		return func(x, y int32) int32 { return f.times(x * y) }, err
	})
}

func mean(n *node) (step, error) {
	in, out, err := n.ends()
	if err != nil {
		return nil, err
	}
	axes, err := n.integers(1, "axes", 1, 2*len(in.Shape))
	if err != nil {
		return nil, err
	}
	reduced := slices.Clone(in.Shape)
	for i := range axes {
		if axes[i], err = dims.Axis(axes[i], len(in.Shape)); err != nil {
			return nil, err
		}
		reduced[axes[i]] = 1
	}
	var shape []int
	for d, size := range reduced {
		if keepDims := n.op.Options.Byte(0, 0) != 0; keepDims || !slices.Contains(axes, d) {
			shape = append(shape, size)
		}
	}
	f, err := newFactor(float64(in.Scale) / float64(out.Scale))
	if err := cmp.Or(out.expect(shape...), err); err != nil {
		return nil, err
	}
	// The division by the count is folded into the factor.
	count := len(in.Data) / len(out.Data)
	shift := min(int32(bits.Len(uint(count))-1), 31+f.exponent)
	f = factor{int32(int64(f.mantissa) << shift / int64(count)), f.exponent - shift}

	to, errTo := n.positions(in.Shape, reduced)
	sums, err := n.scratch(len(out.Data))
	l := fullRange(out)
	return func() {
		clear(sums)
		for i, b := range in.Data {
			sums[to[i]] += int32(int8(b)) - in.Zero
		}
		for i, sum := range sums {
			out.Data[i] = l.limit(f.times(sum))
		}
	}, cmp.Or(errTo, err)
}
