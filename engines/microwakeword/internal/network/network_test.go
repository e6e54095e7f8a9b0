package network

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
	"github.com/piwwbench/piwwbench/engines/internal/tflite"
	"github.com/piwwbench/piwwbench/engines/internal/tflite/tflitetest"
)

type fields = tflitetest.Table

// Codes of operators.
const (
	opAdd, opAveragePool, opConcatenation, opConv, opDepthwise = 0, 1, 2, 3, 4
	opFullyConnected, opLogistic, opMaxPool, opMul, opSoftmax  = 9, 14, 17, 18, 25
	opPad, opMean, opStridedSlice, opPack, opSplit, opQuantize = 34, 40, 45, 83, 102, 114
	opDequantize                                               = 6
)

// A tensor is int8 unless its data is []int32, or []float32 (which is nil for a result).
type tensor struct {
	shape []int32
	scale float32
	zero  int64
	data  any
}

func plain(shape ...int32) tensor { return tensor{shape: shape, scale: 1} }
func list(v ...int32) tensor      { return tensor{shape: []int32{int32(len(v))}, data: v} }

func floats(shape ...int32) tensor { return tensor{shape: shape, data: []float32(nil)} }

func (t tensor) with(v ...int8) tensor { t.data = v; return t }

func (t tensor) on(scale float32, zero int64) tensor { t.scale, t.zero = scale, zero; return t }

// single makes a model of one operator. Its input is the first tensor, and its output the last.
func single(code int, options fields, inputs []tensor, outputs ...tensor) []byte {
	all := slices.Concat(inputs, outputs)
	var indices []int32
	for i := range all {
		indices = append(indices, int32(i))
	}
	return chain(all, link{code, options, indices[:len(inputs)], indices[len(inputs):]})
}

// A link is an operator, with the indices of its tensors.
type link struct {
	code            int
	options         fields
	inputs, outputs []int32
}

// chain is like single, for several operators.
func chain(all []tensor, links ...link) []byte {
	var tensors, buffers, codes, ops []fields
	for i, t := range all {
		kind := tflite.Int8
		switch t.data.(type) {
		case []int32:
			kind = tflite.Int32
		case []float32:
			kind = tflite.Float32
		}
		buffer := fields{}
		if t.data != nil {
			buffer[0], _ = binary.Append(nil, binary.LittleEndian, t.data)
		}
		tensors = append(tensors, fields{0: t.shape, 1: int(kind), 2: i, 4: fields{2: []float32{t.scale}, 3: []int64{t.zero}}})
		buffers = append(buffers, buffer)
	}
	for i, l := range links {
		codes = append(codes, fields{3: l.code})
		ops = append(ops, fields{0: i, 1: l.inputs, 2: l.outputs, 4: l.options})
	}
	graph := fields{0: tensors, 1: []int32{0}, 2: []int32{int32(len(all) - 1)}, 3: ops}
	return tflitetest.File(fields{0: 3, 1: codes, 2: []fields{graph}, 4: buffers})
}

func load(file []byte) (*Network, error) {
	m, err := tflite.Parse(file)
	if err != nil {
		return nil, err
	}
	return New(m)
}

var (
	input  = []int8{1, -2, 3, 4, -5, 6}
	matrix = plain(2, 3)
	column = plain(1, 3, 1, 2)
)

var operators = []struct {
	name  string
	model []byte
	want  []int8
}{
	{"add with ReLU", single(opAdd, fields{0: tflite.Relu}, []tensor{matrix, plain(3).on(2, 1).with(1, 2, 3)}, matrix.on(1, 10)), []int8{11, 10, 17, 14, 10, 20}},
	{"mul saturates", single(opMul, nil, []tensor{matrix, plain(2, 1).with(2, 30)}, matrix), []int8{2, -4, 6, 120, -128, 127}},
	{"padded average", single(opAveragePool, fields{1: 1, 2: 2, 3: 1, 4: 2}, []tensor{plain(1, 3, 2, 1)}, plain(1, 2, 2, 1)), []int8{2, 1, -5, 6}},
	{"average rounds away", single(opAveragePool, fields{0: 1, 1: 2, 2: 1, 3: 2, 4: 1}, []tensor{plain(1, 1, 6, 1)}, plain(1, 1, 3, 1)), []int8{-1, 4, 1}},
	{"max pool", single(opMaxPool, fields{0: 1, 1: 1, 2: 1, 3: 1, 4: 2}, []tensor{column}, plain(1, 2, 1, 2)), []int8{3, 4, 3, 6}},
	{"mean", single(opMean, nil, []tensor{matrix, list(-1)}, plain(2).on(0.125, 0)), []int8{5, 13}},
	{"pad", single(opPad, nil, []tensor{matrix.on(1, 9), list(0, 0, 1, 0)}, plain(2, 4).on(1, 9)), []int8{9, 1, -2, 3, 9, 4, -5, 6}},
	{"pack", single(opPack, fields{1: -1}, []tensor{plain(6), plain(6).with(7, 7, 7, 8, 8, 8)}, plain(6, 2)), []int8{1, 7, -2, 7, 3, 7, 4, 8, -5, 8, 6, 8}},
	{"concatenate", single(opConcatenation, fields{0: 1}, []tensor{matrix, plain(2, 1).with(8, 9)}, plain(2, 4)), []int8{1, -2, 3, 8, 4, -5, 6, 9}},
	{"split", single(opSplit, nil, []tensor{matrix, list(1, -1), list(1)}, plain(2, 1), plain(2, 2)), []int8{-2, 3, -5, 6}},
	{"slice backwards", single(opStridedSlice, fields{1: 2, 4: 1}, []tensor{matrix, list(1, -1), list(2, 0), list(1, -2)}, plain(2)), []int8{6, 4}},
	{"padded convolution", single(opConv, fields{1: 1, 2: 1}, []tensor{column.on(1, 1), plain(1, 2, 1, 2).with(1, 2, 3, 4), list(10)}, plain(1, 3, 1, 1)), []int8{22, 20, 14}},
	{"dilated depthwise", single(opDepthwise, fields{0: 1, 1: 1, 2: 1, 6: 2}, []tensor{column, plain(1, 2, 1, 4).with(1, 2, 3, 4, 1, 0, 0, 1)}, plain(1, 1, 1, 4)), []int8{-4, 2, -6, -2}},
	{"dense without bias", single(opFullyConnected, nil, []tensor{matrix, plain(1, 3).with(1, 2, 3)}, plain(2, 1)), []int8{6, 12}},
	{"logistic", single(opLogistic, nil, []tensor{matrix}, matrix.on(1.0/256, -128)), []int8{59, -97, 116, 123, -126, 127}},
	// The values are 0, -1.5, 1 and 1.5, -3, 2.5. Each row gains one and loses its first.
	{"through float32", chain(
		[]tensor{matrix.on(0.5, 1), floats(2, 3), {shape: []int32{2, 1}, data: []float32{1000, -0.4}}, floats(2, 4), list(0, 1), list(2, 4), list(1, 1), floats(2, 3), matrix.on(1, 10)},
		link{opDequantize, nil, []int32{0}, []int32{1}},
		link{opConcatenation, fields{0: 1}, []int32{1, 2}, []int32{3}},
		link{opStridedSlice, nil, []int32{3, 4, 5, 6}, []int32{7}},
		link{opQuantize, nil, []int32{7}, []int32{8}},
	), []int8{8, 11, 127, 7, 13, 10}},
	// 1/4 becomes 1/2, which rounds to 1, and is halved and rounded again.
	{"rounding twice", single(opQuantize, nil, []tensor{matrix}, matrix.on(4, 0)), []int8{1, -1, 1, 1, -1, 2}},
}

func TestOperators(t *testing.T) {
	for _, c := range operators {
		n, err := load(c.model)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		for i, v := range input {
			n.Input.Data[i] = byte(v)
		}
		if allocations := testing.AllocsPerRun(2, n.Run); allocations != 0 {
			t.Errorf("%s: %g allocations", c.name, allocations)
		}
		var got []int8
		for _, b := range n.Output.Data {
			got = append(got, int8(b))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	large := plain(1, 1000, 1000, 1)
	for want, model := range map[string][]byte{
		"operator 0 (SOFTMAX) is not supported": single(opSoftmax, nil, []tensor{matrix}, matrix),
		"(ADD): fused_activation_function 4":    single(opAdd, fields{0: 4}, []tensor{matrix, plain(1).with(1)}, matrix),
		"read before it is written":             single(opAdd, nil, []tensor{matrix, matrix}, matrix),
		"is int32, not int8":                    single(opAdd, nil, []tensor{matrix, list(1)}, matrix),
		"but the inputs give [2 3]":             single(opQuantize, nil, []tensor{matrix}, plain(6)),
		"input: a tensor is float32":            single(opQuantize, nil, []tensor{floats(2, 3)}, matrix),
		"output: a tensor is float32":           single(opDequantize, nil, []tensor{matrix}, floats(2, 3)),
		"(ADD): a tensor is float32":            single(opAdd, nil, []tensor{matrix, matrix.with(input...)}, floats(2, 3)),
		"one positive scale":                    single(opQuantize, nil, []tensor{matrix}, matrix.on(0, 0)),
		"zero_point 200":                        single(opQuantize, nil, []tensor{matrix}, matrix.on(1, 200)),
		"working memory":                        single(opQuantize, nil, []tensor{plain(5000, 5000)}, matrix),
		"operations for one inference":          single(opMaxPool, fields{1: 1, 2: 1, 3: 9, 4: 9}, []tensor{large}, large),
	} {
		if _, err := load(model); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, c := range operators {
		f.Add(c.model)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if n, err := load(file); err == nil {
			n.Run()
			if len(n.Output.Data) != dims.Product(n.Output.Shape) {
				t.Errorf("%d values for shape %v", len(n.Output.Data), n.Output.Shape)
			}
		}
	})
}
