// Package rng gives seeded random choices that never change.
//
// Stored runs depend on these sequences. The standard library promises stable
// output for its generators only, so ranges and shuffles are derived here.
package rng

import (
	"crypto/sha256"
	"fmt"
	"math/bits"
	"math/rand/v2"
)

// Stream is one sequence of choices.
type Stream struct{ src *rand.ChaCha8 }

// New returns the stream for a seed and a purpose. Streams with different
// purposes are independent, so that one choice never shifts another.
func New(seed uint64, purpose string) Stream {
	return Stream{rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, purpose)))}
}

// Below returns a number in [0, n).
func (s Stream) Below(n int64) int64 {
	hi, _ := bits.Mul64(s.src.Uint64(), uint64(n))
	return int64(hi)
}

// Shuffle permutes items in place.
func Shuffle[T any](s Stream, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.Below(int64(i) + 1)
		items[i], items[j] = items[j], items[i]
	}
}
