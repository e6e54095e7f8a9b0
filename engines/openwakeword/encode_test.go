package openwakeword

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

type message []byte

func (m message) bytes(field protowire.Number, b []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), b)
}

func (m message) text(field protowire.Number, texts ...string) message {
	for _, t := range texts {
		m = m.bytes(field, []byte(t))
	}
	return m
}

func (m message) ints(field protowire.Number, values ...int) message {
	for _, v := range values {
		m = protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(v))
	}
	return m
}

// encodeONNX returns a model's file.
func encodeONNX(m *onnx.Model) []byte {
	return message{}.ints(1, 8).bytes(7, encodeGraph(m.Graph, nil)).bytes(8, message{}.ints(2, m.Opset))
}

// encodeExternal keeps the float32 constants in a second file of the given name.
func encodeExternal(m *onnx.Model, name string) (model, weights []byte) {
	apart := &external{name: name}
	return message{}.ints(1, 8).bytes(7, encodeGraph(m.Graph, apart)).bytes(8, message{}.ints(2, m.Opset)), apart.data
}

type external struct {
	name string
	data []byte
}

func encodeGraph(g *onnx.Graph, apart *external) message {
	m := message{}.text(2, "graph")
	for _, n := range g.Nodes {
		node := message{}.text(1, n.Inputs...).text(2, n.Outputs...).text(4, n.Op)
		for _, name := range slices.Sorted(maps.Keys(n.Attributes)) {
			node = node.bytes(5, encodeAttribute(name, n.Attributes[name]))
		}
		m = m.bytes(1, node)
	}
	for _, name := range slices.Sorted(maps.Keys(g.Constants)) {
		m = m.bytes(5, encodeTensor(name, g.Constants[name], apart))
	}
	for i, v := range slices.Concat(g.Inputs, g.Outputs) {
		kind, shape, field := message{}.ints(1, int(v.Type)), message{}, protowire.Number(11)
		for _, size := range v.Shape {
			if size < 0 {
				shape = shape.bytes(1, message{}.text(2, "batch"))
			} else {
				shape = shape.bytes(1, message{}.ints(1, size))
			}
		}
		if v.Shape != nil {
			kind = kind.bytes(2, shape)
		}
		if i >= len(g.Inputs) {
			field = 12
		}
		m = m.bytes(field, message{}.text(1, v.Name).bytes(2, message{}.bytes(1, kind)))
	}
	return m
}

func encodeAttribute(name string, a onnx.Attribute) message {
	m := message{}.text(1, name)
	switch {
	case a.Graph != nil:
		return m.bytes(6, encodeGraph(a.Graph, nil)).ints(20, 5)
	case a.Tensor != nil:
		return m.bytes(5, encodeTensor("", a.Tensor, nil)).ints(20, 4)
	case a.Floats != nil:
		return message(protowire.AppendFixed32(protowire.AppendTag(m, 2, protowire.Fixed32Type), math.Float32bits(a.Floats[0]))).ints(20, 1)
	case slices.Contains([]string{"axes", "perm", "kernel_shape", "strides", "pads", "dilations", "value_ints"}, name):
		return m.ints(8, a.Ints...).ints(20, 7)
	case a.Ints != nil:
		return m.ints(3, a.Ints...).ints(20, 2)
	}
	return m.text(4, a.Text).ints(20, 3)
}

func encodeTensor(name string, t *onnx.Tensor, apart *external) message {
	m := message{}.ints(1, t.Shape...).ints(2, int(t.Type)).text(8, name)
	if t.Type != onnx.Float32 {
		for _, v := range t.Data {
			m = m.ints(7, int(v))
		}
		return m
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, t.Data)
	if apart == nil {
		return m.bytes(9, raw)
	}
	for _, pair := range [][2]string{{"location", apart.name}, {"offset", strconv.Itoa(len(apart.data))}, {"length", strconv.Itoa(len(raw))}} {
		m = m.bytes(13, message{}.text(1, pair[0]).text(2, pair[1]))
	}
	apart.data = append(apart.data, raw...)
	return m.ints(14, 1)
}
