package network

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// randomLayer has sizes on both sides of a panel and a tile, padding, and sums that overflow or are scaled up.
func randomLayer(r *rand.Rand) []byte {
	between := func(least, most int32) int32 { return least + r.Int32N(most-least+1) }
	rows, depth, units, tall := between(1, 6), between(1, 70), between(1, 70), between(1, 5)
	filter := func(shape ...int32) tensor {
		size := 1
		for _, n := range shape {
			size *= int(n)
		}
		weights := make([]int8, size)
		for i := range weights {
			weights[i] = []int8{int8(r.Int()), int8(r.IntN(3) - 1), math.MinInt8}[r.IntN(3)]
		}
		return plain(shape...).with(weights...)
	}
	kind := r.IntN(3)
	if kind == 2 {
		units = depth
	}
	biases := make([]int32, units)
	for i := range biases {
		biases[i] = int32(r.Int()) >> r.IntN(32)
	}
	in := plain(1, rows, 1, depth).on(1, int64(between(-128, 127)))
	// Powers of two make halves, whose rounding is the delicate part.
	scale := math.Ldexp([]float64{1, 0.5 + r.Float64()}[r.IntN(2)], r.IntN(36)-3)
	out := plain(1, rows, 1, units).on(float32(scale), int64(between(-128, 127)))
	activation := []int{tflite.Linear, tflite.Relu}[r.IntN(2)]
	switch kind {
	case 0:
		return single(opFullyConnected, fields{0: activation}, []tensor{in, filter(units, depth), list(biases...)}, out)
	case 1:
		return single(opConv, fields{1: 1, 2: 1, 3: activation}, []tensor{in, filter(units, tall, 1, depth), list(biases...)}, out)
	}
	return single(opDepthwise, fields{1: 1, 2: 1, 4: activation}, []tensor{in, filter(1, tall, 1, depth), list(biases...)}, out)
}

func TestVectorKernelsEqualThePlainOnes(t *testing.T) {
	r := rand.New(rand.NewPCG(21, 0))
	for i := range 600 {
		m, err := tflite.Parse(randomLayer(r))
		must.OK(t, err)
		want, err := newWith(m, scalar)
		must.OK(t, err)
		got, err := New(m)
		must.OK(t, err)
		for j := range want.Input.Data {
			want.Input.Data[j] = byte(r.Int())
		}
		copy(got.Input.Data, want.Input.Data)
		want.Run()
		got.Run()
		if !bytes.Equal(got.Output.Data, want.Output.Data) {
			t.Fatalf("layer %d, %s of %v: got %v, want %v", i, m.Subgraphs[0].Operators[0].Name, got.Input.Shape, got.Output.Data, want.Output.Data)
		}
	}
}
