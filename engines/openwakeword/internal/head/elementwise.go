package head

import (
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

func init() {
	for name, f := range map[string]func(float64) float64{
		"Abs": math.Abs, "Erf": math.Erf, "Exp": math.Exp, "Log": math.Log, "Sqrt": math.Sqrt, "Tanh": math.Tanh,
		"Neg":        func(x float64) float64 { return -x },
		"Reciprocal": func(x float64) float64 { return 1 / x },
		"Sigmoid":    func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	} {
		operators[name] = operator{1, 1, func(c *compiler, _ onnx.Node, in []*value) (*value, error) { return c.unary(in[0], f) }}
	}
	for name, f := range map[string]pairwise{
		"Add": add, "Sub": subtract, "Mul": multiply, "Div": divide, "Max": larger, "Min": smaller,
		"Pow":            each(power),
		"PRelu":          each(func(x, slope float32) float32 { return max(x, 0) + slope*min(x, 0) }),
		"Greater":        each(func(x, y float32) float32 { return truth(x > y) }),
		"GreaterOrEqual": each(func(x, y float32) float32 { return truth(x >= y) }),
		"Less":           each(func(x, y float32) float32 { return truth(x < y) }),
		"LessOrEqual":    each(func(x, y float32) float32 { return truth(x <= y) }),
	} {
		operators[name] = operator{2, 2, func(c *compiler, n onnx.Node, in []*value) (*value, error) {
			if n.Op == "Div" && in[0].Type != onnx.Float32 {
				return nil, fmt.Errorf("dividing integers is %w", ErrUnsupported)
			}
			if n.Op == "Pow" && in[1].constant && len(in[1].Shape) == 0 && in[1].Data[0] == 2 {
				return c.binary(in[0], in[0], multiply)
			}
			return c.binary(in[0], in[1], f)
		}}
	}
	operators["Relu"] = operator{1, 1, relu}
	operators["LeakyRelu"] = operator{1, 1, leakyRelu}
	operators["Elu"] = operator{1, 1, elu}
	operators["Gelu"] = operator{1, 1, gelu}
	operators["Clip"] = operator{1, 3, clip}
	operators["Cast"] = operator{1, 1, cast}
}

// A pairwise operation fills out from operands of its length. A call for each
// value would cost more than the dense layers do, so the usual ones have loops of their own.
type pairwise func(out, x, y []float32)

func each(f func(x, y float32) float32) pairwise {
	return func(out, x, y []float32) {
		for i := range out {
			out[i] = f(x[i], y[i])
		}
	}
}

var (
	larger  = each(func(x, y float32) float32 { return max(x, y) })
	smaller = each(func(x, y float32) float32 { return min(x, y) })
)

func add(out, x, y []float32) {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = x[i] + y[i]
	}
}

func subtract(out, x, y []float32) {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = x[i] - y[i]
	}
}

func multiply(out, x, y []float32) {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = x[i] * y[i]
	}
}

func divide(out, x, y []float32) {
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		out[i] = x[i] / y[i]
	}
}

func power(x, y float32) float32 {
	if y == 2 {
		return x * x
	}
	return float32(math.Pow(float64(x), float64(y)))
}

func truth(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

func (c *compiler) unary(x *value, f func(float64) float64) (*value, error) {
	out, err := c.allocate(x.Type, x.Shape)
	c.add(func() {
		for i, v := range x.Data {
			out.Data[i] = float32(f(float64(v)))
		}
	})
	return out, err
}

// binary broadcasts as NumPy does.
func (c *compiler) binary(x, y *value, f pairwise) (*value, error) {
	rank := max(len(x.Shape), len(y.Shape))
	shape := slices.Repeat([]int{1}, rank)
	var steps [2][]int
	for side, v := range []*value{x, y} {
		steps[side] = make([]int, rank)
		for i, size := range v.Shape {
			if size == 1 {
				continue
			}
			at := rank - len(v.Shape) + i
			if shape[at] != 1 && shape[at] != size {
				return nil, fmt.Errorf("the shapes %v and %v do not fit together", x.Shape, y.Shape)
			}
			shape[at], steps[side][at] = size, dims.Strides(v.Shape)[i]
		}
	}
	out, err := c.allocate(x.Type, shape)
	if err != nil {
		return nil, err
	}
	left := c.spread(x, shape, steps[0])
	right := c.spread(y, shape, steps[1])
	c.add(func() { f(out.Data, left, right) })
	return out, nil
}

// spread gives a value's data in a shape that may be larger, through which it moves by the steps.
func (c *compiler) spread(v *value, shape, steps []int) []float32 {
	size := dims.Product(shape)
	if size == len(v.Data) {
		return v.Data
	}
	to := make([]float32, size)
	fill := func() {
		only := v.Data[0]
		for i := range to {
			to[i] = only
		}
	}
	if len(v.Data) != 1 {
		offsets := dims.Offsets(shape, steps)
		fill = func() {
			for i, at := range offsets {
				to[i] = v.Data[at]
			}
		}
	}
	if v.constant {
		fill()
	} else {
		c.add(fill)
	}
	return to
}

func relu(c *compiler, _ onnx.Node, in []*value) (*value, error) {
	x := in[0]
	out, err := c.allocate(x.Type, x.Shape)
	c.add(func() {
		for i, v := range x.Data {
			out.Data[i] = max(v, 0)
		}
	})
	return out, err
}

func leakyRelu(c *compiler, n onnx.Node, in []*value) (*value, error) {
	alpha := float64(n.Float("alpha", 0.01))
	return c.unary(in[0], func(x float64) float64 { return max(x, 0) + alpha*min(x, 0) })
}

func elu(c *compiler, n onnx.Node, in []*value) (*value, error) {
	alpha := float64(n.Float("alpha", 1))
	return c.unary(in[0], func(x float64) float64 { return max(x, 0) + alpha*math.Expm1(min(x, 0)) })
}

func gelu(c *compiler, n onnx.Node, in []*value) (*value, error) {
	switch approximate := n.Attributes["approximate"].Text; approximate {
	case "", "none":
		return c.unary(in[0], func(x float64) float64 { return x / 2 * (1 + math.Erf(x/math.Sqrt2)) })
	case "tanh":
		return c.unary(in[0], func(x float64) float64 { return x / 2 * (1 + math.Tanh(math.Sqrt2/math.SqrtPi*(x+0.044715*x*x*x))) })
	default:
		return nil, fmt.Errorf("approximate=%s is %w", printable(approximate), ErrUnsupported)
	}
}

func clip(c *compiler, n onnx.Node, in []*value) (*value, error) {
	// Opsets before 11 give the bounds as attributes.
	low, high := float64(n.Float("min", -math.MaxFloat32)), float64(n.Float("max", math.MaxFloat32))
	out, err := c.unary(in[0], func(x float64) float64 { return min(max(x, low), high) })
	if err == nil && in[1] != nil {
		out, err = c.binary(out, in[1], larger)
	}
	if err == nil && in[2] != nil {
		out, err = c.binary(out, in[2], smaller)
	}
	return out, err
}

func cast(c *compiler, n onnx.Node, in []*value) (*value, error) {
	to := onnx.Type(n.Int("to", 0))
	f := map[onnx.Type]func(float64) float64{
		onnx.Float32: func(x float64) float64 { return x },
		onnx.Bool:    func(x float64) float64 { return float64(truth(x != 0)) },
		onnx.Int32:   math.Trunc,
		onnx.Int64:   math.Trunc,
	}[to]
	if f == nil {
		return nil, fmt.Errorf("casting to %v is %w", to, ErrUnsupported)
	}
	out, err := c.unary(in[0], f)
	if err == nil {
		out.Type = to
	}
	return out, err
}
