package room

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func fullScaleNoise(random *rand.Rand, n int) []int16 {
	signal := make([]int16, n)
	for i := range signal {
		signal[i] = int16(random.Uint64())
	}
	return signal
}

// The error is on the scale of the output once that has the input's energy again, which is how the room effect uses it.
func TestConvolutionEqualsADirectOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c Convolver
	for _, size := range [][2]int{{1, 1}, {5, 1}, {1, 40}, {17, 15}, {16, 16}, {1000, 33}, {700, 5000}, {200_000, 3000}, {300_000, 48_000}, {400_000, 160_000}} {
		signal := fullScaleNoise(random, size[0])
		taps := make([]float32, size[1])
		for i := range taps {
			taps[i] = float32(random.NormFloat64() * math.Exp(-5*float64(i)/float64(len(taps))))
		}
		got := c.Convolve(signal, taps)
		if len(got) != len(signal)+len(taps)-1 {
			t.Fatalf("%v gave %d samples", size, len(got))
		}
		for range 300 {
			at := random.IntN(len(got))
			var want float64
			for i := max(0, at-len(signal)+1); i <= min(at, len(taps)-1); i++ {
				want += float64(taps[i]) * float64(signal[at-i])
			}
			if steps := math.Abs(float64(got[at])-want) / math.Sqrt(energy(taps)); !(steps < 0.1) {
				t.Fatalf("%v: sample %d is off by %g steps", size, at, steps)
			}
		}
	}
}

// The system tests run this on arm64 and ARMv7 too.
func TestSameBitsEverywhere(t *testing.T) {
	if got := Simulated().Hash()[:16]; got != "558b7a741759b3a7" {
		t.Errorf("the simulated rooms are now %s, so stored runs cannot go on", got)
	}
	signal := fullScaleNoise(rand.New(rand.NewPCG(3, 4)), 150_000)
	h := sha256.New()
	var c Convolver
	for _, i := range []int{0, 14, 29} {
		response, err := Simulated().Response(i)
		must.OK(t, err)
		must.OK(t, binary.Write(h, binary.LittleEndian, c.Convolve(signal, response.Taps)))
	}
	// A response at the limit takes the largest transform.
	long := make([]float32, 160_000)
	long[0], long[len(long)-1] = 1, 0.5
	must.OK(t, binary.Write(h, binary.LittleEndian, c.Convolve(fullScaleNoise(rand.New(rand.NewPCG(5, 6)), 700_000), long)))
	if got := fmt.Sprintf("%x", h.Sum(nil)[:8]); got != "89e9d3134a52aee6" {
		t.Errorf("the convolution is now %s", got)
	}
}
