package openwakeword

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/internal/tflite"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/head"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// A draft is a head being written, whose input "x" is 3 embeddings.
type draft struct {
	onnx.Graph
	random *rand.Rand
}

type with = map[string]any

func (d *draft) op(op string, options with, inputs ...string) string {
	n := onnx.Node{Op: op, Inputs: inputs, Outputs: []string{fmt.Sprint("n", d.random.Uint32())}, Attributes: map[string]onnx.Attribute{}}
	for name, option := range options {
		switch v := option.(type) {
		case int:
			n.Attributes[name] = onnx.Attribute{Ints: []int{v}}
		case []int:
			n.Attributes[name] = onnx.Attribute{Ints: v}
		case string:
			n.Attributes[name] = onnx.Attribute{Text: v}
		case float64:
			n.Attributes[name] = onnx.Attribute{Floats: []float32{float32(v)}}
		case func(*draft) string:
			branch := &draft{onnx.Graph{Constants: map[string]*onnx.Tensor{}}, d.random}
			branch.Outputs = []onnx.Value{{Name: v(branch), Type: onnx.Float32}}
			n.Attributes[name] = onnx.Attribute{Graph: &branch.Graph}
		}
	}
	d.Nodes = append(d.Nodes, n)
	return n.Outputs[0]
}

func (d *draft) constant(t onnx.Type, shape []int, data ...float32) string {
	name := fmt.Sprint("c", d.random.Uint32())
	d.Constants[name] = &onnx.Tensor{Type: t, Shape: shape, Data: data}
	return name
}

func (d *draft) ints(values ...float32) string {
	return d.constant(onnx.Int64, []int{len(values)}, values...)
}

func (d *draft) scalar(v float32) string { return d.constant(onnx.Float32, nil, v) }

func (d *draft) weights(shape ...int) string {
	count, _ := onnx.Elements(shape)
	data := make([]float32, count)
	for i := range data {
		data[i] = d.random.Float32() - 0.5
	}
	return d.constant(onnx.Float32, shape, data...)
}

func written(opset int, write func(*draft) string) *onnx.Model {
	d := &draft{onnx.Graph{Constants: map[string]*onnx.Tensor{}}, rand.New(rand.NewPCG(3, 4))}
	d.Inputs = []onnx.Value{{Name: "x", Type: onnx.Float32, Shape: []int{-1, 3, features.Size}}}
	d.Outputs = []onnx.Value{{Name: write(d), Type: onnx.Float32}}
	return &onnx.Model{Opset: opset, Graph: &d.Graph}
}

func saved(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must.OK(t, os.WriteFile(path, content, 0o644))
	return path
}

func small(d *draft) string {
	return d.op("Sigmoid", nil, d.op("Gemm", nil, d.op("Flatten", nil, "x"), d.weights(288, 1)))
}

// drafts use every operator, in the forms that exporters write.
var drafts = map[string]*onnx.Model{
	"functions": written(13, func(d *draft) string {
		positive := d.op("Add", nil, d.op("Abs", nil, "x"), d.scalar(0.5))
		parts := []string{d.op("LeakyRelu", with{"alpha": 0.3}, "x"), d.op("Clip", nil, "x", "", d.scalar(0.2)), d.op("Pow", nil, positive, d.scalar(1.5))}
		for _, op := range []string{"Erf", "Exp", "Tanh", "Neg", "Relu", "Sigmoid", "Identity", "Dropout"} {
			parts = append(parts, d.op(op, nil, "x"))
		}
		for _, op := range []string{"Log", "Sqrt", "Reciprocal"} {
			parts = append(parts, d.op(op, nil, positive))
		}
		return d.op("Concat", with{"axis": -1}, parts...)
	}),
	"activations": written(20, func(d *draft) string {
		x := d.op("Dropout", nil, d.op("Mul", nil, "x", d.scalar(4)), d.scalar(0.5), d.op("Cast", with{"to": 9}, d.scalar(0)))
		return d.op("Concat", with{"axis": 1}, d.op("Elu", nil, x), d.op("Elu", with{"alpha": 0.3}, x),
			d.op("Gelu", nil, x), d.op("Gelu", with{"approximate": "tanh"}, x), d.op("PRelu", nil, x, d.weights(96)))
	}),
	"broadcasts": written(16, func(d *draft) string {
		var parts []string
		for _, op := range []string{"Add", "Sub", "Mul", "Max", "Min"} {
			parts = append(parts, d.op(op, nil, d.weights(2, 3, 1), "x"))
		}
		for _, op := range []string{"Greater", "GreaterOrEqual", "Less", "LessOrEqual"} {
			parts = append(parts, d.op("Cast", with{"to": 1}, d.op(op, nil, d.op("Relu", nil, "x"), d.op("Relu", nil, d.weights(2, 1, 96)))))
		}
		return d.op("Div", nil, d.op("Concat", with{"axis": 1}, parts...), d.scalar(3))
	}),
	"dense": written(13, func(d *draft) string {
		rows := d.op("Flatten", with{"axis": 2}, d.op("MatMul", nil, "x", d.op("Transpose", nil, d.weights(37, 96))))
		return d.op("Gemm", with{"alpha": 0.5, "beta": 2.0, "transB": 1}, rows, d.weights(5, 37), d.weights(1, 5))
	}),
	"normalisation": written(17, func(d *draft) string {
		x := d.op("LayerNormalization", with{"epsilon": 0.01}, "x", d.weights(96), d.weights(96))
		x = d.op("LayerNormalization", with{"axis": 1}, x, d.weights(3, 96))
		return d.op("Softmax", nil, d.op("BatchNormalization", nil, x, d.weights(3), d.weights(3), d.weights(3), d.op("Abs", nil, d.weights(3))))
	}),
	"opset 9": written(9, func(d *draft) string {
		x := d.op("Unsqueeze", with{"axes": []int{0, 4}}, d.op("Clip", with{"min": -0.1, "max": 0.4}, "x"))
		x = d.op("ReduceMean", with{"axes": []int{2}, "keepdims": 0}, d.op("Softmax", with{"axis": 2}, x))
		return d.op("Mul", nil, d.op("Squeeze", nil, x), d.scalar(100))
	}),
	"computed shapes": written(18, func(d *draft) string {
		batch := d.op("Unsqueeze", nil, d.op("Gather", nil, d.op("Shape", nil, "x"), d.constant(onnx.Int64, nil, 0)), d.ints(0))
		x := d.op("Reshape", nil, "x", d.op("Concat", with{"axis": 0}, batch, d.ints(0, -1), d.op("Constant", with{"value_ints": []int{8}})))
		x = d.op("Gather", with{"axis": 2}, d.op("Transpose", with{"perm": []int{0, 3, 1, 2}}, x), d.ints(-1, 0))
		return d.op("Add", nil, d.op("Squeeze", nil, d.op("ReduceMean", nil, x, d.ints(1)), d.ints(1)), d.op("ReduceMean", nil, "x"))
	}),
	"convolutions in time": written(13, func(d *draft) string {
		x := d.op("Reshape", nil, "x", d.ints(1, 12, 24))
		return d.op("Concat", with{"axis": 2},
			d.op("Conv", with{"pads": []int{1, 1}}, x, d.weights(6, 12, 3), d.weights(6)),
			d.op("Conv", with{"pads": []int{4, 0}, "dilations": []int{2}, "group": 3}, x, d.weights(6, 4, 3), d.weights(6)),
			d.op("Conv", with{"auto_pad": "SAME_LOWER", "strides": []int{5}}, x, d.weights(6, 12, 7)),
			d.op("Conv", with{"auto_pad": "SAME_UPPER"}, d.op("Conv", with{"group": 12}, x, d.weights(12, 1, 5)), d.weights(6, 12, 2)))
	}),
	"convolutions and pools in two dimensions": written(13, func(d *draft) string {
		x := d.op("Conv", with{"pads": []int{1, 2, 2, 0}, "strides": []int{1, 3}}, d.op("Unsqueeze", nil, "x", d.ints(1)), d.weights(19, 1, 2, 5), d.weights(19))
		padded := with{"kernel_shape": []int{3, 2}, "pads": []int{1, 0, 1, 1}, "strides": []int{2, 2}}
		parts := []string{
			d.op("MaxPool", padded, x), d.op("AveragePool", padded, x), d.op("GlobalAveragePool", nil, x),
			d.op("AveragePool", with{"kernel_shape": []int{2, 3}, "auto_pad": "SAME_UPPER", "count_include_pad": 1}, x),
		}
		for i, part := range parts {
			parts[i] = d.op("Flatten", nil, part)
		}
		return d.op("Concat", with{"axis": 1}, parts...)
	}),
	"attention": written(18, func(d *draft) string {
		x := d.op("Reshape", nil, "x", d.ints(1, 4, 6, 12))
		keys := d.op("Transpose", with{"perm": []int{0, 1, 3, 2}}, d.op("Slice", nil, x, d.ints(1), d.ints(1<<30), d.ints(-2)))
		values := d.op("Slice", nil, x, d.ints(-5, 1), d.ints(6, -1), d.ints(2, 3), d.ints(1, 3))
		return d.op("Slice", nil, d.op("MatMul", nil, d.op("Softmax", nil, d.op("MatMul", nil, x, keys)), values), d.ints(-1<<30, 1), d.ints(1, 3))
	}),
	"branches": written(13, func(d *draft) string {
		first := small(d)
		return d.op("If", with{"then_branch": small, "else_branch": func(d *draft) string { return d.op("Identity", nil, first) }},
			d.op("GreaterOrEqual", nil, first, d.scalar(0.5)))
	}),
}

func TestOperatorsAgreeWithONNXRuntime(t *testing.T) {
	for name, m := range drafts {
		t.Run(name, func(t *testing.T) {
			options := "class=0,model=" + saved(t, "head.onnx", encodeONNX(m))
			native, peer := opened(t, options).heads[0], opened(t, options+",runtime=onnx").heads[0]
			random := rand.New(rand.NewPCG(5, 6))
			for range 8 {
				for i := range native.input {
					native.input[i] = 2*random.Float32() - 1
				}
				copy(peer.input, native.input)
				must.OK(t, native.run())
				must.OK(t, peer.run())
				if !slices.EqualFunc(native.output, peer.output, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
					t.Fatalf("got %v\nwant %v", native.output, peer.output)
				}
			}
		})
	}
}

func described(t *testing.T, options string) (engines.Info, error) {
	testenv.Engines(t, "openwakeword")
	spec, err := engines.ParseSpec("openwakeword:" + options)
	must.OK(t, err)
	return describe(engines.Config{Keyword: "alexa", Home: disk.Home(), Options: spec.Options})
}

func TestExternalWeights(t *testing.T) {
	m := written(13, small)
	model, weights := encodeExternal(m, "head.onnx.data")
	path := saved(t, "head.onnx", model)
	if _, err := described(t, "model="+path); err == nil || !strings.Contains(err.Error(), "head.onnx.data: no such file") {
		t.Errorf("without its weights: got %v", err)
	}
	must.OK(t, os.WriteFile(path+".data", weights, 0o644))
	steps := frames(t, "alexa/0.flac")[:30]
	if got, want := scores(t, opened(t, "model="+path), steps), scores(t, opened(t, "model="+saved(t, "whole.onnx", encodeONNX(m))), steps); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	// Retraining changes only the weights' file, and stored results must not outlive that.
	if info, err := described(t, "model="+path); err != nil || info.Files["model_weights_1"] == "" {
		t.Errorf("got %v, %v", info.Files, err)
	}
}

func TestRefusals(t *testing.T) {
	testenv.Engines(t, "openwakeword")
	installed := func(name string) string { return filepath.Join(disk.EngineDir(disk.Home(), "openwakeword"), name) }
	alexa, err := os.ReadFile(installed("alexa" + headSuffix))
	must.OK(t, err)
	huge := saved(t, "huge.onnx", nil)
	must.OK(t, os.Truncate(huge, onnx.MaxBytes+1))
	model := func(write func(*draft) string) string {
		return "model=" + saved(t, "my.onnx", encodeONNX(written(13, write)))
	}
	changed := func(name string, change func(*onnx.Graph)) string {
		m, err := onnx.Load(installed(name))
		must.OK(t, err)
		change(m.Graph)
		return saved(t, name, encodeONNX(m))
	}
	outside, _ := encodeExternal(written(13, small), "../secret")
	softsign := model(func(d *draft) string { return d.op("Softsign", nil, small(d)) })
	for options, want := range map[string]string{
		"model=" + saved(t, "cut.onnx", alexa[:len(alexa)/2]): `cut.onnx: it is truncated .* field 7 of its model`,
		"model=" + saved(t, "end.onnx", alexa[:len(alexa)-4]): `end.onnx: it is truncated .* opset_import`,
		"model=" + saved(t, "onnx.tflite", alexa):             `onnx.tflite: `,
		"model=" + saved(t, "empty.onnx", nil):                `empty.onnx: it is empty`,
		"model=" + saved(t, "out.onnx", outside):              `outside the model's folder`,
		"model=" + huge:                                       `huge.onnx: it is larger than the limit of 64 MB`,
		"model=" + t.TempDir():                                `it is not a file`,
		"model=nowhere.onnx":                                  `bad option: model: .*nowhere.onnx`,
		"model=" + installed("embedding_model.onnx"):          `its input is float32 of the shape \[-1 76 32 1\]`,
		"embedding=" + installed("melspectrogram.onnx"):       `melspectrogram.onnx: its input has the shape`,
		"melspectrogram=" + installed("embedding_model.onnx"): `embedding_model.onnx: it has \d+ operators`,
		"runtime=tensorrt":                                    `use native or onnx`,
		"library=" + huge:                                     `goes with runtime=onnx`,
		"class=1":                                             `has 1 outputs`,
		softsign:                                              `my.onnx: operator Softsign: not supported by the native runtime; try runtime=onnx`,

		"model=" + saved(t, "lfs.onnx", []byte("version https://git-lfs.github.com/spec/v1\n")):              `Git LFS pointer`,
		"model=" + saved(t, "page.tflite", []byte("\n\n<!DOCTYPE html>")):                                    `a web page`,
		"model=" + testenv.Data(t, "data/models/microwakeword/v2/alexa.tflite"):                              `\[1 3 40\].* try microwakeword:model=`,
		"model=" + testenv.Data(t, "data/models/microwakeword/v2/alexa.json"):                                `alexa.json: .* try microwakeword:model=`,
		"model=" + saved(t, "lite.onnx", liteBranches()):                                                     `lite.onnx: .* must end in .tflite`,
		model(func(d *draft) string { return d.op("ReduceMean", nil, "x", d.ints(make([]float32, 9)...)) }):  `operator ReduceMean: it is given 9 sizes`,
		model(func(d *draft) string { return d.op("Dropout", nil, "x", "", d.constant(onnx.Bool, nil, 1)) }): `operator Dropout: training_mode`,
		model(func(d *draft) string { return d.op("Sigmoid", nil, "x") }):                                    `has 288 outputs: choose .* class=`,
		model(func(d *draft) string { return d.op("Sub", nil, small(d), d.scalar(2)) }):                      `my.onnx gave -.* no score from 0 to 1`,
		model(func(d *draft) string { return d.op("MatMul", nil, "x", d.weights(95, 1)) }):                   `operator MatMul: the shapes`,
		model(func(d *draft) string { return d.op("Conv", nil, "x", d.weights(1, 4, 3)) }):                   `operator Conv: weights of the shape`,
		model(func(d *draft) string { return d.op("Conv", nil, "x", d.weights(1, 3, 97)) }):                  `operator Conv: its window of \[97\] is larger`,
		model(small) + ",frontend=livekit":                                                                   `takes 3 embeddings, and livekit-wakeword gives 16`,
		model(func(d *draft) string { return d.op("Add", nil, "x", d.weights(40000, 1, 1)) }):                `operator Add: a head of more than`,

		"embedding=" + changed("embedding_model.onnx", func(g *onnx.Graph) { g.Nodes[1].Attributes["pads"] = onnx.Attribute{Ints: []int{1, 1, 1, 1}} }): `Conv has pads \[1 1 1 1\]`,
		"embedding=" + changed("embedding_model.onnx", func(g *onnx.Graph) { g.Nodes[2].Op = "Elu" }):                                                   `operator "Elu" is not supported`,
		"melspectrogram=" + changed("melspectrogram.onnx", func(g *onnx.Graph) { g.Constants[g.Nodes[2].Inputs[1]].Data[5000]++ }):                      `not a windowed Fourier transform`,
	} {
		if _, err := described(t, options); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%s:\ngot %v\nwant %s", options, err, want)
		}
	}
	opened(t, "runtime=onnx") // skips without it
	if info, err := described(t, softsign+",runtime=onnx"); err != nil || info.Runtime != "onnxruntime" {
		t.Errorf("the way out gave %+v, %v", info, err)
	}
}

func TestONNXRuntimeRefusals(t *testing.T) {
	opened(t, "runtime=onnx") // skips without it
	for want, write := range map[string]func(*draft) string{
		"my.onnx: its output has no dimensions": func(d *draft) string { return d.op("ReduceMean", with{"keepdims": 0}, small(d)) },
		"my.onnx: .*rank for output":            func(d *draft) string { return d.op("Squeeze", nil, d.op("Sigmoid", nil, "x"), d.ints()) },
	} {
		_, err := described(t, "runtime=onnx,class=0,model="+saved(t, "my.onnx", encodeONNX(written(13, write))))
		if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSweep(t *testing.T) {
	got := sweep(defaultThreshold)
	if len(got) < 50 || len(slices.Compact(slices.Clone(got))) != len(got) || !slices.Contains(got, 0.5) || got[0] != 0.99999917 || got[len(got)-1] != 0.011 {
		t.Errorf("got %v", got)
	}
}

// FuzzModel gives any bytes to everything that reads a model, and runs what loads.
func FuzzModel(f *testing.F) {
	for _, m := range drafts {
		if data := encodeONNX(m); len(data) < 8000 {
			f.Add(data)
		}
	}
	f.Add(encodeONNX(tinyEmbedding()))
	f.Add(liteBranches())
	for _, c := range liteOperators {
		f.Add(c.file())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := onnx.Parse(data, func(string) ([]byte, error) { return data, nil })
		if lite, liteErr := tflite.Parse(data); liteErr == nil {
			m, err = head.FromTFLite(lite)
		}
		if err != nil {
			return
		}
		_, _ = features.NewMel(m)
		if h, err := nativeHead(m, kernel.Best()); err == nil {
			must.OK(t, h.run())
		}
		if e, err := features.NewEmbedding(m, kernel.Best()); err == nil {
			_, _ = e.Fill(1)
			if got, _ := e.Next(make([]float32, features.StepRows*features.Bands)); len(got) != features.Size {
				t.Errorf("an embedding of %d values", len(got))
			}
		}
	})
}

// tinyEmbedding has other layers and channels than upstream's.
func tinyEmbedding() *onnx.Model {
	m := written(13, func(d *draft) string {
		x := d.op("Conv", with{"pads": []int{0, 1, 0, 1}}, d.op("Reshape", nil, "x", d.ints(-1, 1, 76, 32)), d.weights(3, 1, 5, 3), d.weights(3))
		x = d.op("MaxPool", with{"kernel_shape": []int{8, 32}, "strides": []int{8, 32}}, d.op("LeakyRelu", nil, x))
		return d.op("Conv", nil, d.op("Conv", nil, x, d.weights(1, 3, 9, 1)), d.weights(96, 1, 1, 1))
	})
	m.Graph.Inputs[0].Shape = []int{1, 76, 32, 1}
	return m
}

func TestEmbeddingComesFromItsFile(t *testing.T) {
	options := "embedding=" + saved(t, "tiny.onnx", encodeONNX(tinyEmbedding()))
	native, peer, steps := opened(t, options), opened(t, options+",runtime=onnx"), frames(t, "alexa/0.flac")[:30]
	scores(t, native, steps)
	scores(t, peer, steps)
	if !slices.EqualFunc(native.heads[0].input, peer.heads[0].input, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-3 }) {
		t.Errorf("got %v\nwant %v", native.heads[0].input, peer.heads[0].input)
	}
}
