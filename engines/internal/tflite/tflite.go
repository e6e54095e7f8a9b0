// Package tflite reads TensorFlow Lite model files. It checks their structure,
// and leaves what each operator means to the engine that runs it.
package tflite

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
)

// Limits on one tensor. Its size in bytes fits a 32-bit int.
const (
	maxRank     = 8
	MaxElements = 1 << 26
)

// A Model is a parsed file. It has at least one subgraph, and the first is the main one.
type Model struct {
	Subgraphs []Subgraph
}

// A Subgraph is a list of operators, in the order in which they run.
type Subgraph struct {
	Tensors []Tensor
	// Inputs and Outputs are valid indices of Tensors.
	Inputs, Outputs []int
	Operators       []Operator
}

// A Tensor is a constant, or a place for a result.
type Tensor struct {
	Name string
	Type Type
	// Shape has no negative dimension. A dynamic one is stored as 1.
	Shape []int
	// Data is a constant's little-endian elements, and nil for other tensors.
	// Its length is Elements() * Type.Size(), for a type that has a size.
	Data []byte
	// Scale and ZeroPoint are equally long: empty, one for the whole tensor,
	// or one for each index of QuantizedDimension.
	Scale              []float32
	ZeroPoint          []int64
	QuantizedDimension int
}

// Elements is the product of the shape, and at most MaxElements.
func (t *Tensor) Elements() int { return dims.Product(t.Shape) }

// An Operator is one step of a subgraph.
type Operator struct {
	// Name is a builtin's, such as "FULLY_CONNECTED", or a custom operator's own.
	Name string
	// Custom tells a custom operator from a builtin of the same name.
	Custom bool
	// Inputs and Outputs are valid indices of Tensors, or -1 for an absent input.
	Inputs, Outputs []int
	Options         Options
}

// Parse reads a model, which goes on referring to data. Time and memory are at
// most proportional to the length of data.
func Parse(data []byte) (*Model, error) {
	if len(data) < 8 || string(data[4:8]) != "TFL3" {
		return nil, errors.New("not a TensorFlow Lite model: it lacks the identifier TFL3")
	}
	r := &reader{data: data, budget: 4 * int64(len(data))}
	root := r.table(r.follow(0))
	version := root.scalar(0, 4, 0)
	var codes []Operator
	for _, t := range root.tables(1) {
		codes = append(codes, operatorCode(t))
	}
	var buffers [][]byte
	for _, t := range root.tables(4) {
		buffers = append(buffers, buffer(t))
	}
	subgraphs := root.tables(2)
	switch {
	case r.err != nil:
		return nil, r.err
	case version != 3:
		return nil, fmt.Errorf("schema version %d is not supported, only 3", version)
	case len(subgraphs) == 0:
		return nil, errors.New("the model has no subgraph")
	}
	m := &Model{}
	for i, t := range subgraphs {
		g, err := subgraph(t, codes, buffers)
		if r.err != nil {
			err = r.err // the cause of whatever else looked wrong
		}
		if err != nil {
			return nil, fmt.Errorf("subgraph %d: %w", i, err)
		}
		m.Subgraphs = append(m.Subgraphs, g)
	}
	return m, nil
}

func operatorCode(t table) Operator {
	// Codes outgrew their byte; the larger of the old and the new field holds.
	name := builtinName(max(int(int8(t.scalar(0, 1, 0))), int(int32(t.scalar(3, 4, 0)))))
	if name != "CUSTOM" {
		return Operator{Name: name}
	}
	// The name ends up in messages, so control characters are escaped.
	if quoted := strconv.Quote(t.string(1)); len(quoted) > 2 {
		name = quoted[1 : len(quoted)-1]
	}
	return Operator{Name: name, Custom: true}
}

func buffer(t table) []byte {
	// Newer converters can put the data after the FlatBuffer.
	if offset, size := t.scalar(1, 8, 0), t.scalar(2, 8, 0); offset > 1 {
		limit := uint64(len(t.r.data)) + 1
		return t.r.bytes(int64(min(offset, limit)), int64(min(size, limit)))
	}
	_, data := t.vector(0, 1)
	return data
}

func subgraph(t table, codes []Operator, buffers [][]byte) (Subgraph, error) {
	g := Subgraph{Inputs: t.ints(1), Outputs: t.ints(2)}
	for i, t := range t.tables(0) {
		x, err := tensor(t, buffers)
		if err != nil {
			return g, fmt.Errorf("tensor %d (%.80q): %w", i, x.Name, err)
		}
		g.Tensors = append(g.Tensors, x)
	}
	if err := g.check(g.Inputs, 0, g.Outputs); err != nil {
		return g, err
	}
	for i, t := range t.tables(3) {
		code := t.scalar(0, 4, 0)
		if code >= uint64(len(codes)) {
			return g, fmt.Errorf("operator %d: opcode_index %d is not among the model's %d", i, code, len(codes))
		}
		op := codes[code]
		op.Inputs, op.Outputs, op.Options = t.ints(1), t.ints(2), Options{t.table(4)}
		if err := g.check(op.Inputs, -1, op.Outputs); err != nil {
			return g, fmt.Errorf("operator %d (%s): %w", i, op.Name, err)
		}
		g.Operators = append(g.Operators, op)
	}
	return g, nil
}

func (g *Subgraph) check(inputs []int, leastInput int, outputs []int) error {
	for _, i := range inputs {
		if i < leastInput || i >= len(g.Tensors) {
			return fmt.Errorf("input %d is not among the %d tensors", i, len(g.Tensors))
		}
	}
	for _, i := range outputs {
		if i < 0 || i >= len(g.Tensors) {
			return fmt.Errorf("output %d is not among the %d tensors", i, len(g.Tensors))
		}
	}
	return nil
}

func tensor(t table, buffers [][]byte) (Tensor, error) {
	q := t.table(4)
	x := Tensor{
		Name: t.string(3), Type: Type(t.scalar(1, 1, 0)), Shape: t.ints(0),
		Scale: q.floats(2), ZeroPoint: q.longs(3), QuantizedDimension: int(int32(q.scalar(6, 4, 0))),
	}
	if len(x.Shape) > maxRank {
		return x, fmt.Errorf("shape has %d dimensions; the limit is %d", len(x.Shape), maxRank)
	}
	n := int64(1)
	for _, d := range x.Shape {
		// An empty dimension must not hide a huge one.
		if n *= int64(max(d, 1)); d < 0 || n > MaxElements {
			return x, fmt.Errorf("shape %v is negative or over %d elements", x.Shape, MaxElements)
		}
	}
	if t.field(6) != 0 {
		return x, errors.New("sparsity is not supported")
	}
	if len(x.Scale) == 0 {
		x.ZeroPoint = nil
	}
	if len(x.Scale) != len(x.ZeroPoint) {
		return x, fmt.Errorf("quantization has %d scales and %d zero points", len(x.Scale), len(x.ZeroPoint))
	}
	if len(x.Scale) > 1 {
		if len(x.Shape) == 1 {
			x.QuantizedDimension = 0 // old converters give a bias the dimension of its filter
		}
		if d := x.QuantizedDimension; d < 0 || d >= len(x.Shape) || x.Shape[d] != len(x.Scale) {
			return x, fmt.Errorf("%d scales do not fit quantized_dimension %d of shape %v", len(x.Scale), d, x.Shape)
		}
	}
	// Buffer 0 is empty by convention, and need not exist.
	if i := t.scalar(2, 4, 0); i >= uint64(max(len(buffers), 1)) {
		return x, fmt.Errorf("buffer %d is not among the model's %d", i, len(buffers))
	} else if len(buffers) > 0 && len(buffers[i]) > 0 {
		x.Data = buffers[i]
	}
	if want := x.Elements() * x.Type.Size(); x.Data != nil && x.Type.Size() > 0 && len(x.Data) != want {
		return x, fmt.Errorf("buffer has %d bytes, but %s %v needs %d", len(x.Data), x.Type, x.Shape, want)
	}
	return x, nil
}
