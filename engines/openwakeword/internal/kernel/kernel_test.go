package kernel

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func noise(r *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = 2*r.Float32() - 1
	}
	return values
}

func TestPlainByHand(t *testing.T) {
	// Two taps of two inputs: 1*1 + 2*2 + 4*3 + 5*4 - 40, then the same one position on.
	f := Plain.NewFilter(2, 2, []float32{-40}, func(_, tap, i int) float32 { return float32(1 + 2*tap + i) })
	f.Slope, f.Floor = 0.5, -2
	in := Grid{Layout{1, 3}, []float32{1, 2, 3, 4, 5, 6, 0, 0, 0}}
	out := Grid{Layout{1, 2}, make([]float32, 2)}
	if f.Apply(1, 2, in, out); out.Data[0] != -1.5 || out.Data[1] != 7 {
		t.Errorf("convolution: got %v", out.Data)
	}
	if Plain.Pool(2, 2, 1, 1, in, out); out.Data[0] != 5 {
		t.Errorf("pool: got %v", out.Data[0])
	}
}

// The system tests run this under both ARM emulators too.
func TestVectorMatchesPlain(t *testing.T) {
	best := Best()
	if best.Name == Plain.Name {
		if runtime.GOARCH != "amd64" {
			t.Fatal("no vector kernel was chosen")
		}
		t.Skip("this processor has no AVX2 with FMA")
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rows, width, taps, wide, inputs, outputs := 1+r.IntN(4), 1+r.IntN(7), 1+r.IntN(3), 1+r.IntN(3), 1+r.IntN(30), 1+r.IntN(60)
		in := Grid{Layout: Layout{inputs, (width + wide - 1) * inputs}}
		in.Data = noise(r, (rows+taps-1)*in.Row+Slack)
		bias, weights, slope, floor := noise(r, outputs), noise(r, outputs*taps*wide*inputs), r.Float32(), -r.Float32()
		tall, across := 1+r.IntN(rows), 1+r.IntN(width)

		var results [2][]float32
		for i, k := range []Kernel{Plain, []Kernel{best, best.Fitted(outputs)}[r.IntN(2)]} {
			f := k.NewFilter(taps, wide*inputs, bias, func(c, tap, i int) float32 { return weights[(c*taps+tap)*wide*inputs+i] })
			f.Slope, f.Floor = slope, floor
			// Each row ends in a position that must stay zero.
			layout := Layout{k.Padded(outputs), (width + 1) * k.Padded(outputs)}
			out, pooled := Grid{layout, make([]float32, rows*layout.Row)}, Grid{layout, make([]float32, rows*layout.Row)}
			f.Apply(rows, width, in, out)
			k.Pool(tall, across, rows/tall, width/across, out, pooled)
			for p := range rows * (width + 1) {
				results[i] = append(append(results[i], out.at(0, p)[:outputs]...), pooled.at(0, p)[:outputs]...)
			}
		}
		for i, want := range results[0] {
			if got := results[1][i]; got != want && !cmp.Equal(got, want, cmpopts.EquateApprox(0, 1e-4)) {
				t.Fatalf("%d by %d positions, %d by %d taps, %d to %d channels: value %d is %v, not %v", rows, width, taps, wide, inputs, outputs, i, got, want)
			}
		}
	}
}

func TestShortGridsPanicBeforeTheCCodeRuns(t *testing.T) {
	k := Best()
	f := k.NewFilter(1, 5, []float32{0}, func(_, _, _ int) float32 { return 1 })
	defer func() {
		if recover() == nil {
			t.Error("an input without its slack was taken")
		}
	}()
	f.Apply(1, 1, Grid{Layout{5, 5}, make([]float32, 5)}, Grid{Layout{k.panel, k.panel}, make([]float32, k.panel)})
}
