package features

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

// Embedding evaluates the embedding model over a window that slides by a step.
//
// The model never pads in time, and its pools divide time by exactly a step,
// so every row of every layer is the same in each window that holds it. Each
// layer therefore computes only its new rows, and keeps the last of its input.
type Embedding struct {
	kernel kernel.Kernel
	// The last layer only holds the result.
	layers []*layer
}

// A layer is a convolution or a max pool, and the input rows that it has not finished with.
type layer struct {
	filter *kernel.Filter // nil for a pool
	// Each output covers tall by wide inputs, and there are width of them in a row.
	tall, wide, width int
	// in has pad positions of zeros at each end of a row.
	in        kernel.Grid
	pad, rows int
}

// free is where the next input row goes.
func (l *layer) free() kernel.Grid {
	return kernel.Grid{Layout: l.in.Layout, Data: l.in.Data[l.rows*l.in.Row+l.pad*l.in.Channels:]}
}

// Next takes a step's mel rows, and returns the embedding of the window that
// ends with them. The result is valid until the next call.
func (e *Embedding) Next(rows []float32) ([]float32, error) {
	first, last := e.layers[0], e.layers[len(e.layers)-1]
	for row := range slices.Chunk(rows, Bands) {
		copy(first.free().Data, row)
		first.rows++
	}
	last.rows = 0
	for i, l := range e.layers[:len(e.layers)-1] {
		next := e.layers[i+1]
		made, used := l.rows/l.tall, l.rows/l.tall*l.tall
		if l.filter != nil {
			made, used = l.rows-l.tall+1, l.rows-l.tall+1
		}
		if made < 1 {
			break
		}
		if l.filter != nil {
			l.filter.Apply(made, l.width, l.in, next.free())
		} else {
			e.kernel.Pool(l.tall, l.wide, made, l.width, l.in, next.free())
		}
		copy(l.in.Data, l.in.Data[used*l.in.Row:l.rows*l.in.Row])
		l.rows, next.rows = l.rows-used, next.rows+made
	}
	return last.in.Data[:Size], nil
}

// Fill sets every row of the window to a value, and returns its embedding. It must be the first call.
func (e *Embedding) Fill(value float32) (embedding []float32, err error) {
	for rows := range slices.Chunk(slices.Repeat([]float32{value}, WindowRows*Bands), StepRows*Bands) {
		embedding, err = e.Next(rows)
	}
	return embedding, err
}

const maxLayers, maxChannels = 64, 1024

// A builder follows a window through the model.
type builder struct {
	chain
	*Embedding
	// The size of the whole window at this point, the room that its channels take, and its new rows for each step.
	rows, width, channels, room, stepRows int
}

// NewEmbedding reads embedding_model.onnx: a chain of convolutions, their activations and max pools.
func NewEmbedding(model *onnx.Model, k kernel.Kernel) (*Embedding, error) {
	c, err := newChain(model.Graph)
	if err != nil {
		return nil, err
	}
	if shape := model.Graph.Inputs[0].Shape; len(shape) != 4 || !slices.Equal(shape[1:], []int{WindowRows, Bands, 1}) {
		return nil, fmt.Errorf("its input has the shape %v, where openWakeWord's embedding has [1 %d %d 1]", shape, WindowRows, Bands)
	}
	b := &builder{chain: c, Embedding: &Embedding{kernel: k}, rows: WindowRows, width: Bands, channels: 1, room: 1, stepRows: StepRows}
	for i, n := range c.nodes {
		if i > 0 && n.Inputs[0] != c.nodes[i-1].Outputs[0] || len(b.layers) > maxLayers {
			return nil, fmt.Errorf("its operator %q is not part of one chain of up to %d layers", n.Op, maxLayers)
		}
		switch {
		case i == 0:
			err = b.channelsFirst(n)
		case n.Op == "Conv":
			err = b.convolution(n)
		case n.Op == "MaxPool":
			err = b.pool(n)
		case n.Op == "LeakyRelu" || n.Op == "Max":
			err = b.activation(n)
		case n.Op != "Reshape" || i < len(c.nodes)-1:
			err = fmt.Errorf("its operator %q is not supported there", n.Op)
		}
		if err != nil {
			return nil, err
		}
	}
	if b.rows != 1 || b.width != 1 || b.stepRows != 1 || b.channels != Size {
		return nil, fmt.Errorf("its layers do not make one embedding of %d values from each step", Size)
	}
	b.add(&layer{tall: 1})
	return b.Embedding, nil
}

func (b *builder) channelsFirst(n onnx.Node) error {
	if t, err := b.constant(n, 1, 4); err != nil || n.Op != "Reshape" || !slices.Equal(t.Data[1:], []float32{1, WindowRows, Bands}) {
		return fmt.Errorf("its first operator, %q, is not a Reshape to [1 1 %d %d]", n.Op, WindowRows, Bands)
	}
	return nil
}

// add gives a layer room for its input.
func (b *builder) add(l *layer) {
	l.in.Layout = kernel.Layout{Channels: b.room, Row: (b.width + 2*l.pad) * b.room}
	l.in.Data = make([]float32, (b.stepRows+l.tall-1)*l.in.Row+kernel.Slack)
	b.layers = append(b.layers, l)
}

func (b *builder) convolution(n onnx.Node) error {
	t, err := b.constant(n, 1, -1, b.channels, -1, -1)
	if err != nil {
		return err
	}
	outputs, tall, wide := t.Shape[0], t.Shape[2], t.Shape[3]
	if tall > b.rows || wide%2 == 0 || wide > Bands || outputs > maxChannels {
		return fmt.Errorf("its operator Conv has weights of the shape %v, which is not supported", t.Shape)
	}
	pad := wide / 2
	if err := cmp.Or(expect(n, "pads", 0, 0, pad, 0, pad), expect(n, "strides", 1, 1, 1), expect(n, "dilations", 1, 1, 1), expect(n, "group", 1, 1)); err != nil {
		return err
	}
	bias := &onnx.Tensor{Data: make([]float32, outputs)}
	if len(n.Inputs) > 2 && n.Inputs[2] != "" {
		if bias, err = b.constant(n, 2, outputs); err != nil {
			return err
		}
	}
	filter := b.kernel.NewFilter(tall, wide*b.room, bias.Data, func(output, tap, i int) float32 {
		if i%b.room >= b.channels {
			return 0
		}
		return t.Data[((output*b.channels+i%b.room)*tall+tap)*wide+i/b.room]
	})
	b.add(&layer{filter: filter, tall: tall, wide: wide, width: b.width, pad: pad})
	b.rows, b.channels, b.room = b.rows-tall+1, outputs, b.kernel.Padded(outputs)
	return nil
}

// lastFilter is the convolution that the model has just applied, or nil.
func (b *builder) lastFilter() *kernel.Filter {
	if len(b.layers) == 0 {
		return nil
	}
	return b.layers[len(b.layers)-1].filter
}

func (b *builder) activation(n onnx.Node) (err error) {
	f := b.lastFilter()
	if f == nil || !math.IsInf(float64(f.Floor), -1) {
		return fmt.Errorf("its operator %s is supported only as in Conv, LeakyRelu, Max", n.Op)
	}
	if n.Op == "Max" && len(n.Inputs) == 2 {
		f.Floor, err = b.scalar(n)
		return err
	}
	alpha := n.Float("alpha", 0.01)
	if inRange := alpha >= 0 && alpha <= 1; !inRange || n.Op == "Max" {
		return fmt.Errorf("its operator %s has an alpha or a number of inputs that is not supported", n.Op)
	}
	f.Slope *= alpha
	return nil
}

func (b *builder) pool(n onnx.Node) error {
	size := n.Ints("kernel_shape")
	if len(size) != 2 || min(size[0], size[1]) < 1 || b.rows%size[0]+b.stepRows%size[0]+b.width%size[1] != 0 {
		return fmt.Errorf("its operator MaxPool has a kernel_shape of %v, which does not divide its input", size)
	}
	if b.lastFilter() == nil {
		return errors.New("its operator MaxPool does not follow a Conv")
	}
	if err := cmp.Or(expect(n, "strides", 1, size...), expect(n, "pads", 0, 0, 0, 0, 0), expect(n, "dilations", 1, 1, 1)); err != nil {
		return err
	}
	b.add(&layer{tall: size[0], wide: size[1], width: b.width / size[1]})
	b.rows, b.stepRows, b.width = b.rows/size[0], b.stepRows/size[0], b.width/size[1]
	return nil
}
