package tflite

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// maxTables bounds the tensors, operators and buffers of a model, together.
const maxTables = 100_000

var (
	errTables = fmt.Errorf("too large: over %d tensors, operators and buffers", maxTables)
	errBounds = errors.New("truncated or damaged: an offset points outside the file")
	errBudget = errors.New("damaged: its lists overlap, and add up to more than the file")
)

// A reader holds a FlatBuffer and the first fault met in it. After a fault,
// reads give zeros and empty lists, so callers check only now and then.
type reader struct {
	data []byte
	// budget is the bytes that may still be decoded. Offsets can share a
	// target, so without it a small file could expand quadratically.
	budget int64
	tables int
	err    error
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) spend(n int64) bool {
	if r.budget -= n; r.budget < 0 {
		r.fail(errBudget)
	}
	return r.err == nil
}

func (r *reader) bytes(at, n int64) []byte {
	if at < 0 || at+n > int64(len(r.data)) {
		r.fail(errBounds)
	}
	if r.err != nil {
		return nil
	}
	return r.data[at : at+n : at+n]
}

// uint reads a little-endian number of size bytes.
func (r *reader) uint(at, size int64) uint64 {
	var word [8]byte
	copy(word[:], r.bytes(at, size))
	return binary.LittleEndian.Uint64(word[:])
}

// follow returns the target of the offset stored at a position.
func (r *reader) follow(at int64) int64 { return at + int64(r.uint(at, 4)) }

// A table is a FlatBuffer table. The zero table has no fields.
type table struct {
	r      *reader
	at     int64
	vtable []byte
}

func (r *reader) table(at int64) table {
	vtable := at - int64(int32(r.uint(at, 4)))
	r.bytes(at, int64(r.uint(vtable+2, 2)))
	return table{r, at, r.bytes(vtable, int64(r.uint(vtable, 2)))}
}

// field returns the position of a field, or 0 if it is absent.
func (t table) field(n int) int64 {
	slot := 4 + 2*n
	if n < 0 || slot+2 > len(t.vtable) {
		return 0
	}
	if offset := binary.LittleEndian.Uint16(t.vtable[slot:]); offset != 0 {
		return t.at + int64(offset)
	}
	return 0
}

func (t table) scalar(n int, size int64, fallback uint64) uint64 {
	if at := t.field(n); at != 0 {
		return t.r.uint(at, size)
	}
	return fallback
}

func (t table) table(n int) table {
	if at := t.field(n); at != 0 {
		return t.r.table(t.r.follow(at))
	}
	return table{}
}

// vector returns the position and the bytes of a list's elements, without copying.
func (t table) vector(n int, size int64) (int64, []byte) {
	at := t.field(n)
	if at == 0 {
		return 0, nil
	}
	at = t.r.follow(at)
	return at + 4, t.r.bytes(at+4, size*int64(t.r.uint(at, 4)))
}

// list decodes a list, and charges it to the budget.
func list[T any](t table, n int, size int64, element func(at int64) T) []T {
	at, data := t.vector(n, size)
	if len(data) == 0 || !t.r.spend(int64(len(data))) {
		return nil
	}
	out := make([]T, int64(len(data))/size)
	for i := range out {
		out[i] = element(at + int64(i)*size)
	}
	return out
}

func (t table) string(n int) string {
	return string(list(t, n, 1, func(at int64) byte { return t.r.data[at] }))
}

func (t table) ints(n int) []int {
	return list(t, n, 4, func(at int64) int { return int(int32(t.r.uint(at, 4))) })
}

func (t table) longs(n int) []int64 {
	return list(t, n, 8, func(at int64) int64 { return int64(t.r.uint(at, 8)) })
}

func (t table) floats(n int) []float32 {
	return list(t, n, 4, func(at int64) float32 { return math.Float32frombits(uint32(t.r.uint(at, 4))) })
}

func (t table) tables(n int) []table {
	_, offsets := t.vector(n, 4)
	if len(offsets) > 0 {
		if t.r.tables += len(offsets) / 4; t.r.tables > maxTables {
			t.r.fail(errTables)
		}
	}
	return list(t, n, 4, func(at int64) table { return t.r.table(t.r.follow(at)) })
}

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
