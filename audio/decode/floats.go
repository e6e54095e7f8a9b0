package decode

import (
	"errors"
	"io"
)

// ReadFloats reads up to limit samples on the 16-bit scale, without rounding or clipping them.
// It is for impulse responses, whose level is arbitrary and whose tail lies below one step.
func (d *Decoder) ReadFloats(limit int) ([]float32, error) {
	if d.length > 0 {
		limit = int(min(int64(limit), d.length-d.at))
	}
	var samples []float32
	for len(samples) < limit && (len(d.pending) > 0 || d.err == nil) {
		if len(d.pending) == 0 {
			d.fill()
		}
		n := min(limit-len(samples), len(d.pending))
		samples = append(samples, d.pending[:n]...)
		d.pending = d.pending[n:]
		d.at += int64(n)
	}
	if errors.Is(d.err, io.EOF) {
		return samples, nil
	}
	return samples, d.err
}
