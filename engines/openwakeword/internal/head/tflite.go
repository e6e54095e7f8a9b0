package head

import (
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

var (
	tfliteTypes = map[tflite.Type]onnx.Type{tflite.Float32: onnx.Float32, tflite.Int32: onnx.Int32, tflite.Int64: onnx.Int64, tflite.Bool: onnx.Bool}

	// sameOperators differ only in name.
	sameOperators = map[string]string{
		"ABS": "Abs", "EXP": "Exp", "LOG": "Log", "LOGISTIC": "Sigmoid", "NEG": "Neg", "RELU": "Relu", "SQRT": "Sqrt", "TANH": "Tanh",
		"MAXIMUM": "Max", "MINIMUM": "Min", "POW": "Pow", "ELU": "Elu", "PRELU": "PRelu",
		"GREATER": "Greater", "GREATER_EQUAL": "GreaterOrEqual", "LESS": "Less", "LESS_EQUAL": "LessOrEqual",
	}
	// activatedOperators have an activation as their first option.
	activatedOperators = map[string]string{"ADD": "Add", "SUB": "Sub", "MUL": "Mul", "DIV": "Div"}
)

// FromTFLite puts a float32 TensorFlow Lite model in ONNX's terms.
func FromTFLite(m *tflite.Model) (*onnx.Model, error) {
	t := &translation{model: m, used: map[int]bool{}}
	g, err := t.subgraph(0, nil)
	return &onnx.Model{Opset: 18, Graph: g}, err
}

type translation struct {
	model    *tflite.Model
	used     map[int]bool
	elements int
}

// A writer writes one subgraph.
type writer struct {
	*translation
	index  int
	source *tflite.Subgraph
	graph  *onnx.Graph
}

// subgraph takes its inputs from the named tensors of the graph around it, if there is one.
func (t *translation) subgraph(index int, arguments []string) (*onnx.Graph, error) {
	if index < 0 || index >= len(t.model.Subgraphs) || t.used[index] || len(t.used) > 16 {
		return nil, fmt.Errorf("subgraph %d is missing, used twice, or one of too many", index)
	}
	t.used[index] = true
	w := &writer{t, index, &t.model.Subgraphs[index], &onnx.Graph{Constants: map[string]*onnx.Tensor{}}}
	for i, tensor := range w.source.Tensors {
		kind, known := tfliteTypes[tensor.Type]
		if !known {
			return nil, fmt.Errorf("the tensor %q is %v, which is %w: use a float32 head", tensor.Name, tensor.Type, ErrUnsupported)
		}
		if tensor.Data == nil {
			continue
		}
		// Tensors can share one buffer, so the file's size bounds nothing.
		if t.elements += tensor.Elements(); t.elements > maxElements {
			return nil, fmt.Errorf("a head of more than %d values is %w", maxElements, ErrUnsupported)
		}
		if _, err := onnx.Elements(tensor.Shape); err != nil {
			return nil, fmt.Errorf("the tensor %q: %w", tensor.Name, err)
		}
		w.graph.Constants[w.name(i)] = &onnx.Tensor{Type: kind, Shape: tensor.Shape, Data: onnx.Decode(kind, tensor.Data)}
	}
	for i, input := range w.source.Inputs {
		w.graph.Inputs = append(w.graph.Inputs, w.value(input))
		if i < len(arguments) {
			w.graph.Nodes = append(w.graph.Nodes, onnx.Node{Op: "Identity", Inputs: arguments[i : i+1], Outputs: []string{w.name(input)}})
		}
	}
	for _, op := range w.source.Operators {
		if err := w.operator(op); err != nil {
			return nil, fmt.Errorf("operator %s: %w", printable(op.Name), err)
		}
	}
	for _, output := range w.source.Outputs {
		w.graph.Outputs = append(w.graph.Outputs, w.value(output))
	}
	return w.graph, nil
}

func (w *writer) name(tensor int) string {
	if tensor < 0 {
		return ""
	}
	return fmt.Sprintf("%d.%d", w.index, tensor)
}

func (w *writer) value(tensor int) onnx.Value {
	t := w.source.Tensors[tensor]
	return onnx.Value{Name: w.name(tensor), Type: tfliteTypes[t.Type], Shape: t.Shape}
}

type attributes = map[string]onnx.Attribute

// emit adds a node, and returns the name of its result.
func (w *writer) emit(op string, a attributes, inputs ...string) string {
	name := fmt.Sprintf("%d.node%d", w.index, len(w.graph.Nodes))
	w.graph.Nodes = append(w.graph.Nodes, onnx.Node{Op: op, Inputs: inputs, Outputs: []string{name}, Attributes: a})
	return name
}

func (w *writer) reshape(input string, shape ...int) string {
	return w.emit("Reshape", nil, input, w.emit("Constant", attributes{"value": {Tensor: &integers(shape).Tensor}}))
}

func (w *writer) operator(op tflite.Operator) error {
	if op.Custom || len(op.Outputs) != 1 || op.Outputs[0] < 0 || len(op.Inputs) == 0 {
		return ErrUnsupported
	}
	var in []string
	for _, input := range op.Inputs {
		in = append(in, w.name(input))
	}
	out := w.source.Tensors[op.Outputs[0]]
	result, err := w.compute(op, in, out)
	if err == nil && (activatedOperators[op.Name] != "" || op.Name == "FULLY_CONNECTED") {
		result, err = w.activate(result, op.Options.Byte(0, tflite.Linear))
	}
	// The file states every shape, which is all that the operators that only reshape need.
	w.reshape(result, out.Shape...)
	w.graph.Nodes[len(w.graph.Nodes)-1].Outputs[0] = w.name(op.Outputs[0])
	return err
}

func (w *writer) compute(op tflite.Operator, in []string, out tflite.Tensor) (string, error) {
	var second tflite.Tensor
	if len(in) > 1 && in[1] != "" {
		second = w.source.Tensors[op.Inputs[1]]
	}
	switch name := op.Name; {
	case sameOperators[name]+activatedOperators[name] != "":
		return w.emit(sameOperators[name]+activatedOperators[name], nil, in...), nil
	case slices.Contains([]string{"RESHAPE", "SQUEEZE", "EXPAND_DIMS"}, name):
		return in[0], nil
	case name == "FULLY_CONNECTED" && len(second.Shape) == 2 && op.Options.Byte(1, 0) == 0:
		in[0] = w.reshape(in[0], -1, second.Shape[1])
		return w.emit("Gemm", attributes{"transB": {Ints: []int{1}}}, in...), nil
	case name == "MEAN":
		return w.emit("ReduceMean", attributes{"noop_with_empty_axes": {Ints: []int{1}}}, in...), nil
	case name == "RSQRT":
		return w.emit("Reciprocal", nil, w.emit("Sqrt", nil, in...)), nil
	case name == "SQUARE":
		return w.emit("Mul", nil, in[0], in[0]), nil
	case name == "SQUARED_DIFFERENCE":
		difference := w.emit("Sub", nil, in...)
		return w.emit("Mul", nil, difference, difference), nil
	case name == "SOFTMAX" && op.Options.Float(0, 0) == 1:
		return w.emit("Softmax", nil, in...), nil
	case name == "LEAKY_RELU":
		return w.emit("LeakyRelu", attributes{"alpha": {Floats: []float32{op.Options.Float(0, 0)}}}, in...), nil
	case name == "RELU6":
		return w.activate(in[0], tflite.Relu6)
	case name == "GELU" && op.Options.Byte(0, 0) == 0:
		return w.emit("Gelu", nil, in...), nil
	case name == "GELU":
		return w.emit("Gelu", attributes{"approximate": {Text: "tanh"}}, in...), nil
	case name == "CAST":
		return w.emit("Cast", attributes{"to": {Ints: []int{int(tfliteTypes[out.Type])}}}, in...), nil
	case name == "TRANSPOSE" && second.Data != nil:
		order, err := constant(w.graph.Constants[in[1]]).ints(onnx.MaxRank)
		return w.emit("Transpose", attributes{"perm": {Ints: order}}, in[0]), err
	case name == "IF":
		branches := attributes{}
		for field, branch := range []string{"then_branch", "else_branch"} {
			g, err := w.subgraph(op.Options.Int(field, 0), in[1:])
			if err != nil {
				return "", err
			}
			branches[branch] = onnx.Attribute{Graph: g}
		}
		return w.emit("If", branches, in[0]), nil
	}
	return "", ErrUnsupported
}

func (w *writer) activate(input string, activation byte) (string, error) {
	bounds := func(low, high float32) attributes {
		return attributes{"min": {Floats: []float32{low}}, "max": {Floats: []float32{high}}}
	}
	switch activation {
	case tflite.Linear:
		return input, nil
	case tflite.Relu:
		return w.emit("Relu", nil, input), nil
	case tflite.ReluN1To1:
		return w.emit("Clip", bounds(-1, 1), input), nil
	case tflite.Relu6:
		return w.emit("Clip", bounds(0, 6), input), nil
	}
	return "", fmt.Errorf("fused_activation_function %d is %w", activation, ErrUnsupported)
}
