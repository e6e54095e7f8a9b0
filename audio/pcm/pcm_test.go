package pcm

import (
	"math"
	"slices"
	"testing"
)

func TestQuantize(t *testing.T) {
	for v, want := range map[float64]int16{
		0.49999997: 0, 0.5: 1, -0.5: -1, -1.4: -1, 32766.6: 32767, 1e9: 32767, -32767.6: -32768, math.Inf(-1): -32768, math.NaN(): 0,
	} {
		if got := Quantize(float32(v)); got != want {
			t.Errorf("Quantize(%v) = %d, want %d", v, got, want)
		}
	}
}

func TestBytesAreLittleEndian(t *testing.T) {
	samples := []int16{0x0102, -2}
	if b := Bytes(samples); string(b) != "\x02\x01\xfe\xff" || !slices.Equal(Samples(b), samples) || len(Samples(Bytes(nil))) != 0 {
		t.Errorf("Bytes = %x, which reads back as %v", b, Samples(b))
	}
}

func TestEnergyDoesNotOverflow(t *testing.T) {
	if got := Energy(slices.Repeat([]int16{-32768}, 8)); got != 1<<33 {
		t.Errorf("Energy = %d, want 2^33", got)
	}
}
