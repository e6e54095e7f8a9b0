// Package resample converts a stream between sample rates with a polyphase,
// Kaiser-windowed sinc filter.
//
// The filter is flat to 7/8 of the lower Nyquist frequency and rejects
// everything above that frequency by at least 80 dB. It adds no delay.
package resample

import (
	"math"
	"slices"
	"sync"
)

const (
	rejectionDB = 90
	// maxPhases bounds the filter table for rates with no large common divisor,
	// such as 44101 Hz. Positions between two phases are interpolated.
	maxPhases = 640
	// maxPart bounds the input that is buffered at once.
	maxPart = 8192
)

// A Resampler converts one stream. Its output does not depend on how the input
// is cut into calls.
type Resampler struct {
	*filter
	buf  []float32 // buf[0] lies under the first tap of the next output
	frac int       // position of the next output past the filter's centre, in 1/up input samples

	products []product
	sums     []float32 // one for each product
	weights  []float32 // where phases are interpolated, that of the second of each pair of sums
}

// A product is of the taps that start at these offsets in buf and table.
type product struct{ window, row int32 }

type filter struct {
	up, down int // out/in in lowest terms
	phases   int
	taps     int
	table    []float32 // phases+1 rows of taps
}

// filters saves designing a filter for every clip of a dataset.
var filters struct {
	sync.Mutex
	byRates map[[2]int]*filter
}

// New returns a resampler between two positive rates.
func New(from, to int) *Resampler {
	filters.Lock()
	defer filters.Unlock()
	f := filters.byRates[[2]int{from, to}]
	if f == nil {
		if filters.byRates == nil || len(filters.byRates) >= 16 {
			filters.byRates = map[[2]int]*filter{}
		}
		f = design(from, to)
		filters.byRates[[2]int{from, to}] = f
	}
	r := &Resampler{filter: f}
	r.reset()
	return r
}

func (r *Resampler) reset() {
	r.buf = append(r.buf[:0], make([]float32, r.taps/2-1)...)
	r.frac = 0
}

// Process appends to dst the output that in completes.
func (r *Resampler) Process(dst, in []float32) []float32 {
	for part := range slices.Chunk(in, maxPart) {
		r.buf = append(r.buf, part...)
		used := r.schedule()
		r.sums = slices.Grow(r.sums[:0], len(r.products))[:len(r.products)]
		r.dots(r.sums, r.products)
		r.buf = r.buf[:copy(r.buf, r.buf[used:])]
		if r.phases == r.up {
			dst = append(dst, r.sums...)
			continue
		}
		for i, weight := range r.weights {
			v := r.sums[2*i]
			if weight != 0 {
				v += float32((r.sums[2*i+1] - v) * weight)
			}
			dst = append(dst, v)
		}
	}
	return dst
}

// schedule lists the products for every output that buf completes, and returns
// how much of buf no later output needs.
func (r *Resampler) schedule() (at int) {
	r.products, r.weights = r.products[:0], r.weights[:0]
	whole, part := r.down/r.up, r.down%r.up
	for at+r.taps <= len(r.buf) {
		if r.phases == r.up {
			r.products = append(r.products, product{int32(at), int32(r.frac * r.taps)})
		} else {
			position := r.frac * r.phases
			row := position / r.up * r.taps
			r.products = append(r.products, product{int32(at), int32(row)}, product{int32(at), int32(row + r.taps)})
			r.weights = append(r.weights, float32(position%r.up)/float32(r.up))
		}
		at += whole
		if r.frac += part; r.frac >= r.up {
			at, r.frac = at+1, r.frac-r.up
		}
	}
	return at
}

func (r *Resampler) plainDots(out []float32, products []product) {
	for i, p := range products {
		out[i] = dot(r.buf[p.window:][:r.taps], r.table[p.row:])
	}
}

// Flush ends the stream and appends its last samples to dst.
func (r *Resampler) Flush(dst []float32) []float32 {
	return r.Process(dst, make([]float32, r.taps/2))
}

// Length is the number of samples that n input samples become.
func (r *Resampler) Length(n int64) int64 {
	return (n*int64(r.up) + int64(r.down) - 1) / int64(r.down)
}

// Restart prepares to continue from output sample n. Feeding the input from
// sample in and dropping skip outputs gives exactly what an unbroken
// conversion would have given.
func (r *Resampler) Restart(n int64) (in, skip int64) {
	r.reset()
	up, down := int64(r.up), int64(r.down)
	periods := max(0, n/up-int64(r.taps)/down-1)
	return periods * down, n - periods*up
}

// dot rounds each product explicitly. Otherwise the compiler fuses multiply and
// add on arm64, and the same file decodes differently there.
func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	b = b[:len(a)]
	for i := 0; i+3 < len(a); i += 4 {
		s0 += float32(a[i] * b[i])
		s1 += float32(a[i+1] * b[i+1])
		s2 += float32(a[i+2] * b[i+2])
		s3 += float32(a[i+3] * b[i+3])
	}
	return (s0 + s1) + (s2 + s3)
}

func design(from, to int) *filter {
	g := gcd(from, to)
	f := &filter{up: to / g, down: from / g}
	f.phases = min(f.up, maxPhases)

	// In cycles per input sample.
	nyquist := float64(min(from, to)) / 2 / float64(from)
	transition, cutoff := nyquist/8, nyquist*15/16
	// Kaiser's formulas for length and shape.
	f.taps = (int((rejectionDB-7.95)/(14.36*transition)) + 8) &^ 3
	const beta = 0.1102 * (rejectionDB - 8.7)

	half := float64(f.taps / 2)
	f.table = make([]float32, 0, (f.phases+1)*f.taps)
	for p := range f.phases + 1 {
		for k := range f.taps {
			t := float64(k) - (half - 1) - float64(p)/float64(f.phases)
			h := 2 * cutoff
			if t != 0 {
				h = math.Sin(2*math.Pi*cutoff*t) / (math.Pi * t)
			}
			window := besselI0(beta*math.Sqrt(max(0, 1-t*t/(half*half)))) / besselI0(beta)
			f.table = append(f.table, float32(h*window))
		}
	}
	return f
}

func besselI0(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > 1e-14*sum; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
