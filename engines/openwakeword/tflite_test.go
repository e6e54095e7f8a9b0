package openwakeword

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
	"github.com/piwwbench/piwwbench/engines/internal/tflite/tflitetest"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

type table = tflitetest.Table

// liteCodes are those of TensorFlow Lite's schema.
var liteCodes = map[string]int{
	"ADD": 0, "FULLY_CONNECTED": 9, "LOGISTIC": 14, "MUL": 18, "RELU": 19, "RELU6": 21, "RESHAPE": 22, "SOFTMAX": 25, "TANH": 28,
	"TRANSPOSE": 39, "MEAN": 40, "SUB": 41, "DIV": 42, "SQUEEZE": 43, "EXP": 47, "CAST": 53, "PRELU": 54, "MAXIMUM": 55,
	"MINIMUM": 57, "LESS": 58, "NEG": 59, "GREATER": 61, "GREATER_EQUAL": 62, "LESS_EQUAL": 63, "EXPAND_DIMS": 70, "LOG": 73,
	"SQRT": 75, "RSQRT": 76, "POW": 78, "SQUARE": 92, "LEAKY_RELU": 98, "SQUARED_DIFFERENCE": 99, "ABS": 101, "ELU": 111,
	"IF": 118, "WHILE": 119, "GELU": 150,
}

// A lite is a TensorFlow Lite head being written. Tensors and operators go to its latest subgraph.
type lite struct{ codes, buffers, subgraphs, tensors, operators []table }

func (l *lite) tensor(kind tflite.Type, data any, shape ...int32) int32 {
	t := table{0: shape, 1: int(kind)}
	if data != nil {
		raw, _ := binary.Append(nil, binary.LittleEndian, data)
		l.buffers = append(l.buffers, table{0: raw})
		t[2] = len(l.buffers)
	}
	l.tensors = append(l.tensors, t)
	return int32(len(l.tensors) - 1)
}

func (l *lite) floats(shape ...int32) int32 { return l.tensor(tflite.Float32, nil, shape...) }
func (l *lite) ints(v ...int32) int32       { return l.tensor(tflite.Int32, v, int32(len(v))) }
func (l *lite) scalar(v float32) int32      { return l.tensor(tflite.Float32, v) }

func (l *lite) op(name string, options table, output int32, inputs ...int32) int32 {
	l.operators = append(l.operators, table{0: len(l.codes), 1: inputs, 2: []int32{output}, 4: options})
	l.codes = append(l.codes, table{3: liteCodes[name]})
	return output
}

func (l *lite) end(output int32, inputs ...int32) {
	l.subgraphs = append(l.subgraphs, table{0: l.tensors, 1: inputs, 2: []int32{output}, 3: l.operators})
	l.tensors, l.operators = nil, nil
}

func (l *lite) file() []byte {
	return tflitetest.File(table{0: 3, 1: l.codes, 2: l.subgraphs, 4: append([]table{{}}, l.buffers...)})
}

func bits(v float32) int { return int(int32(math.Float32bits(v))) }

// A liteCase is a head of two embeddings, in which element i is liteInput(i). want gives element i of its output.
type liteCase struct {
	write func(l *lite, x int32) int32
	want  func(i int) float64
}

func liteInput(i int) float64 { return float64(i-80) / 8 }

func (c liteCase) file() []byte {
	l := &lite{}
	x := l.floats(1, 2, features.Size)
	l.end(c.write(l, x), x)
	return l.file()
}

// each applies an operator to every element, with any constants as its other inputs.
func each(name string, options table, f func(x float64) float64, constants ...float32) liteCase {
	return liteCase{func(l *lite, x int32) int32 {
		inputs := []int32{x}
		for _, v := range constants {
			inputs = append(inputs, l.scalar(v))
		}
		return l.op(name, options, l.floats(1, 2, features.Size), inputs...)
	}, func(i int) float64 { return f(liteInput(i)) }}
}

// compared compares every element with 2, which one of them equals.
func compared(name string, f func(x float64) bool) liteCase {
	return liteCase{func(l *lite, x int32) int32 {
		return l.op("CAST", nil, l.floats(1, 2, 96), l.op(name, nil, l.tensor(tflite.Bool, nil, 1, 2, 96), x, l.scalar(2)))
	}, func(i int) float64 { return map[bool]float64{true: 1}[f(liteInput(i))] }}
}

// litePicks is a dense layer whose two units take elements 1 and 95 of each row.
func litePicks(l *lite) int32 {
	weights := make([]float32, 2*96)
	weights[1], weights[96+95] = 1, 1
	return l.tensor(tflite.Float32, weights, 2, 96)
}

var liteOperators = map[string]liteCase{
	"ABS":      each("ABS", nil, math.Abs),
	"EXP":      each("EXP", nil, math.Exp),
	"LOG":      each("LOG", nil, math.Log),
	"SQRT":     each("SQRT", nil, math.Sqrt),
	"TANH":     each("TANH", nil, math.Tanh),
	"RSQRT":    each("RSQRT", nil, func(x float64) float64 { return 1 / math.Sqrt(x) }),
	"LOGISTIC": each("LOGISTIC", nil, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
	"NEG":      each("NEG", nil, func(x float64) float64 { return -x }),
	"SQUARE":   each("SQUARE", nil, func(x float64) float64 { return x * x }),
	"RELU":     each("RELU", nil, func(x float64) float64 { return max(x, 0) }),
	"RELU6":    each("RELU6", nil, func(x float64) float64 { return min(max(x, 0), 6) }),
	"ELU":      each("ELU", nil, func(x float64) float64 { return max(x, math.Exp(min(x, 0))-1) }),
	"PRELU":    each("PRELU", nil, func(x float64) float64 { return max(x, x/4) }, 0.25),
	"GELU":     each("GELU", nil, func(x float64) float64 { return x * math.Erfc(-x/math.Sqrt2) / 2 }),
	"GELU, approximate": each("GELU", table{0: 1}, func(x float64) float64 {
		return x / (1 + math.Exp(-1.5957691216*(x+0.044715*x*x*x)))
	}),
	"LEAKY_RELU":         each("LEAKY_RELU", table{0: bits(0.25)}, func(x float64) float64 { return max(x, x/4) }),
	"MAXIMUM":            each("MAXIMUM", nil, func(x float64) float64 { return max(x, 2) }, 2),
	"MINIMUM":            each("MINIMUM", nil, func(x float64) float64 { return min(x, 2) }, 2),
	"POW":                each("POW", nil, func(x float64) float64 { return x * x * x }, 3),
	"SQUARED_DIFFERENCE": each("SQUARED_DIFFERENCE", nil, func(x float64) float64 { return (x - 2) * (x - 2) }, 2),
	"ADD":                each("ADD", nil, func(x float64) float64 { return x + 2 }, 2),
	"SUB, RELU":          each("SUB", table{0: 1}, func(x float64) float64 { return max(x-2, 0) }, 2),
	"DIV, RELU_N1_TO_1":  each("DIV", table{0: 2}, func(x float64) float64 { return min(max(x/2, -1), 1) }, 2),
	"MUL, RELU6":         each("MUL", table{0: 3}, func(x float64) float64 { return min(max(x*2, 0), 6) }, 2),
	"GREATER":            compared("GREATER", func(x float64) bool { return x > 2 }),
	"GREATER_EQUAL":      compared("GREATER_EQUAL", func(x float64) bool { return x >= 2 }),
	"LESS":               compared("LESS", func(x float64) bool { return x < 2 }),
	"LESS_EQUAL":         compared("LESS_EQUAL", func(x float64) bool { return x <= 2 }),
	"FULLY_CONNECTED": {func(l *lite, x int32) int32 {
		return l.op("FULLY_CONNECTED", table{0: 1}, l.floats(2, 2), x, litePicks(l), l.tensor(tflite.Float32, []float32{1, 2}, 2))
	}, func(i int) float64 { return []float64{0, liteInput(95) + 2, liteInput(97) + 1, liteInput(191) + 2}[i] }},
	"FULLY_CONNECTED, no bias": {func(l *lite, x int32) int32 {
		return l.op("FULLY_CONNECTED", table{2: 1}, l.floats(1, 2, 2), x, litePicks(l), -1)
	}, func(i int) float64 { return liteInput([]int{1, 95, 97, 191}[i]) }},
	"MEAN": {func(l *lite, x int32) int32 {
		return l.op("MEAN", nil, l.floats(1, 96), x, l.ints(-2))
	}, func(i int) float64 { return liteInput(i + 48) }},
	"TRANSPOSE": {func(l *lite, x int32) int32 {
		return l.op("TRANSPOSE", nil, l.floats(96, 1, 2), x, l.ints(2, 0, 1))
	}, func(i int) float64 { return liteInput(i/2 + i%2*96) }},
	"SOFTMAX of pairs": {func(l *lite, x int32) int32 {
		x = l.op("EXPAND_DIMS", nil, l.floats(1, 1, 2, 96), x, l.ints(0))
		x = l.op("RESHAPE", nil, l.floats(96, 2, 1), x, l.ints(-1, 2, 1))
		return l.op("SOFTMAX", table{0: bits(1)}, l.floats(96, 2), l.op("SQUEEZE", nil, l.floats(96, 2), x))
	}, func(i int) float64 { return 1 / (1 + math.Exp(float64(1-i%2*2)/8)) }},
}

func compiledLite(t *testing.T, file []byte) (headStage, error) {
	s := &setup{files: map[string]string{"model": saved(t, "head.tflite", file)}}
	return build(s, "model", func(m *onnx.Model) (headStage, error) { return nativeHead(m, kernel.Best()) })
}

func TestTFLiteOperators(t *testing.T) {
	for name, c := range liteOperators {
		t.Run(name, func(t *testing.T) {
			h, err := compiledLite(t, c.file())
			must.OK(t, err)
			for i := range h.input {
				h.input[i] = float32(liteInput(i))
			}
			must.OK(t, h.run())
			if len(h.output) < 4 {
				t.Fatalf("got %v", h.output)
			}
			for i, v := range h.output {
				got, want := float64(v), c.want(i)
				if same := got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) < 1e-5*max(1, math.Abs(want)); !same {
					t.Fatalf("element %d: got %v, want %v", i, got, want)
				}
			}
		})
	}
}

// liteBranches gives the mean of its input less 10 if that mean is positive, and otherwise 10 over it.
func liteBranches() []byte {
	l := &lite{}
	x := l.floats(1, 1, features.Size)
	mean := l.op("MEAN", nil, l.floats(1, 1), x, l.ints(2))
	positive := l.op("GREATER", nil, l.tensor(tflite.Bool, nil, 1, 1), mean, l.scalar(0))
	l.end(l.op("IF", table{0: 2, 1: 1}, l.floats(1, 1), positive, mean, l.scalar(10)), x)
	// The branches number their tensors in another order than their inputs.
	ten, mean := l.floats(), l.floats(1, 1)
	l.end(l.op("DIV", nil, l.floats(1, 1), ten, mean), mean, ten)
	ten, mean = l.floats(), l.floats(1, 1)
	l.end(l.op("SUB", nil, l.floats(1, 1), mean, ten), mean, ten)
	return l.file()
}

func TestTFLiteIf(t *testing.T) {
	h, err := compiledLite(t, liteBranches())
	must.OK(t, err)
	for _, c := range [][2]float32{{3, -7}, {-2, -5}, {4, -6}} {
		copy(h.input, slices.Repeat(c[:1], features.Size))
		must.OK(t, h.run())
		if near := math.Abs(float64(h.output[0]-c[1])) < 1e-4; !near {
			t.Errorf("%v gave %v, want %v", c[0], h.output, c[1])
		}
	}
}

func TestTFLiteRefusals(t *testing.T) {
	for want, write := range map[string]func(l *lite, x int32) int32{
		"operator WHILE: not supported":             each("WHILE", nil, nil).write,
		"operator SOFTMAX: not supported":           each("SOFTMAX", table{0: bits(2)}, nil).write,
		"operator ADD: fused_activation_function 4": each("ADD", table{0: 4}, nil, 1).write,
		"operator IF: subgraph 0 is":                each("IF", nil, nil).write,
		"operator IF: subgraph 7 is":                each("IF", table{0: 7}, nil).write,
		"cannot become [5]":                         func(l *lite, x int32) int32 { return l.op("RESHAPE", nil, l.floats(5), x) },
		"is int8": func(l *lite, x int32) int32 {
			return l.op("FULLY_CONNECTED", nil, l.floats(2, 1), x, l.tensor(tflite.Int8, make([]int8, 96), 1, 96))
		},
		"operator FULLY_CONNECTED: not supported": func(l *lite, x int32) int32 { // shuffled weights
			return l.op("FULLY_CONNECTED", table{1: 1}, l.floats(2, 2), x, litePicks(l))
		},
		"operator TRANSPOSE: it is given 9 sizes": func(l *lite, x int32) int32 {
			return l.op("TRANSPOSE", nil, l.floats(1), x, l.ints(make([]int32, 9)...))
		},
	} {
		_, err := compiledLite(t, liteCase{write: write}.file())
		if err == nil || !strings.Contains(err.Error(), "head.tflite: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
