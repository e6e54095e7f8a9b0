package network

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
)

// Some converters leave a model's state in float32. Such values are only moved,
// between the two conversions in this file, and all arithmetic stays in int8.

func dequantize(n *node) (step, error) {
	in, out, err := n.anyEnds()
	if err != nil {
		return nil, err
	}
	if in.Type == tflite.Float32 || out.Type != tflite.Float32 {
		return nil, fmt.Errorf("%s cannot become %s", in.Type, out.Type)
	}
	return func() {
		for i, b := range in.Data {
			v := in.Scale * float32(in.Value(b)-in.Zero)
			binary.LittleEndian.PutUint32(out.Data[4*i:], math.Float32bits(v))
		}
	}, out.expect(in.Shape...)
}

func quantizeFloats(in, out *Tensor) (step, error) {
	l := fullRange(out)
	return func() {
		for i := range out.Data {
			v := math.Float32frombits(binary.LittleEndian.Uint32(in.Data[4*i:]))
			out.Data[i] = l.limit(nearest(v / out.Scale))
		}
	}, out.expect(in.Shape...)
}
