// Package head runs the small networks that turn openWakeWord's embeddings into scores.
//
// Every shape is known once the input's is, so a graph is compiled into a list
// of steps over buffers that are made once. What depends only on constants is
// computed while compiling. A TensorFlow Lite head is first put in ONNX's terms.
package head

import (
	"errors"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

// ErrUnsupported is wrapped by errors about a model that may well be sound.
var ErrUnsupported = errors.New("not supported by the native runtime")

// Limits on what one head may take.
const (
	maxElements = 1 << 23
	maxWork     = 1 << 26
)

// A Network is a compiled graph.
type Network struct {
	// Input is read by Run, which fills Output.
	Input, Output []float32
	steps         []func()
	// first are the dense layers that take the whole input.
	first []*denseLayer
}

// Foresee tells the inputs of the next runs, which must then be given as usual. Each is a window of history that lies
// stride values after the one before. The first layers hold most of the weights, and now read them once for all those runs.
// The capacity of history must have the kernel's slack. No output changes.
func (n *Network) Foresee(history []float32, stride, runs int) {
	for _, l := range n.first {
		l.apply(runs, kernel.Grid{Layout: kernel.Layout{Row: stride}, Data: history[:len(history)+kernel.Slack]})
	}
}

// Run computes the output.
func (n *Network) Run() error {
	run(n.steps)
	return nil
}

func run(steps []func()) {
	for _, step := range steps {
		step()
	}
}

// A value is a tensor of the graph. The capacity of its data has the kernel's slack.
type value struct {
	onnx.Tensor
	constant bool
}

type compiler struct {
	kernel kernel.Kernel
	opset  int
	// values belong to this graph; a branch also sees those of outer.
	values map[string]*value
	outer  *compiler
	steps  []func()
	spent  *struct{ elements, work int }
	// input is nil in a branch, which may not run. first is as in Network.
	input *value
	first []*denseLayer
}

// Compile compiles a model that has one input, of the given shape.
func Compile(m *onnx.Model, shape []int, k kernel.Kernel) (*Network, error) {
	if m.Opset < 7 {
		return nil, fmt.Errorf("its opset_import of %d is %w", m.Opset, ErrUnsupported)
	}
	if len(m.Graph.Inputs) != 1 {
		return nil, fmt.Errorf("it has %d inputs, not one", len(m.Graph.Inputs))
	}
	c := &compiler{kernel: k, opset: m.Opset, values: map[string]*value{}, spent: &struct{ elements, work int }{}}
	input, err := c.allocate(onnx.Float32, shape)
	if err != nil {
		return nil, err
	}
	c.input = input
	c.values[m.Graph.Inputs[0].Name] = input
	output, err := c.graph(m.Graph)
	if err != nil {
		return nil, err
	}
	if output.constant {
		return nil, errors.New("its output does not depend on its input")
	}
	return &Network{Input: input.Data, Output: output.Data, steps: c.steps, first: c.first}, nil
}

// graph compiles the nodes, and returns the first output, which is the one that upstream uses.
func (c *compiler) graph(g *onnx.Graph) (*value, error) {
	for name, t := range g.Constants {
		c.values[name] = constant(t)
	}
	for _, n := range g.Nodes {
		if err := c.node(n); err != nil {
			return nil, fmt.Errorf("operator %s: %w", printable(n.Op), err)
		}
	}
	if len(g.Outputs) == 0 {
		return nil, errors.New("a graph has no output")
	}
	return c.lookup(g.Outputs[0].Name)
}

func printable(name string) string {
	quoted := fmt.Sprintf("%.80q", name)
	return quoted[1 : len(quoted)-1]
}

func constant(t *onnx.Tensor) *value { return &value{Tensor: *t, constant: true} }

func (c *compiler) lookup(name string) (*value, error) {
	v := c.values[name]
	switch {
	case v == nil && c.outer != nil:
		return c.outer.lookup(name)
	case v == nil:
		return nil, fmt.Errorf("nothing computes the tensor %q", name)
	case !slices.Contains([]onnx.Type{onnx.Float32, onnx.Int32, onnx.Int64, onnx.Bool}, v.Type):
		return nil, fmt.Errorf("the tensor %q is %v, which is %w", name, v.Type, ErrUnsupported)
	}
	return v, nil
}

// An operator compiles a node. in holds nil for an input that is absent. It
// returns its result, and adds the steps that compute it.
type operator struct {
	// The first least inputs are there, and up to most in all.
	least, most int
	compile     func(c *compiler, n onnx.Node, in []*value) (*value, error)
}

// operators is filled by the files that implement them.
var operators = map[string]operator{}

func (c *compiler) node(n onnx.Node) error {
	op, known := operators[n.Op]
	if !known {
		return ErrUnsupported
	}
	if len(n.Inputs) > op.most || len(n.Outputs) == 0 {
		return fmt.Errorf("%d inputs and %d outputs are %w", len(n.Inputs), len(n.Outputs), ErrUnsupported)
	}
	in, fixed := make([]*value, op.most), n.Op != "If"
	for i := range in {
		var err error
		switch {
		case i < len(n.Inputs) && n.Inputs[i] != "":
			if in[i], err = c.lookup(n.Inputs[i]); err != nil {
				return err
			}
			fixed = fixed && in[i].constant
		case i < op.least:
			return fmt.Errorf("input %d is missing", i)
		}
	}
	before := len(c.steps)
	out, err := op.compile(c, n, in)
	if err != nil {
		return err
	}
	if fixed {
		run(c.steps[before:])
		c.steps, out.constant = c.steps[:before], true
	}
	c.values[n.Outputs[0]] = out
	return nil
}

func (c *compiler) add(step func()) { c.steps = append(c.steps, step) }

// spend counts memory, in elements, and the work of a run against the limits.
func (c *compiler) spend(elements, work int64) error {
	if elements > int64(maxElements-c.spent.elements) || work > int64(maxWork-c.spent.work) {
		return fmt.Errorf("a head of more than %d values, or %d operations a step, is %w", maxElements, maxWork, ErrUnsupported)
	}
	c.spent.elements += int(elements)
	c.spent.work += int(work)
	return nil
}

func (c *compiler) allocate(t onnx.Type, shape []int) (*value, error) {
	count, err := onnx.Elements(shape)
	if err == nil {
		err = c.spend(int64(count), int64(count))
	}
	if err != nil {
		return nil, err
	}
	return &value{Tensor: onnx.Tensor{Type: t, Shape: shape, Data: make([]float32, count, count+kernel.Slack)}}, nil
}

func init() {
	operators["Constant"] = operator{0, 0, compileConstant}
	operators["If"] = operator{1, 1, compileIf}
}

func compileConstant(_ *compiler, n onnx.Node, _ []*value) (*value, error) {
	if t := n.Attributes["value"].Tensor; t != nil {
		return constant(t), nil
	}
	if list := n.Ints("value_ints"); list != nil {
		return integers(list), nil
	}
	if one := n.Ints("value_int"); one != nil {
		return constant(&onnx.Tensor{Type: onnx.Int64, Data: []float32{float32(one[0])}}), nil
	}
	if one := n.Attributes["value_float"].Floats; one != nil {
		return constant(&onnx.Tensor{Type: onnx.Float32, Data: one[:1]}), nil
	}
	return nil, fmt.Errorf("its kind of value is %w", ErrUnsupported)
}

func compileIf(c *compiler, n onnx.Node, in []*value) (*value, error) {
	if len(in[0].Data) != 1 {
		return nil, fmt.Errorf("its condition has the shape %v", in[0].Shape)
	}
	var steps [2][]func()
	var results [2]*value
	for i, name := range []string{"else_branch", "then_branch"} {
		g := n.Attributes[name].Graph
		if g == nil {
			return nil, fmt.Errorf("it has no %s", name)
		}
		branch := &compiler{kernel: c.kernel, opset: c.opset, values: map[string]*value{}, outer: c, spent: c.spent}
		var err error
		if results[i], err = branch.graph(g); err != nil {
			return nil, err
		}
		steps[i] = branch.steps
	}
	if !slices.Equal(results[0].Shape, results[1].Shape) {
		return nil, fmt.Errorf("branches of the shapes %v and %v are %w", results[1].Shape, results[0].Shape, ErrUnsupported)
	}
	out, err := c.allocate(results[0].Type, results[0].Shape)
	c.add(func() {
		taken := int(truth(in[0].Data[0] != 0))
		run(steps[taken])
		copy(out.Data, results[taken].Data)
	})
	return out, err
}
