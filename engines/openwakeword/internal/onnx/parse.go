package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// Limits that bound the time and memory that any file can take.
const (
	maxItems = 1 << 16
	maxDepth = 8
)

// MaxRank is the most dimensions that a tensor may have.
const MaxRank = 8

type parser struct {
	external        func(name string) ([]byte, error)
	items, elements int
}

// Parse reads a model. external gets the content of a file that the model names.
// The numbers in this file are those of the fields in onnx.proto.
func Parse(data []byte, external func(name string) ([]byte, error)) (*Model, error) {
	p, m := &parser{external: external}, &Model{}
	err := fields("model", data, func(f field) (err error) {
		switch f.number {
		case 7:
			m.Graph, err = p.graph(f.bytes, 0)
		case 8:
			var domain string
			var version int
			err = fields("operator set", f.bytes, func(f field) error {
				if f.number == 1 {
					domain = string(f.bytes)
				} else {
					version = whole(f.value)
				}
				return nil
			})
			if standard(domain) {
				m.Opset = version
			}
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case m.Graph == nil:
		return nil, errors.New("it is no ONNX model: it has no graph")
	case m.Opset < 1:
		return nil, errors.New("it is truncated or damaged: it has no opset_import")
	}
	return m, nil
}

func standard(domain string) bool { return domain == "" || domain == "ai.onnx" }

// each is fields with a budget for the whole model.
func (p *parser) each(name string, message []byte, visit func(field) error) error {
	return fields(name, message, func(f field) error {
		if p.items++; p.items > 4*maxItems {
			return fmt.Errorf("it has more than %d fields", 4*maxItems)
		}
		return visit(f)
	})
}

func (p *parser) graph(message []byte, depth int) (*Graph, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("its graphs are nested more than %d deep", maxDepth)
	}
	g := &Graph{Constants: map[string]*Tensor{}}
	err := p.each("graph", message, func(f field) error {
		switch f.number {
		case 1:
			n, err := p.node(f.bytes, depth)
			g.Nodes = append(g.Nodes, n)
			return err
		case 5:
			name, t, err := p.tensor(f.bytes)
			g.Constants[name] = t
			return err
		case 11, 12:
			list := &g.Inputs
			if f.number == 12 {
				list = &g.Outputs
			}
			v, err := p.value(f.bytes)
			*list = append(*list, v)
			return err
		}
		return nil
	})
	g.Inputs = slices.DeleteFunc(g.Inputs, func(v Value) bool { return g.Constants[v.Name] != nil })
	return g, err
}

func (p *parser) node(message []byte, depth int) (Node, error) {
	n := Node{Attributes: map[string]Attribute{}}
	var domain string
	err := p.each("node", message, func(f field) error {
		switch f.number {
		case 1:
			n.Inputs = append(n.Inputs, string(f.bytes))
		case 2:
			n.Outputs = append(n.Outputs, string(f.bytes))
		case 4:
			n.Op = string(f.bytes)
		case 5:
			name, a, err := p.attribute(f.bytes, depth)
			n.Attributes[name] = a
			return err
		case 7:
			domain = string(f.bytes)
		}
		return nil
	})
	if !standard(domain) {
		n.Op = domain + "." + n.Op
	}
	return n, err
}

func (p *parser) attribute(message []byte, depth int) (name string, a Attribute, err error) {
	var kind uint64
	err = p.each("attribute", message, func(f field) (err error) {
		switch f.number {
		case 1:
			name = string(f.bytes)
		case 2, 7:
			a.Floats = appendFloats(a.Floats, f.bytes)
		case 3, 8:
			a.Ints, err = f.appendInts(a.Ints)
		case 4:
			a.Text = string(f.bytes)
		case 5:
			_, a.Tensor, err = p.tensor(f.bytes)
		case 6:
			a.Graph, err = p.graph(f.bytes, depth+1)
		case 20:
			kind = f.value
		}
		return err
	})
	// A writer may leave out a number that is zero.
	switch {
	case kind == 1 && a.Floats == nil:
		a.Floats = []float32{0}
	case kind == 2 && a.Ints == nil:
		a.Ints = []int{0}
	}
	return name, a, err
}

func (p *parser) value(message []byte) (v Value, err error) {
	err = errors.Join(
		p.within(message, []int{1}, func(f field) error {
			v.Name = string(f.bytes)
			return nil
		}),
		p.within(message, []int{2, 1, 1}, func(f field) error {
			v.Type = Type(whole(f.value))
			return nil
		}),
		p.within(message, []int{2, 1, 2, anyField}, func(dimension field) error {
			v.Shape = append(v.Shape, -1)
			return p.within(dimension.bytes, []int{1}, func(f field) error {
				v.Shape[len(v.Shape)-1] = whole(f.value)
				return nil
			})
		}))
	return v, err
}

// anyField stands for every number in a path. No field has it.
const anyField = 0

// within visits the fields that lie down a path of field numbers.
func (p *parser) within(message []byte, path []int, visit func(field) error) error {
	return p.each("input or output", message, func(f field) error {
		switch {
		case path[0] != anyField && path[0] != int(f.number):
			return nil
		case len(path) == 1:
			return visit(f)
		}
		return p.within(f.bytes, path[1:], visit)
	})
}

func (p *parser) tensor(message []byte) (name string, t *Tensor, err error) {
	t = &Tensor{}
	var raw []byte
	var ints []int
	where := map[string]string{}
	err = p.each("tensor", message, func(f field) (err error) {
		switch f.number {
		case 1:
			t.Shape, err = f.appendInts(t.Shape)
		case 2:
			t.Type = Type(whole(f.value))
		case 4:
			t.Data = appendFloats(t.Data, f.bytes)
		case 5, 7:
			if t.Type == Int32 || t.Type == Int64 || t.Type == Bool {
				ints, err = f.appendInts(ints)
			}
		case 8:
			name = string(f.bytes)
		case 9:
			raw = f.bytes
		case 13:
			var pair [3]string
			err = p.each("external data", f.bytes, func(f field) error {
				pair[min(f.number, 2)] = string(f.bytes)
				return nil
			})
			where[pair[1]] = pair[2]
		}
		return err
	})
	if err == nil && where["location"] != "" {
		raw, err = p.fetch(where)
	}
	if err == nil {
		err = p.fill(t, raw, ints)
	}
	if err != nil {
		return "", nil, fmt.Errorf("tensor %q: %w", name, err)
	}
	return name, t, nil
}

func (p *parser) fetch(where map[string]string) ([]byte, error) {
	data, err := p.external(where["location"])
	if err != nil {
		return nil, fmt.Errorf("its weights are in another file: %w", err)
	}
	for _, key := range []string{"offset", "length"} {
		if where[key] == "" {
			continue
		}
		n, err := strconv.Atoi(where[key])
		if err != nil || n < 0 || n > len(data) {
			return nil, fmt.Errorf("%s is truncated: it ends before the %s %s", where["location"], key, where[key])
		}
		if key == "offset" {
			data = data[n:]
		} else {
			data = data[:n]
		}
	}
	return data, nil
}

func (p *parser) fill(t *Tensor, raw []byte, ints []int) error {
	count, err := Elements(t.Shape)
	if err != nil {
		return err
	}
	// Tensors can share one stretch of an external file, so its size bounds nothing.
	if p.elements += count; p.elements > MaxBytes/4 {
		return errTooLarge
	}
	if !slices.Contains([]Type{Float32, Int32, Int64, Bool}, t.Type) {
		t.Data = nil
		return nil
	}
	if raw != nil {
		t.Data = Decode(t.Type, raw)
	}
	for _, v := range ints {
		t.Data = append(t.Data, float32(v))
	}
	if len(t.Data) != count {
		return fmt.Errorf("it has %d values, and its shape %v needs %d", len(t.Data), t.Shape, count)
	}
	return nil
}

// Elements is the number of positions in a shape, which it checks against the limits.
func Elements(shape []int) (int, error) {
	if len(shape) > MaxRank {
		return 0, fmt.Errorf("a shape has %d dimensions, and the limit is %d", len(shape), MaxRank)
	}
	count := 1
	for _, size := range shape {
		if size < 1 || size > MaxBytes/4/count {
			if size == 0 && len(shape) == 1 {
				return 0, nil // the shape of a scalar, or an empty list of axes
			}
			return 0, fmt.Errorf("the shape %v is empty or too large", shape)
		}
		count *= size
	}
	return count, nil
}

// Decode reads little-endian elements of one of the four types.
func Decode(t Type, raw []byte) []float32 {
	size := map[Type]int{Float32: 4, Int32: 4, Int64: 8, Bool: 1}[t]
	data := make([]float32, 0, len(raw)/size)
	if t == Float32 {
		return appendFloats(data, raw)
	}
	for ; len(raw) >= size; raw = raw[size:] {
		switch t {
		case Int32:
			data = append(data, float32(int32(binary.LittleEndian.Uint32(raw))))
		case Int64:
			data = append(data, float32(whole(binary.LittleEndian.Uint64(raw))))
		default:
			data = append(data, float32(min(raw[0], 1)))
		}
	}
	return data
}
