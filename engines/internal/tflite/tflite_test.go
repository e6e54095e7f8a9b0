package tflite

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/engines/internal/tflite/tflitetest"
)

type fields = tflitetest.Table

// example is a model of one operator, after a change to its tables.
func example(change func(root, tensor, op fields)) []byte {
	tensor := fields{0: []int32{2, 1}, 1: int(Int8), 2: 1, 3: "w", 4: fields{2: []float32{0.5, 2}, 3: []int64{0, -3}}}
	op := fields{1: []int32{0, -1}, 2: []int32{1}, 4: fields{0: 1, 1: -7, 2: int(math.Float32bits(0.25)), 3: []int32{4, 5}, 4: "name"}}
	root := fields{
		0: 3, 1: []fields{{0: 127, 3: 142}, {0: 32, 1: "My\nOp"}},
		2: []fields{{0: []fields{tensor, {}}, 1: []int32{0}, 2: []int32{1}, 3: []fields{op, {0: 1}}}},
		4: []fields{{}, {0: []byte{7, 8}}},
	}
	if change != nil {
		change(root, tensor, op)
	}
	return tflitetest.File(root)
}

func TestParse(t *testing.T) {
	m, err := Parse(example(nil))
	if err != nil {
		t.Fatal(err)
	}
	g := m.Subgraphs[0]
	want := []Tensor{{Name: "w", Type: Int8, Shape: []int{2, 1}, Data: []byte{7, 8}, Scale: []float32{0.5, 2}, ZeroPoint: []int64{0, -3}}, {}}
	if diff := cmp.Diff(want, g.Tensors); diff != "" {
		t.Error(diff)
	}
	op, custom := g.Operators[0], g.Operators[1]
	if op.Name != "VAR_HANDLE" || op.Custom || !slices.Equal(op.Inputs, []int{0, -1}) || custom.Name != `My\nOp` || !custom.Custom {
		t.Errorf("operators: %+v", g.Operators)
	}
	o, none := op.Options, custom.Options
	got := []any{o.Byte(0, 9), o.Int(1, 9), o.Float(2, 9), o.String(4), o.Int(5, -9), none.Byte(0, 9), none.String(0)}
	if diff := cmp.Diff([]any{byte(1), -7, float32(0.25), "name", -9, byte(9), ""}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(root, tensor, op fields){
		"schema version 4":    func(root, _, _ fields) { root[0] = 4 },
		"no subgraph":         func(root, _, _ fields) { delete(root, 2) },
		"over 100000":         func(root, _, _ fields) { root[4] = make([]int32, maxTables) },
		"negative or over":    func(_, x, _ fields) { x[0] = []int32{0, 1 << 30, 1 << 30} },
		"buffer has 2 bytes":  func(_, x, _ fields) { x[1] = int(Float32) },
		"buffer 2":            func(_, x, _ fields) { x[2] = 2 },
		"sparsity":            func(_, x, _ fields) { x[6] = fields{} },
		"quantized_dimension": func(_, x, _ fields) { x[0] = []int32{1, 2} },
		"opcode_index 2":      func(_, _, op fields) { op[0] = 2 },
		"input 2":             func(_, _, op fields) { op[1] = []int32{2} },
		"output -1":           func(_, _, op fields) { op[2] = []int32{-1} },
	} {
		if _, err := Parse(example(change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	whole := example(nil)
	for n := range whole {
		if _, err := Parse(whole[:n]); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", n, len(whole))
		}
	}
}

func TestSharedListsCannotMultiplyTheWork(t *testing.T) {
	codes := make([]fields, 100)
	codes[99] = fields{0: 32, 1: strings.Repeat("x", 50_000)}
	data := example(func(root, _, _ fields) { root[1] = codes })
	r := &reader{data: data}
	first, _ := r.table(r.follow(0)).vector(1, 4)
	last := r.follow(first + 4*99)
	for at := first; at < first+4*99; at += 4 {
		binary.LittleEndian.PutUint32(data[at:], uint32(last-at))
	}
	if _, err := Parse(data); !errors.Is(err, errBudget) {
		t.Errorf("got %v, want %v", err, errBudget)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(example(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		for _, g := range m.Subgraphs {
			for _, op := range g.Operators {
				for _, i := range op.Outputs {
					if x := g.Tensors[i]; x.Data != nil && len(x.Data) < x.Elements()*x.Type.Size() {
						t.Errorf("%d bytes for %s %v", len(x.Data), x.Type, x.Shape)
					}
				}
				for field := range 8 {
					if o := op.Options; len(o.String(field)) > len(data) {
						t.Errorf("option %d (%d) is longer than the file", field, o.Int(field, 0))
					}
				}
			}
		}
	})
}
