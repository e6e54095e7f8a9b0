// Package kernel does the arithmetic of convolutions, dense layers and max
// pools, with vector instructions where the processor has them.
//
// Data lies as rows of positions of channels. A dense layer is a convolution
// over one position.
package kernel

import "math"

// Slack is how many floats a convolution may read beyond its last input. They
// meet weights of zero, so they must be there and be finite.
const Slack = 3

// A Kernel is one implementation of the arithmetic.
type Kernel struct {
	Name string
	// panel is the number of output channels that are computed together, and narrow is another that it can have.
	panel, narrow int
	convolve      func(f *Filter, rows, width int, in, out Grid)
	pool          func(tall, wide, rows, width int, in, out Grid)
}

// Fitted has the narrow panel if some channels then need no more panels. That wastes less on padding, and changes no result.
func (k Kernel) Fitted(channels int) Kernel {
	if roundUp(channels, k.narrow)/k.narrow == k.Padded(channels)/k.panel {
		k.panel = k.narrow
	}
	return k
}

// Padded is the room that a number of channels takes in this kernel's output.
func (k Kernel) Padded(channels int) int { return roundUp(channels, k.panel) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// A Layout is the number of floats from one position to the next, and from one row to the next.
type Layout struct{ Channels, Row int }

// A Grid is data and its layout.
type Grid struct {
	Layout
	Data []float32
}

func (g Grid) at(row, column int) []float32 { return g.Data[row*g.Row+column*g.Channels:] }

// need panics where the C code would touch memory that is not the grid's.
func (g Grid) need(row, column, floats int) { _ = g.at(row, column)[floats-1] }

// A Filter is the weights of a convolution, in the order in which its kernel reads them.
type Filter struct {
	// Each result v becomes max(v, Slope v, Floor). A new filter leaves it as it is.
	Slope, Floor float32

	kernel        Kernel
	taps, run     int
	weights, bias []float32
}

// NewFilter makes a filter that reads run consecutive floats from each of taps
// rows. bias has an element for each output channel.
func (k Kernel) NewFilter(taps, run int, bias []float32, weight func(channel, tap, i int) float32) *Filter {
	f := &Filter{Slope: 1, Floor: float32(math.Inf(-1)), kernel: k, taps: taps, run: roundUp(run, 4)}
	f.bias = make([]float32, k.Padded(len(bias)))
	f.weights = make([]float32, len(f.bias)*taps*f.run)
	copy(f.bias, bias)
	for channel := range bias {
		panel := f.weights[channel/k.panel*k.panel*taps*f.run+channel%k.panel:]
		for tap := range taps {
			for i := range run {
				panel[(tap*f.run+i)*k.panel] = weight(channel, tap, i)
			}
		}
	}
	return f
}

// Apply computes rows by width positions of out, whose channels must be the filter's, padded.
func (f *Filter) Apply(rows, width int, in, out Grid) {
	if out.Channels != len(f.bias) {
		panic("kernel: the output has other channels than the filter")
	}
	in.need(rows-1+f.taps-1, width-1, f.run)
	out.need(rows-1, width-1, out.Channels)
	f.kernel.convolve(f, rows, width, in, out)
}

// Pool computes rows by width positions of out, each the maximum over tall by
// wide positions of in. Both must have the same padded channels.
func (k Kernel) Pool(tall, wide, rows, width int, in, out Grid) {
	if in.Channels != out.Channels || in.Channels%k.panel != 0 {
		panic("kernel: pooling needs padded channels")
	}
	in.need(rows*tall-1, width*wide-1, in.Channels)
	out.need(rows-1, width-1, out.Channels)
	k.pool(tall, wide, rows, width, in, out)
}
