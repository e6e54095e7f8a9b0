package network

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
)

// The operators in this file only move values.

// A run is a stretch of bytes that is contiguous in both a part and the whole.
type run struct{ part, whole, length int32 }

// A view is where a small tensor lies within a larger one.
type view struct {
	part, whole []byte
	runs        []run
}

func newView(part, whole *Tensor, shape []int, start int, steps []int) view {
	v := view{part: part.Data, whole: whole.Data}
	size := whole.Type.Size()
	next := -1
	for i, offset := range dims.Offsets(shape, steps) {
		at := (start + int(offset)) * size
		if at != next {
			v.runs = append(v.runs, run{int32(i * size), int32(at), 0})
		}
		v.runs[len(v.runs)-1].length += int32(size)
		next = at + size
	}
	return v
}

func gather(views ...view) step {
	return func() {
		for _, v := range views {
			for _, r := range v.runs {
				copy(v.part[r.part:r.part+r.length], v.whole[r.whole:])
			}
		}
	}
}

func scatter(views ...view) step {
	return func() {
		for _, v := range views {
			for _, r := range v.runs {
				copy(v.whole[r.whole:], v.part[r.part:r.part+r.length])
			}
		}
	}
}

// tile lays parts of the given shapes end to end along an axis, to fill the whole.
func tile(whole *Tensor, axis int, parts []*Tensor, shapes [][]int) ([]view, error) {
	var views []view
	steps, at := dims.Strides(whole.Shape), 0
	for i, shape := range shapes {
		if len(shape) != len(whole.Shape) || at+shape[axis] > whole.Shape[axis] ||
			!slices.Equal(shape[:axis], whole.Shape[:axis]) || !slices.Equal(shape[axis+1:], whole.Shape[axis+1:]) {
			return nil, fmt.Errorf("shape %v does not fit %v along axis %d", shape, whole.Shape, axis)
		}
		views = append(views, newView(parts[i], whole, shape, at*steps[axis], steps))
		at += shape[axis]
	}
	if at != whole.Shape[axis] {
		return nil, fmt.Errorf("the parts do not fill shape %v along axis %d", whole.Shape, axis)
	}
	return views, nil
}

func sameScale(a, b *Tensor) error {
	if a.Type != b.Type || a.Scale != b.Scale || a.Zero != b.Zero {
		return errors.New("an input and the output differ in type, scale or zero_point")
	}
	return nil
}

// reshape needs no step, because its output shares the bytes of its input.
func reshape(n *node) (step, error) { //nolint:unparam // the signature of every kernel
	in, out, err := n.anyEnds()
	if err != nil {
		return nil, err
	}
	if in.Type != out.Type || len(in.Data) != len(out.Data) {
		return nil, fmt.Errorf("%s %v cannot become %s %v", in.Type, in.Shape, out.Type, out.Shape)
	}
	out.Data = in.Data
	return nil, nil
}

func concatenation(n *node) (step, error) {
	if activation := n.op.Options.Byte(1, 0); activation != 0 {
		return nil, fmt.Errorf("fused_activation_function %d is not supported", activation)
	}
	return join(n, n.op.Options.Int(0, 0), false)
}

func pack(n *node) (step, error) { return join(n, n.op.Options.Int(1, 0), true) }

// join puts the inputs end to end along an axis, which they may lack.
func join(n *node, axis int, newAxis bool) (step, error) {
	parts, shapes := make([]*Tensor, len(n.op.Inputs)), make([][]int, len(n.op.Inputs))
	var err error
	for i := range parts {
		if parts[i], err = n.operand(i); err != nil {
			return nil, err
		}
	}
	out, err := n.result()
	if err != nil {
		return nil, err
	}
	if axis, err = dims.Axis(axis, len(out.Shape)); err != nil {
		return nil, err
	}
	for i, part := range parts {
		if err := sameScale(part, out); err != nil {
			return nil, err
		}
		shapes[i] = part.Shape
		if newAxis {
			shapes[i] = slices.Insert(slices.Clone(part.Shape), min(axis, len(part.Shape)), 1)
		}
	}
	views, err := tile(out, axis, parts, shapes)
	return scatter(views...), err
}

func split(n *node) (step, error) {
	in, err := n.input(0)
	if err != nil {
		return nil, err
	}
	sizes, err := n.integers(1, "size_splits", len(n.op.Outputs), len(n.op.Outputs))
	if err != nil {
		return nil, err
	}
	axes, err := n.integers(2, "axis", 1, 1)
	if err != nil {
		return nil, err
	}
	axis, err := dims.Axis(axes[0], len(in.Shape))
	if err != nil {
		return nil, err
	}
	parts, shapes := make([]*Tensor, len(sizes)), make([][]int, len(sizes))
	for i, size := range sizes {
		if parts[i], err = signed(n.create(n.op.Outputs[i])); err != nil {
			return nil, err
		}
		shapes[i] = parts[i].Shape
		// A size of -1 takes what is left.
		if size != -1 && axis < len(shapes[i]) && shapes[i][axis] != size {
			return nil, fmt.Errorf("output %d has shape %v, but size_splits gives it %d", i, shapes[i], size)
		}
	}
	views, err := tile(in, axis, parts, shapes)
	return gather(views...), err
}

func stridedSlice(n *node) (step, error) {
	in, out, err := n.sameEnds()
	if err != nil {
		return nil, err
	}
	o := n.op.Options
	if o.Int(2, 0) != 0 || o.Int(3, 0) != 0 || o.Byte(5, 0) != 0 {
		return nil, errors.New("ellipsis_mask, new_axis_mask and offset are not supported")
	}
	begin, err := n.integers(1, "begin", 1, len(in.Shape))
	if err != nil {
		return nil, err
	}
	end, endErr := n.integers(2, "end", len(begin), len(begin))
	by, err := n.integers(3, "strides", len(begin), len(begin))
	if err != nil || endErr != nil {
		return nil, cmp.Or(endErr, err)
	}
	if slices.Contains(by, 0) {
		return nil, errors.New("strides holds a 0")
	}
	shape, steps, start := slices.Clone(in.Shape), dims.Strides(in.Shape), 0
	var kept []int
	for d, size := range in.Shape {
		masked := func(field int) bool { return o.Int(field, 0)>>d&1 != 0 }
		if d < len(begin) {
			first, count := span(size, begin[d], end[d], by[d], masked(0), masked(1))
			if masked(4) { // shrink_axis_mask
				count = 1
				if first < 0 || first >= size {
					return nil, fmt.Errorf("begin %v is outside shape %v", begin, in.Shape)
				}
			}
			start += first * steps[d]
			shape[d], steps[d] = count, steps[d]*min(max(by[d], -size), size)
		}
		if d >= len(begin) || !masked(4) {
			kept = append(kept, shape[d])
		}
	}
	if err := out.expect(kept...); err != nil {
		return nil, err
	}
	return gather(newView(out, in, shape, start, steps)), nil
}

// span returns the first index and the length of Python's slice begin:end:by.
func span(size, begin, end, by int, openBegin, openEnd bool) (first, count int) {
	from, to, sign := 0, size, 1
	if by < 0 {
		from, to, sign = size-1, -1, -1
	}
	bound := func(i int, open bool, edge int) int {
		if open {
			return edge
		}
		if i < 0 {
			i += size
		}
		return min(max(i, min(from, to)), max(from, to))
	}
	first = bound(begin, openBegin, from)
	return first, max(0, (bound(end, openEnd, to)-first+by-sign)/by)
}

func pad(n *node) (step, error) {
	in, out, err := n.ends()
	if err != nil {
		return nil, err
	}
	margins, err := n.integers(1, "paddings", 2*len(in.Shape), 2*len(in.Shape))
	if err != nil {
		return nil, err
	}
	if slices.Min(margins) < 0 || len(n.op.Inputs) != 2 {
		return nil, errors.New("it takes only an input and paddings that are not negative")
	}
	shape := slices.Clone(in.Shape)
	for d := range shape {
		shape[d] += margins[2*d] + margins[2*d+1]
	}
	if err := out.expect(shape...); err != nil {
		return nil, err
	}
	steps, start := dims.Strides(shape), 0
	for d := range shape {
		start += margins[2*d] * steps[d]
	}
	// Nothing else writes to the margins, so they are filled once.
	for i := range out.Data {
		out.Data[i] = byte(out.Zero)
	}
	return scatter(newView(in, out, in.Shape, start, steps)), nil
}
