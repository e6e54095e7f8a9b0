package network

import (
	"errors"
	"fmt"
)

// A variable is the name of a tensor that lasts from one inference to the next.
type variable struct{ container, name string }

// callOnce runs the subgraph that gives the variables their first values.
func callOnce(n *node) (step, error) {
	index := n.op.Options.Int(0, 0)
	if index < 1 || index >= len(n.model.Subgraphs) || n.Subgraph != &n.model.Subgraphs[0] {
		return nil, fmt.Errorf("init_subgraph_index %d cannot be called from here", index)
	}
	g := n.compiler.graph(&n.model.Subgraphs[index])
	// Many calls of one subgraph would each prepare it again.
	if err := n.spend(len(g.Operators), 1000); err != nil {
		return nil, err
	}
	steps, err := g.compile()
	if err != nil {
		return nil, fmt.Errorf("subgraph %d: %w", index, err)
	}
	return func() {
		for _, s := range steps {
			s()
		}
		steps = nil
	}, nil
}

func varHandle(n *node) (step, error) { //nolint:unparam // the signature of every kernel
	v := variable{n.op.Options.String(0), n.op.Options.String(1)}
	if len(n.op.Outputs) != 1 || v.name == "" {
		return nil, errors.New("it needs one output and a shared_name")
	}
	n.handles[n.op.Outputs[0]] = v
	return nil, nil
}

func (n *node) variable() (variable, error) {
	if n.has(0) {
		if v, ok := n.handles[n.op.Inputs[0]]; ok {
			return v, nil
		}
	}
	return variable{}, errors.New("input 0 does not come from VAR_HANDLE")
}

func readVariable(n *node) (step, error) {
	v, err := n.variable()
	if err != nil {
		return nil, err
	}
	out, err := n.result()
	if err != nil {
		return nil, err
	}
	state := n.variables[v]
	if state == nil {
		return nil, fmt.Errorf("variable %.80q has been given no values", v.name)
	}
	if state.Type != out.Type || len(state.Data) != len(out.Data) {
		return nil, fmt.Errorf("variable %.80q has been given %s %v, not %s %v", v.name, state.Type, state.Shape, out.Type, out.Shape)
	}
	return func() { copy(out.Data, state.Data) }, nil
}

func assignVariable(n *node) (step, error) {
	v, err := n.variable()
	if err != nil {
		return nil, err
	}
	in, err := n.operand(1)
	if err != nil {
		return nil, err
	}
	if err := n.spend(len(in.Data)); err != nil {
		return nil, err
	}
	if n.variables[v] == nil {
		if err := n.reserve(len(in.Data)); err != nil {
			return nil, err
		}
		n.variables[v] = &Tensor{Type: in.Type, Shape: in.Shape, Data: make([]byte, len(in.Data))}
	}
	state := n.variables[v]
	if state.Type != in.Type || len(state.Data) != len(in.Data) {
		return nil, fmt.Errorf("variable %.80q changes from %s %v to %s %v", v.name, state.Type, state.Shape, in.Type, in.Shape)
	}
	return func() { copy(state.Data, in.Data) }, nil
}
