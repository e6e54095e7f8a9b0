package head

import (
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/engines/internal/dims"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

// The operators that slide a window over [1, channels, sizes…].
func init() {
	operators["Conv"] = operator{2, 3, convolution}
	operators["MaxPool"] = operator{1, 1, pool}
	operators["AveragePool"] = operator{1, 1, pool}
	operators["GlobalAveragePool"] = operator{1, 1, func(c *compiler, _ onnx.Node, in []*value) (*value, error) {
		return c.mean(in[0], func(axis int) bool { return axis >= 2 })
	}}
}

// A window says where in one channel each position of the output reads.
type window struct {
	// sizes are the output's, after the batch and the channels.
	sizes []int
	// reads holds taps offsets for each position, with -1 for padding.
	reads []int32
	taps  int
}

func (w window) at(position int) []int32 { return w.reads[position*w.taps:][:w.taps] }

// A sweep is a window's way along one dimension.
type sweep struct{ size, taps, stride, dilation, before, positions int }

func sweeps(n onnx.Node, shape, extent []int) ([]sweep, error) {
	rank := len(extent)
	if rank == 0 || len(shape) != rank+2 || shape[0] != 1 || slices.Min(shape) < 1 {
		return nil, fmt.Errorf("a window of %v over the shape %v is %w", extent, shape, ErrUnsupported)
	}
	if n.Int("ceil_mode", 0) != 0 {
		return nil, fmt.Errorf("ceil_mode is %w", ErrUnsupported)
	}
	ones := slices.Repeat([]int{1}, rank)
	strides := n.Ints("strides", ones...)
	dilations := n.Ints("dilations", ones...)
	pads := n.Ints("pads", make([]int, 2*rank)...)
	// The bound keeps the products below within 32 bits.
	const most = 1 << 12
	factors := slices.Concat(extent, strides, dilations)
	if len(strides) != rank || len(dilations) != rank || len(pads) != 2*rank ||
		slices.Min(factors) < 1 || slices.Min(pads) < 0 || max(slices.Max(factors), slices.Max(pads)) > most {
		return nil, fmt.Errorf("its window, strides, dilations or pads do not fit the shape %v, or exceed %d", shape, most)
	}
	list := make([]sweep, rank)
	for d := range list {
		s := sweep{size: shape[2+d], taps: extent[d], stride: strides[d], dilation: dilations[d], before: pads[d]}
		span := (s.taps-1)*s.dilation + 1
		padding := pads[d] + pads[rank+d]
		switch mode := n.Attributes["auto_pad"].Text; mode {
		case "", "NOTSET", "VALID":
		case "SAME_UPPER", "SAME_LOWER":
			padding = max(0, (s.size-1)/s.stride*s.stride+span-s.size)
			s.before = padding / 2
			if mode == "SAME_LOWER" {
				s.before = padding - padding/2
			}
		default:
			return nil, fmt.Errorf("auto_pad=%s is %w", printable(mode), ErrUnsupported)
		}
		if span > s.size+padding {
			return nil, fmt.Errorf("its window of %v is larger than the shape %v", extent, shape)
		}
		s.positions = (s.size+padding-span)/s.stride + 1
		list[d] = s
	}
	return list, nil
}

func (c *compiler) window(n onnx.Node, shape, extent []int) (window, error) {
	list, err := sweeps(n, shape, extent)
	if err != nil {
		return window{}, err
	}
	var w window
	for _, s := range list {
		w.sizes = append(w.sizes, s.positions)
	}
	count, err := onnx.Elements(slices.Concat(w.sizes, extent))
	if err != nil {
		return window{}, err
	}
	if err := c.spend(int64(count), int64(count)*int64(shape[1])); err != nil {
		return window{}, err
	}
	w.taps = dims.Product(extent)
	w.reads = make([]int32, count)
	for i := range w.reads {
		w.reads[i] = int32(offset(list, i/w.taps, i%w.taps))
	}
	return w, nil
}

// offset is where a tap reads at a position, or -1 in the padding.
func offset(list []sweep, position, tap int) int {
	at, step := 0, 1
	for _, s := range slices.Backward(list) {
		index := position%s.positions*s.stride + tap%s.taps*s.dilation - s.before
		if index < 0 || index >= s.size {
			return -1
		}
		at += index * step
		step *= s.size
		position /= s.positions
		tap /= s.taps
	}
	return at
}

// convolution is a dense layer for each group of channels, over the patch that each position sees.
func convolution(c *compiler, n onnx.Node, in []*value) (*value, error) {
	x, weights, bias := in[0], in[1], in[2]
	if !weights.constant || bias != nil && !bias.constant || len(weights.Shape) < 3 {
		return nil, fmt.Errorf("anything but constant weights and biases is %w", ErrUnsupported)
	}
	w, err := c.window(n, x.Shape, weights.Shape[2:])
	if err != nil {
		return nil, err
	}
	groups := n.Int("group", 1)
	channels := weights.Shape[0]
	if groups < 1 || channels < 1 || channels%groups != 0 || x.Shape[1]%groups != 0 || x.Shape[1]/groups != weights.Shape[1] || bias != nil && len(bias.Data) != channels {
		return nil, fmt.Errorf("weights of the shape %v in %d groups do not fit the shape %v, or the bias", weights.Shape, groups, x.Shape)
	}
	out, err := c.allocate(onnx.Float32, append([]int{1, channels}, w.sizes...))
	if err != nil {
		return nil, err
	}
	positions := dims.Product(w.sizes)
	plane := dims.Product(x.Shape[2:])
	inputs := weights.Shape[1]
	outputs := channels / groups
	patch := inputs * w.taps
	padded := c.kernel.Padded(outputs)
	packed := int64(groups) * int64(padded) * int64(patch+kernel.Slack)
	if err := c.spend(packed+int64(positions)*int64(patch+padded), packed*int64(positions)); err != nil {
		return nil, err
	}
	biases := make([]float32, channels)
	if bias != nil {
		biases = bias.Data
	}
	patches := kernel.Grid{Layout: kernel.Layout{Row: patch}, Data: make([]float32, positions*patch+kernel.Slack)}
	sums := kernel.Grid{Layout: kernel.Layout{Channels: padded, Row: padded}, Data: make([]float32, positions*padded)}
	for g := range groups {
		filter := c.kernel.NewFilter(1, patch, biases[g*outputs:][:outputs], func(output, _, i int) float32 {
			return weights.Data[(g*outputs+output)*patch+i]
		})
		from := x.Data[g*inputs*plane:][:inputs*plane]
		to := out.Data[g*outputs*positions:]
		c.add(func() {
			w.gather(patches.Data, from, plane)
			filter.Apply(positions, 1, patches, sums)
			for output := range outputs {
				for position := range positions {
					to[output*positions+position] = sums.Data[position*padded+output]
				}
			}
		})
	}
	return out, nil
}

// gather lays out, for each position, the taps of each channel. It leaves those in the padding at 0.
func (w window) gather(patches, channels []float32, plane int) {
	for position := range len(w.reads) / w.taps {
		reads := w.at(position)
		for start := 0; start < len(channels); start += plane {
			for tap, at := range reads {
				if at >= 0 {
					patches[tap] = channels[start+int(at)]
				}
			}
			patches = patches[w.taps:]
		}
	}
}

func pool(c *compiler, n onnx.Node, in []*value) (*value, error) {
	x := in[0]
	w, err := c.window(n, x.Shape, n.Ints("kernel_shape"))
	if err != nil {
		return nil, err
	}
	out, err := c.allocate(onnx.Float32, append([]int{1, x.Shape[1]}, w.sizes...))
	if err != nil {
		return nil, err
	}
	positions := dims.Product(w.sizes)
	plane := dims.Product(x.Shape[2:])
	average := n.Op == "AveragePool"
	countPadding := n.Int("count_include_pad", 0) != 0
	c.add(func() {
		for i := range out.Data {
			largest, sum, count := float32(-math.MaxFloat32), float32(0), 0
			for _, at := range w.at(i % positions) {
				if at >= 0 {
					v := x.Data[i/positions*plane+int(at)]
					largest = max(largest, v)
					sum += v
					count++
				}
			}
			switch {
			case !average:
				out.Data[i] = largest
			case countPadding:
				out.Data[i] = sum / float32(w.taps)
			default:
				out.Data[i] = sum / float32(max(count, 1))
			}
		}
	})
	return out, nil
}
