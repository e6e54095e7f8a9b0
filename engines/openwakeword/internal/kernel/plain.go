package kernel

// Plain is the kernel in Go. It runs anywhere, and the vector kernels are tested against it.
var Plain = Kernel{Name: "plain", panel: 1, narrow: 1, convolve: plainConvolve, pool: plainPool}

func plainConvolve(f *Filter, rows, width int, in, out Grid) {
	for row := range rows {
		for column := range width {
			for channel, sum := range f.bias {
				for tap := range f.taps {
					x := in.at(row+tap, column)[:f.run]
					for i, w := range f.weights[(channel*f.taps+tap)*f.run:][:len(x)] {
						sum += w * x[i]
					}
				}
				out.at(row, column)[channel] = max(sum, sum*f.Slope, f.Floor)
			}
		}
	}
}

func plainPool(tall, wide, rows, width int, in, out Grid) {
	for row := range rows {
		for column := range width {
			to := out.at(row, column)[:out.Channels]
			copy(to, in.at(row*tall, column*wide))
			for i := 1; i < tall*wide; i++ {
				for c, v := range in.at(row*tall+i/wide, column*wide+i%wide)[:len(to)] {
					to[c] = max(to[c], v)
				}
			}
		}
	}
}
