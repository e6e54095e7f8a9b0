package vorbis

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// maxValues bounds the entries of all codebooks, times their dimensions. libvorbis needs under half a million.
const maxValues = 1 << 22

var errSetup = errors.New("the Vorbis setup header is malformed")

// A bitReader gives zeros past the end.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) read(n int) (v int) {
	for i := range n {
		if r.at>>3 < len(r.data) {
			v |= int(r.data[r.at>>3]>>(r.at&7)&1) << i
		}
		r.at++
	}
	return v
}

func (r *bitReader) skip(n int)  { r.at += n }
func (r *bitReader) flag() bool  { return r.read(1) == 1 }
func (r *bitReader) ended() bool { return r.at > 8*len(r.data) }

func width(n int) int { return bits.Len(uint(n)) }

// readSetup walks a setup header, as section 4.2.4 of the Vorbis I specification
// lays it out, and returns which modes use the long block. It refuses what would
// make the library exhaust memory or loop for ever, which no recover can stop.
func readSetup(header []byte, channels int) (long []bool, err error) {
	r := &bitReader{data: header}
	budget := maxValues
	for range r.read(8) + 1 {
		if err := skipCodebook(r, &budget); err != nil {
			return nil, err
		}
	}
	r.skip(16 * (r.read(6) + 1)) // unused transforms
	for range r.read(6) + 1 {
		if r.read(16) == 0 {
			return nil, ErrUnsupported // floor 0, which the library gets wrong
		}
		skipFloor(r)
	}
	for range r.read(6) + 1 {
		skipResidue(r)
	}
	for range r.read(6) + 1 {
		skipMapping(r, channels)
	}
	for range r.read(6) + 1 {
		long = append(long, r.flag())
		r.skip(16 + 16 + 8)
	}
	if !r.flag() {
		return nil, errSetup
	}
	return long, nil
}

func skipCodebook(r *bitReader, budget *int) error {
	pattern, dimensions, entries := r.read(24), r.read(16), r.read(24)
	if pattern != 0x564342 || dimensions == 0 || entries == 0 {
		return errSetup
	}
	if entries > *budget/dimensions {
		return fmt.Errorf("the Vorbis codebooks exceed the limit of %d values", maxValues)
	}
	*budget -= entries * dimensions

	var used int
	var filled int64 // of the code space, which is 1<<32
	if ordered := r.flag(); ordered {
		for length := r.read(5) + 1; used < entries; length++ {
			if length > 32 {
				return errSetup
			}
			n := r.read(width(entries - used))
			used, filled = used+n, filled+int64(n)<<(32-length)
		}
	} else {
		sparse := r.flag()
		for range entries {
			if !sparse || r.flag() {
				used, filled = used+1, filled+1<<(31-r.read(5))
			}
		}
	}
	switch {
	case r.ended(), used > entries, used > 1 && filled != 1<<32:
		return errSetup
	case used == 0, entries == 1:
		return ErrUnsupported
	}

	if lookup := r.read(4); lookup != 0 {
		r.skip(32 + 32)
		size, values := r.read(4)+1, entries*dimensions
		if lookup == 1 {
			// The library takes this root in floating point, and for some books falls one short.
			values = int(math.Pow(float64(entries), 1/float64(dimensions)))
			if math.Pow(float64(values+1), float64(dimensions)) <= float64(entries) {
				return ErrUnsupported
			}
		}
		r.skip(1 + size*values)
	}
	return nil
}

func skipFloor(r *bitReader) {
	partitions, classes := make([]int, r.read(5)), 0
	for i := range partitions {
		partitions[i] = r.read(4)
		classes = max(classes, partitions[i]+1)
	}
	dimensions := make([]int, classes)
	for i := range dimensions {
		dimensions[i] = r.read(3) + 1
		subclasses := r.read(2)
		r.skip(8*min(1, subclasses) + 8<<subclasses)
	}
	r.skip(2)
	size := r.read(4)
	for _, class := range partitions {
		r.skip(size * dimensions[class])
	}
}

func skipResidue(r *bitReader) {
	r.skip(16 + 3*24)
	classes, books := r.read(6)+1, 0
	r.skip(8)
	for range classes {
		books += bits.OnesCount(uint(r.read(3)))
		if r.flag() {
			books += bits.OnesCount(uint(r.read(5)))
		}
	}
	r.skip(8 * books)
}

func skipMapping(r *bitReader, channels int) {
	r.skip(16)
	submaps := 1
	if r.flag() {
		submaps += r.read(4)
	}
	if r.flag() {
		r.skip((r.read(8) + 1) * 2 * width(channels-1))
	}
	r.skip(2)
	if submaps > 1 {
		r.skip(4 * channels)
	}
	r.skip(24 * submaps)
}
