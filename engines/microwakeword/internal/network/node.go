package network

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
)

// A node is an operator that is being compiled.
type node struct {
	*graph
	op tflite.Operator
}

func (n *node) has(input int) bool { return input < len(n.op.Inputs) && n.op.Inputs[input] >= 0 }

// operand returns an input of any type.
func (n *node) operand(i int) (*Tensor, error) {
	if !n.has(i) {
		return nil, fmt.Errorf("input %d is missing", i)
	}
	if t := n.values[n.op.Inputs[i]]; t != nil {
		return t, nil
	}
	t, err := n.describe(n.op.Inputs[i])
	if err == nil && t.Data == nil {
		return nil, fmt.Errorf("tensor %d is read before it is written", n.op.Inputs[i])
	}
	return t, err
}

func (n *node) input(i int) (*Tensor, error) { return signed(n.operand(i)) }

func signed(t *Tensor, err error) (*Tensor, error) {
	if err == nil && t.Type == tflite.Float32 {
		return nil, errFloat
	}
	if err == nil && t.Type != tflite.Int8 {
		return nil, fmt.Errorf("a tensor is %s, not int8", t.Type)
	}
	return t, err
}

// result creates the only output, of any type.
func (n *node) result() (*Tensor, error) {
	if len(n.op.Outputs) != 1 {
		return nil, fmt.Errorf("it has %d outputs, not one", len(n.op.Outputs))
	}
	return n.create(n.op.Outputs[0])
}

// ends returns the first input and creates the only output, both int8.
func (n *node) ends() (in, out *Tensor, err error) {
	if in, err = n.input(0); err == nil {
		out, err = signed(n.result())
	}
	return in, out, err
}

// anyEnds is like ends, for any types.
func (n *node) anyEnds() (in, out *Tensor, err error) {
	if in, err = n.operand(0); err == nil {
		out, err = n.result()
	}
	return in, out, err
}

// sameEnds is like ends, for an operator that moves values of any one type.
func (n *node) sameEnds() (in, out *Tensor, err error) {
	if in, out, err = n.anyEnds(); err == nil && in.Type != out.Type {
		err = fmt.Errorf("%s cannot become %s", in.Type, out.Type)
	}
	return in, out, err
}

// constant returns an input whose value is in the file.
func (n *node) constant(i int, role string, types ...tflite.Type) (*tflite.Tensor, error) {
	if !n.has(i) {
		return nil, fmt.Errorf("%s: missing", role)
	}
	t := &n.Tensors[n.op.Inputs[i]]
	if t.Data == nil || !slices.Contains(types, t.Type) {
		return nil, fmt.Errorf("%s: tensor %d (%s) is not a constant of type %s", role, n.op.Inputs[i], t.Type, types[0])
	}
	return t, nil
}

// integers returns a constant list of least to most numbers.
func (n *node) integers(i int, role string, least, most int) ([]int, error) {
	t, err := n.constant(i, role, tflite.Int32, tflite.Int64)
	if err != nil {
		return nil, err
	}
	if t.Elements() < least || t.Elements() > most {
		return nil, fmt.Errorf("%s: shape %v does not fit the input", role, t.Shape)
	}
	out := make([]int, t.Elements())
	for j := range out {
		v := int64(int32(binary.LittleEndian.Uint32(t.Data[4*j:])))
		if t.Type == tflite.Int64 {
			v = int64(binary.LittleEndian.Uint64(t.Data[8*j:]))
		}
		// Anything this large is beyond every shape, and sums of a few still fit 32 bits.
		out[j] = int(min(max(v, -4*tflite.MaxElements), 4*tflite.MaxElements))
	}
	return out, nil
}
