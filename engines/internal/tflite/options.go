package tflite

import "math"

// Options is an operator's table of options. Fields are numbered from 0 in the
// order of TensorFlow Lite's schema, deprecated ones included. A field that is
// absent, or that points outside the file, gives the default.
type Options struct{ t table }

// open gives each read a reader of its own, so that a Model is never written to.
func (o Options) open() table {
	t := o.t
	if t.r != nil {
		t.r = &reader{data: t.r.data, budget: maxOptionBytes}
	}
	return t
}

// maxOptionBytes bounds a string among the options.
const maxOptionBytes = 4096

func (o Options) scalar(field int, size int64, fallback uint64) uint64 {
	t := o.open()
	if v := t.scalar(field, size, fallback); t.r != nil && t.r.err == nil {
		return v
	}
	return fallback
}

// Byte reads an enumeration or a boolean.
func (o Options) Byte(field int, fallback byte) byte {
	return byte(o.scalar(field, 1, uint64(fallback)))
}

// Int reads a 32-bit integer.
func (o Options) Int(field, fallback int) int {
	return int(int32(o.scalar(field, 4, uint64(fallback))))
}

// Float reads a 32-bit float.
func (o Options) Float(field int, fallback float32) float32 {
	return math.Float32frombits(uint32(o.scalar(field, 4, uint64(math.Float32bits(fallback)))))
}

// String reads a string.
func (o Options) String(field int) string { return o.open().string(field) }
