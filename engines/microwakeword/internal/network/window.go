package network

import (
	"fmt"
	"math"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
)

// An extent is how a kernel slides along the height or the width of an input.
type extent struct{ in, out, size, stride, dilation, padding int }

// at returns where a tap falls for an output, and whether that is inside the input.
func (e *extent) at(out, tap int) (int, bool) {
	i := out*e.stride + tap*e.dilation - e.padding
	return i, i >= 0 && i < e.in
}

// A window slides over an input of batch, height, width and channels.
type window struct {
	y, x     extent
	channels int
	// taps holds, for one pixel of the output after another, the position in the input of each tap, or -1 in the padding.
	taps []int32
}

// window reads the options that convolutions and pools share. It checks the
// output's shape, except for its channels.
func (n *node) window(in, out *Tensor, height, width, dilationY, dilationX int) (*window, error) {
	const same, valid, largest = 0, 1, 1 << 14
	if len(in.Shape) != 4 || len(out.Shape) != 4 {
		return nil, fmt.Errorf("shapes %v and %v need 4 dimensions", in.Shape, out.Shape)
	}
	o := n.op.Options
	w := &window{
		y:        extent{in: in.Shape[1], size: height, stride: o.Int(2, 0), dilation: dilationY},
		x:        extent{in: in.Shape[2], size: width, stride: o.Int(1, 0), dilation: dilationX},
		channels: in.Shape[3],
	}
	for _, e := range []*extent{&w.y, &w.x} {
		if min(e.size, e.stride, e.dilation) < 1 || max(e.size, e.stride, e.dilation) > largest {
			return nil, fmt.Errorf("filter size %d, stride %d and dilation %d must be 1 to %d", e.size, e.stride, e.dilation, largest)
		}
		reach := (e.size-1)*e.dilation + 1
		switch padding := o.Byte(0, same); padding {
		case same:
			e.out = (e.in + e.stride - 1) / e.stride
			e.padding = max(0, (e.out-1)*e.stride+reach-e.in) / 2
		case valid:
			e.out = (e.in + e.stride - reach) / e.stride
		default:
			return nil, fmt.Errorf("padding %d is not supported", padding)
		}
	}
	if err := out.expect(in.Shape[0], w.y.out, w.x.out, out.Shape[3]); err != nil {
		return nil, err
	}
	if err := n.spend(len(out.Data), height, width); err != nil {
		return nil, err
	}
	pixels := in.Shape[0] * w.y.out * w.x.out
	if err := n.reserve(4 * pixels * height * width); err != nil {
		return nil, err
	}
	for pixel := range pixels {
		w.place(pixel)
	}
	return w, nil
}

// size is the number of taps for one pixel.
func (w *window) size() int { return w.y.size * w.x.size }

// place adds the taps of one pixel of the output, counted across the batch.
func (w *window) place(pixel int) {
	batch, row, column := pixel/w.x.out/w.y.out, pixel/w.x.out%w.y.out, pixel%w.x.out
	for i := range w.y.size {
		y, insideY := w.y.at(row, i)
		for j := range w.x.size {
			at := -1
			if x, insideX := w.x.at(column, j); insideY && insideX {
				at = ((batch*w.y.in+y)*w.x.in + x) * w.channels
			}
			w.taps = append(w.taps, int32(at))
		}
	}
}

// pool is both AVERAGE_POOL_2D and MAX_POOL_2D. Neither counts the padding, or rescales.
func pool(n *node) (step, error) {
	in, out, err := n.ends()
	if err != nil {
		return nil, err
	}
	o := n.op.Options
	w, err := n.window(in, out, o.Int(4, 0), o.Int(3, 0), 1, 1)
	if err != nil {
		return nil, err
	}
	if err := out.expect(in.Shape[0], w.y.out, w.x.out, w.channels); err != nil {
		return nil, err
	}
	l, err := newLimiter(out, o.Byte(5, tflite.Linear))
	l.zero = 0
	average := n.op.Name == "AVERAGE_POOL_2D"
	return func() {
		for pixel := range len(out.Data) / w.channels {
			taps := w.taps[pixel*w.size():][:w.size()]
			for c := range w.channels {
				sum, count, result := int32(0), int32(0), int32(math.MinInt8)
				for _, at := range taps {
					if at >= 0 {
						v := int32(int8(in.Data[int(at)+c]))
						sum, count, result = sum+v, count+1, max(result, v)
					}
				}
				switch {
				case average && sum > 0:
					result = (sum + count/2) / count
				case average:
					result = (sum - count/2) / count
				}
				out.Data[pixel*w.channels+c] = l.limit(result)
			}
		}
	}, err
}
