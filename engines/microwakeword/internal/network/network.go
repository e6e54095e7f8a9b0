// Package network runs a streaming int8 TensorFlow Lite model with the
// arithmetic of the reference kernels. It has the operators that ESPHome admits,
// and DEQUANTIZE for models that keep their state in float32.
//
// Shapes are fixed, so all checks and all allocation happen in [New].
package network

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
	"github.com/piwwbench/piwwbench/engines/internal/tflite"
)

// Limits on one inference. The packaged models need a small part of each.
const (
	maxBytes = 4 << 20
	maxWork  = 20_000_000
)

// A Tensor holds 8-bit values, each of which stands for Scale * (value - Zero).
// Inside a network, it may hold little-endian float32 values instead.
type Tensor struct {
	Type  tflite.Type
	Shape []int
	Scale float32
	Zero  int32
	Data  []byte
}

// Value reads one of the tensor's bytes as a number of its type.
func (t *Tensor) Value(b byte) int32 {
	if t.Type == tflite.Int8 {
		return int32(int8(b))
	}
	return int32(b)
}

// A Network is a model with the state of one stream.
type Network struct {
	Input, Output *Tensor
	// Floats is true if an operator dequantises.
	Floats bool
	steps  []step
}

type step func()

// Run computes Output from Input and the state, and advances the state.
func (n *Network) Run() {
	for _, s := range n.steps {
		s()
	}
}

// New prepares a model that has one input and one output.
func New(m *tflite.Model) (*Network, error) { return newWith(m, fastest()) }

func newWith(m *tflite.Model, a arithmetic) (*Network, error) {
	main := &m.Subgraphs[0]
	// An unknown operator explains the odd tensors around it, so it is reported first.
	for i, op := range main.Operators {
		if kernel(op) == nil {
			return nil, unsupported(i, op)
		}
	}
	if len(main.Inputs) != 1 || len(main.Outputs) != 1 {
		return nil, fmt.Errorf("it has %d inputs and %d outputs, not one of each", len(main.Inputs), len(main.Outputs))
	}
	g := (&compiler{model: m, arithmetic: a, variables: map[variable]*Tensor{}}).graph(main)
	n := &Network{Floats: slices.ContainsFunc(main.Operators, func(op tflite.Operator) bool { return op.Name == "DEQUANTIZE" })}
	var err error
	if n.Input, err = g.create(main.Inputs[0]); err != nil {
		return nil, fmt.Errorf("input: %w", err)
	}
	if n.Input.Type == tflite.Float32 {
		return nil, fmt.Errorf("input: %w", errFloat)
	}
	if n.steps, err = g.compile(); err != nil {
		return nil, err
	}
	if n.Output = g.values[main.Outputs[0]]; n.Output == nil {
		return nil, errors.New("output: no operator writes it")
	}
	if n.Output.Type == tflite.Float32 {
		return nil, fmt.Errorf("output: %w", errFloat)
	}
	return n, nil
}

var errFloat = errors.New("a tensor is float32, not int8: the model must be fully quantised")

func unsupported(index int, op tflite.Operator) error {
	kind := ""
	if op.Custom {
		kind = "custom "
	}
	return fmt.Errorf("operator %d (%s%.80s) is not supported", index, kind, op.Name)
}

// kernel returns the function that checks an operator and makes its step, or nil.
func kernel(op tflite.Operator) func(*node) (step, error) {
	if op.Custom {
		return nil
	}
	return kernels[op.Name]
}

var kernels map[string]func(*node) (step, error)

// The table is filled here because callOnce refers back to it.
func init() {
	kernels = map[string]func(*node) (step, error){
		"CALL_ONCE": callOnce, "VAR_HANDLE": varHandle, "READ_VARIABLE": readVariable, "ASSIGN_VARIABLE": assignVariable,
		"RESHAPE": reshape, "CONCATENATION": concatenation, "PACK": pack, "SPLIT_V": split, "STRIDED_SLICE": stridedSlice, "PAD": pad,
		"CONV_2D": convolution, "DEPTHWISE_CONV_2D": depthwise, "FULLY_CONNECTED": fullyConnected,
		"AVERAGE_POOL_2D": pool, "MAX_POOL_2D": pool, "MEAN": mean,
		"ADD": add, "MUL": mul, "LOGISTIC": logistic, "QUANTIZE": quantize, "DEQUANTIZE": dequantize,
	}
}

// A compiler holds what the subgraphs of a model share.
type compiler struct {
	model      *tflite.Model
	arithmetic arithmetic
	variables  map[variable]*Tensor
	allocated  int
	work       float64
}

// spend counts the product of its factors towards the work of one inference.
func (c *compiler) spend(factors ...int) error {
	work := 1.0
	for _, f := range factors {
		work *= float64(f)
	}
	if c.work += work; c.work > maxWork {
		return fmt.Errorf("the model is too large: over %d operations for one inference", maxWork)
	}
	return nil
}

// reserve counts bytes towards the working memory.
func (c *compiler) reserve(size int) error {
	if size < 0 || size > maxBytes-c.allocated {
		return fmt.Errorf("the model is too large: it needs over %d MiB of working memory", maxBytes>>20)
	}
	c.allocated += size
	return nil
}

// A graph is a subgraph and the tensors that have been written so far.
type graph struct {
	*compiler
	*tflite.Subgraph
	values  map[int]*Tensor
	handles map[int]variable
}

func (c *compiler) graph(s *tflite.Subgraph) *graph {
	return &graph{c, s, map[int]*Tensor{}, map[int]variable{}}
}

func (g *graph) compile() ([]step, error) {
	var steps []step
	for i, op := range g.Operators {
		build := kernel(op)
		if build == nil {
			return nil, unsupported(i, op)
		}
		s, err := build(&node{g, op})
		if err != nil {
			return nil, fmt.Errorf("operator %d (%s): %w", i, op.Name, err)
		}
		if s != nil {
			steps = append(steps, s)
		}
	}
	return steps, nil
}

func usable(scale float32) bool { return scale > 0 && !math.IsInf(float64(scale), 0) }

// describe checks that a tensor has 8-bit values on one scale, or float32 ones.
func (g *graph) describe(index int) (*Tensor, error) {
	t := &g.Tensors[index]
	switch {
	case t.Type != tflite.Int8 && t.Type != tflite.Uint8 && t.Type != tflite.Float32:
		return nil, fmt.Errorf("tensor %d is %s, not int8: the model must be fully quantised", index, t.Type)
	case t.Elements() == 0:
		return nil, fmt.Errorf("tensor %d has the empty shape %v", index, t.Shape)
	case t.Type == tflite.Float32:
		return &Tensor{Type: t.Type, Shape: t.Shape, Data: t.Data}, nil
	case len(t.Scale) != 1 || !usable(t.Scale[0]):
		return nil, fmt.Errorf("tensor %d needs one positive scale", index)
	}
	out := &Tensor{t.Type, t.Shape, t.Scale[0], int32(t.ZeroPoint[0]), t.Data}
	if int64(out.Value(byte(out.Zero))) != t.ZeroPoint[0] {
		return nil, fmt.Errorf("tensor %d: zero_point %d is outside %s", index, t.ZeroPoint[0], t.Type)
	}
	return out, nil
}

// create allocates a tensor. Each has one writer, so a step's output never overlaps its input.
// Its capacity has room for a vector that starts at its last value.
func (g *graph) create(index int) (*Tensor, error) {
	t, err := g.describe(index)
	if err != nil {
		return nil, err
	}
	if t.Data != nil || g.values[index] != nil {
		return nil, fmt.Errorf("tensor %d already has a value", index)
	}
	size := dims.Product(t.Shape) * t.Type.Size()
	if err := g.reserve(size); err != nil {
		return nil, err
	}
	t.Data = make([]byte, size, size+lanes)
	g.values[index] = t
	return t, nil
}

func (t *Tensor) expect(shape ...int) error {
	if !slices.Equal(t.Shape, shape) {
		return fmt.Errorf("the output's shape is %v, but the inputs give %v", t.Shape, shape)
	}
	return nil
}
