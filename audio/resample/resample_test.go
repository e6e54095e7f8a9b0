package resample

import (
	"flag"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func convert(from int, in []float32) []float32 {
	r := New(from, 16000)
	return r.Flush(r.Process(nil, in))
}

// response returns the level of a tone after conversion, and that of
// everything else in the output, in decibels.
func response(from int, hz float64) (gain, rest float64) {
	in := make([]float32, from/10)
	for i := range in {
		in[i] = float32(math.Sin(2*math.Pi*hz*float64(i)/float64(from) + 1))
	}
	out := convert(from, in)
	tone := func(i int) float64 { return math.Sin(2*math.Pi*hz*float64(i)/16000 + 1) }
	const first, last = 400, 1200 // clear of the filter's run-in at both ends
	var dot, norm, residue float64
	for i := first; i < last; i++ {
		dot, norm = dot+float64(out[i])*tone(i), norm+tone(i)*tone(i)
	}
	level := dot / norm
	if hz >= 8000 {
		level = 0
	}
	for i := first; i < last; i++ {
		residue += math.Pow(float64(out[i])-level*tone(i), 2)
	}
	return 20 * math.Log10(level), 10 * math.Log10(2*residue/(last-first))
}

// The fit allows no phase shift, so a delay would show as a spurious tone.
func TestFrequencyResponse(t *testing.T) {
	for _, from := range []int{8000, 11025, 22050, 24000, 32000, 44100, 44101, 48000, 96000} {
		ripple, spurious := 0.0, math.Inf(-1)
		for i := range 35 {
			gain, rest := response(from, float64(min(from, 16000))*7/16*float64(i+1)/35)
			ripple, spurious = max(ripple, math.Abs(gain)), max(spurious, rest)
		}
		for step := 0.0; 8000+step < float64(from)/2; step += 10 + step/5 {
			_, alias := response(from, 8000+step)
			spurious = max(spurious, alias)
		}
		t.Logf("%d Hz: ripple %.4f dB, aliases and images %.1f dB", from, ripple, spurious)
		if !(ripple <= 0.1 && spurious <= -80) {
			t.Errorf("%d Hz: want a ripple of at most 0.1 dB, and the rest 80 dB down", from)
		}
	}
}

func TestChunkingAndRestartChangeNothing(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.SampledFrom([]int{4000, 8000, 22050, 44100, 44101, 48000, 384000}).Draw(t, "rate")
		in := make([]float32, rapid.IntRange(0, 4000).Draw(t, "length"))
		for i := range in {
			in[i] = float32(i * i % 1009)
		}
		want, r := convert(from, in), New(from, 16000)
		if n := r.Length(int64(len(in))); n != int64(len(want)) {
			t.Fatalf("Length = %d, but %d samples came", n, len(want))
		}
		n := rapid.IntRange(0, len(want)).Draw(t, "restart")
		r.Process(nil, in[:len(in)/7])
		at, skip := r.Restart(int64(n))
		var got []float32
		for chunk := range slices.Chunk(in[at:], rapid.IntRange(1, 700).Draw(t, "chunk")) {
			got = r.Process(got, chunk)
		}
		if !slices.Equal(r.Flush(got)[skip:], want[n:]) {
			t.Fatal("the output differs from an unbroken conversion")
		}
	})
}

func TestVectorsChangeNoBit(t *testing.T) {
	for _, from := range []int{8000, 44100, 44101, 48000} {
		r := New(from, 16000)
		for i := range 3001 {
			r.buf = append(r.buf, float32(math.Sin(float64(i*i))*math.Pow(10, float64(4-i/64))))
		}
		r.schedule()
		got, want := make([]float32, len(r.products)), make([]float32, len(r.products))
		r.dots(got, r.products)
		if r.plainDots(want, r.products); len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%d Hz: the sums differ", from)
		}
	}
}
