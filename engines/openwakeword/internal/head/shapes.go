package head

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

// The operators that only rearrange. Shape, Gather, Slice and Concat are how exporters compute a Reshape's target.
func init() {
	operators["Identity"] = operator{1, 1, func(_ *compiler, _ onnx.Node, in []*value) (*value, error) { return view(in[0], in[0].Shape) }}
	operators["Dropout"] = operator{1, 3, dropout}
	operators["Flatten"] = operator{1, 1, flatten}
	operators["Reshape"] = operator{2, 2, reshape}
	operators["Squeeze"] = operator{1, 2, squeeze}
	operators["Unsqueeze"] = operator{1, 2, unsqueeze}
	operators["Transpose"] = operator{1, 1, transpose}
	operators["Shape"] = operator{1, 1, shapeOf}
	operators["Gather"] = operator{2, 2, gather}
	operators["Slice"] = operator{3, 5, slice}
	operators["Concat"] = operator{1, 16, concat}
}

// view gives the same data another shape.
func view(v *value, shape []int) (*value, error) {
	if count, err := onnx.Elements(shape); err != nil || count != len(v.Data) {
		return nil, fmt.Errorf("the shape %v cannot become %v", v.Shape, shape)
	}
	out := *v
	out.Shape = shape
	return &out, nil
}

func dropout(_ *compiler, _ onnx.Node, in []*value) (*value, error) {
	if training := in[2]; training != nil && (!training.constant || !slices.Equal(training.Data, []float32{0})) {
		return nil, fmt.Errorf("training_mode is %w", ErrUnsupported)
	}
	return view(in[0], in[0].Shape)
}

func integers(list []int) *value {
	t := &onnx.Tensor{Type: onnx.Int64, Shape: []int{len(list)}}
	for _, v := range list {
		t.Data = append(t.Data, float32(v))
	}
	return constant(t)
}

// ints reads an input that gives up to most sizes, axes or indices. Any number
// of nodes can read one constant, so the file's size does not bound that work.
func (v *value) ints(most int) ([]int, error) {
	if len(v.Data) > most {
		return nil, fmt.Errorf("it is given %d sizes or indices, and the limit is %d", len(v.Data), most)
	}
	if !v.constant {
		return nil, fmt.Errorf("sizes or indices that depend on the audio are %w", ErrUnsupported)
	}
	list := make([]int, len(v.Data))
	for i, x := range v.Data {
		if inRange := x > -maxElements && x < maxElements; !inRange {
			return nil, fmt.Errorf("%g is no size or index", x)
		}
		list[i] = int(x)
	}
	return list, nil
}

// axes reads what older opsets give as an attribute and newer ones as an input, and sorts it.
func axes(n onnx.Node, input *value, rank int) (list []int, err error) {
	list = slices.Clone(n.Ints("axes"))
	if input != nil {
		list, err = input.ints(onnx.MaxRank)
	}
	for i := 0; i < len(list) && err == nil; i++ {
		list[i], err = dims.Axis(list[i], rank)
	}
	slices.Sort(list)
	return slices.Compact(list), err
}

func flatten(_ *compiler, n onnx.Node, in []*value) (_ *value, err error) {
	shape, at := in[0].Shape, n.Int("axis", 1)
	if at != len(shape) {
		if at, err = dims.Axis(at, len(shape)); err != nil {
			return nil, err
		}
	}
	return view(in[0], []int{dims.Product(shape[:at]), dims.Product(shape[at:])})
}

func reshape(_ *compiler, _ onnx.Node, in []*value) (*value, error) {
	shape, err := in[1].ints(onnx.MaxRank)
	if err != nil {
		return nil, err
	}
	for i, size := range shape {
		if size == 0 && i < len(in[0].Shape) {
			shape[i] = in[0].Shape[i]
		}
	}
	if free := slices.Index(shape, -1); free >= 0 {
		if rest, _ := onnx.Elements(slices.Delete(slices.Clone(shape), free, free+1)); rest > 0 {
			shape[free] = len(in[0].Data) / rest
		}
	}
	return view(in[0], shape)
}

func squeeze(_ *compiler, n onnx.Node, in []*value) (*value, error) {
	dropped, err := axes(n, in[1], len(in[0].Shape))
	if err != nil {
		return nil, err
	}
	var shape []int
	for i, size := range in[0].Shape {
		if !slices.Contains(dropped, i) && (len(dropped) > 0 || size != 1) {
			shape = append(shape, size)
		}
	}
	return view(in[0], shape)
}

func unsqueeze(_ *compiler, n onnx.Node, in []*value) (*value, error) {
	count := len(n.Ints("axes"))
	if in[1] != nil {
		count = len(in[1].Data)
	}
	added, err := axes(n, in[1], len(in[0].Shape)+count)
	if err != nil {
		return nil, err
	}
	if len(added) != count {
		return nil, fmt.Errorf("it names one of the axes %v twice", added)
	}
	shape := slices.Clone(in[0].Shape)
	for _, at := range added {
		shape = slices.Insert(shape, at, 1)
	}
	return view(in[0], shape)
}

func transpose(c *compiler, n onnx.Node, in []*value) (*value, error) {
	var ascending []int
	for i := range in[0].Shape {
		ascending = append(ascending, i)
	}
	reversed := slices.Clone(ascending)
	slices.Reverse(reversed)
	order := n.Ints("perm", reversed...)
	if !slices.Equal(slices.Sorted(slices.Values(order)), ascending) {
		return nil, fmt.Errorf("perm %v does not fit the shape %v", order, in[0].Shape)
	}
	var shape, steps []int
	for _, from := range order {
		shape, steps = append(shape, in[0].Shape[from]), append(steps, dims.Strides(in[0].Shape)[from])
	}
	return c.pick(in[0], shape, 0, steps)
}

// pick copies the elements that lie the given steps apart in each dimension, from start on.
func (c *compiler) pick(x *value, shape []int, start int, steps []int) (*value, error) {
	out, err := c.allocate(x.Type, shape)
	if err != nil || len(out.Data) == 0 {
		return out, err
	}
	from := dims.Offsets(shape, steps)
	c.add(func() {
		for i, at := range from {
			out.Data[i] = x.Data[start+int(at)]
		}
	})
	return out, nil
}

// bounds reads one of Slice's lists, or gives fallback without it. Exporters write an open end as the largest integer.
func bounds(v *value, fallback []int) ([]int, error) {
	if v == nil {
		return fallback, nil
	}
	if len(v.Data) != len(fallback) {
		return nil, errors.New("its starts, ends, axes and steps differ in length")
	}
	clamped := *v
	clamped.Data = make([]float32, len(v.Data))
	for i, x := range v.Data {
		clamped.Data[i] = min(max(x, 1-maxElements), maxElements-1)
	}
	return clamped.ints(onnx.MaxRank)
}

func slice(c *compiler, _ onnx.Node, in []*value) (*value, error) {
	x := in[0]
	count := min(len(in[1].Data), onnx.MaxRank)
	leading := make([]int, count)
	for i := range leading {
		leading[i] = i
	}
	ones := slices.Repeat([]int{1}, count)
	starts, startsErr := bounds(in[1], ones)
	ends, endsErr := bounds(in[2], ones)
	over, overErr := bounds(in[3], leading)
	by, byErr := bounds(in[4], ones)
	if err := cmp.Or(startsErr, endsErr, overErr, byErr); err != nil {
		return nil, err
	}
	shape := slices.Clone(x.Shape)
	steps := dims.Strides(shape)
	start := 0
	for i, axis := range over {
		axis, err := dims.Axis(axis, len(shape))
		if err != nil {
			return nil, err
		}
		if by[i] < 1 {
			return nil, fmt.Errorf("a step of %d is %w", by[i], ErrUnsupported)
		}
		first := clampIndex(starts[i], shape[axis])
		length := max(0, clampIndex(ends[i], shape[axis])-first)
		start += first * steps[axis]
		shape[axis] = (length + by[i] - 1) / by[i]
		steps[axis] *= min(by[i], length)
	}
	return c.pick(x, shape, start, steps)
}

// clampIndex turns an end of a range, which may count from the back, into one from 0 to size.
func clampIndex(at, size int) int {
	if at < 0 {
		at += size
	}
	return max(0, min(size, at))
}

func shapeOf(_ *compiler, n onnx.Node, in []*value) (*value, error) {
	rank := len(in[0].Shape)
	end := clampIndex(n.Int("end", rank), rank)
	return integers(in[0].Shape[min(end, clampIndex(n.Int("start", 0), rank)):end]), nil
}

func gather(c *compiler, n onnx.Node, in []*value) (*value, error) {
	shape := in[0].Shape
	at, err := dims.Axis(n.Int("axis", 0), len(shape))
	if err != nil {
		return nil, err
	}
	indices, err := in[1].ints(maxElements) // the result is counted, and is no shorter
	for i := 0; i < len(indices) && err == nil; i++ {
		indices[i], err = dims.Axis(indices[i], shape[at])
	}
	if err != nil {
		return nil, err
	}
	out, err := c.allocate(in[0].Type, slices.Concat(shape[:at], in[1].Shape, shape[at+1:]))
	outer, inner := dims.Product(shape[:at]), dims.Product(shape[at+1:])
	c.add(func() {
		to := out.Data
		for i := range outer {
			for _, index := range indices {
				to = to[copy(to, in[0].Data[(i*shape[at]+index)*inner:][:inner]):]
			}
		}
	})
	return out, err
}

func concat(c *compiler, n onnx.Node, in []*value) (*value, error) {
	in = slices.DeleteFunc(in, func(v *value) bool { return v == nil })
	shape := slices.Clone(in[0].Shape)
	at, err := dims.Axis(n.Int("axis", 0), len(shape))
	if err != nil {
		return nil, err
	}
	for _, v := range in[1:] {
		if len(v.Shape) != len(shape) || !slices.Equal(v.Shape[:at], shape[:at]) || !slices.Equal(v.Shape[at+1:], shape[at+1:]) {
			return nil, fmt.Errorf("the shapes %v and %v cannot be joined", in[0].Shape, v.Shape)
		}
		shape[at] += v.Shape[at]
	}
	out, err := c.allocate(in[0].Type, shape)
	outer := dims.Product(shape[:at])
	c.add(func() {
		to := out.Data
		for i := range outer {
			for _, v := range in {
				size := len(v.Data) / outer
				to = to[copy(to, v.Data[i*size:][:size]):]
			}
		}
	})
	return out, err
}
