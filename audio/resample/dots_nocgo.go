//go:build !cgo

package resample

func (r *Resampler) dots(out []float32, products []product) { r.plainDots(out, products) }
