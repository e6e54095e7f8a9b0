package network

// An arithmetic makes the steps of the layers that have weights. All give the same outputs.
type arithmetic struct {
	// In a dense layer, every channel weighs every value of a pixel's taps. In a depthwise one, it weighs one value of each tap.
	dense, depthwise func(*layer) step
}

// scalar runs anywhere, and the vector kernels are tested against it.
var scalar = arithmetic{plainDense, plainDepthwise}

// each fills the output, given what a channel's weights make of a pixel's tap, which starts at x.
func (l *layer) each(weigh func(channel, tap int, x []byte) int32) step {
	return func() {
		for i := range l.out.Data {
			pixel, c := i/len(l.channels), i%len(l.channels)
			sum := l.channels[c].bias
			for tap, at := range l.taps[pixel*l.size:][:l.size] {
				if at >= 0 {
					sum += weigh(c, tap, l.in.Data[at:])
				}
			}
			l.out.Data[i] = l.limit(l.channels[c].times(sum))
		}
	}
}

func plainDense(l *layer) step {
	return l.each(func(channel, tap int, x []byte) (sum int32) {
		for i, w := range l.weights[(channel*l.size+tap)*l.depth:][:l.depth] {
			sum += (int32(int8(x[i])) - l.in.Zero) * int32(int8(w))
		}
		return sum
	})
}

func plainDepthwise(l *layer) step {
	multiplier := len(l.channels) / l.depth
	return l.each(func(channel, tap int, x []byte) int32 {
		return (int32(int8(x[channel/multiplier])) - l.in.Zero) * int32(int8(l.weights[tap*len(l.channels)+channel]))
	})
}
