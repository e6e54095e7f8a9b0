// Package spool holds one segment's audio while engines read it.
//
// The samples live outside the Go heap, so that the memory goes back to the
// system at once and does not double the garbage collector's target. The rare
// segment that outgrows it continues in a deleted temporary file.
package spool

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// memoryBytes is almost nine minutes. Only pages that are written take memory.
const memoryBytes = 16 << 20

// A Spool is written by one goroutine and then read by any number.
type Spool struct {
	memory   []byte
	overflow *os.File
	size     int64 // bytes
}

// New returns an empty spool, which must be closed.
func New() (*Spool, error) {
	memory, err := unix.Mmap(-1, 0, memoryBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("reserving memory for a segment: %w", err)
	}
	return &Spool{memory: memory}, nil
}

// Len is the number of samples held.
func (s *Spool) Len() int64 { return s.size / 2 }

// Truncate keeps the first n samples.
func (s *Spool) Truncate(n int64) { s.size = 2 * n }

// Write appends samples.
func (s *Spool) Write(samples []int16) error {
	b := pcm.Bytes(samples)
	n := copy(s.memory[min(s.size, memoryBytes):], b)
	s.size += int64(n)
	if n == len(b) {
		return nil
	}
	if s.overflow == nil {
		f, err := disk.TempFile()
		if err != nil {
			return fmt.Errorf("holding a long segment: %w", err)
		}
		s.overflow = f
	}
	n, err := s.overflow.WriteAt(b[n:], s.size-memoryBytes)
	s.size += int64(n)
	return err
}

// Hash is [pcm.Hash] of the samples held.
func (s *Spool) Hash() (string, error) {
	h := sha256.New()
	h.Write(s.memory[:min(s.size, memoryBytes)])
	if s.size > memoryBytes {
		if _, err := io.Copy(h, io.NewSectionReader(s.overflow, 0, s.size-memoryBytes)); err != nil {
			return "", fmt.Errorf("reading a long segment: %w", err)
		}
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// A Reader reads a spool to its end.
type Reader struct {
	spool *Spool
	at    int64
}

// ReaderFrom returns a new reader that starts at a sample.
func (s *Spool) ReaderFrom(n int64) *Reader { return &Reader{s, max(0, min(2*n, s.size))} }

// Read follows the contract of io.Reader.
func (r *Reader) Read(samples []int16) (int, error) {
	s := r.spool
	if r.at == s.size {
		return 0, io.EOF
	}
	b := pcm.Bytes(samples)
	b = b[:min(int64(len(b)), s.size-r.at)]
	var n int
	var err error
	if r.at < memoryBytes {
		n = copy(b, s.memory[r.at:])
	} else {
		n, err = s.overflow.ReadAt(b, r.at-memoryBytes)
	}
	r.at += int64(n)
	return n / 2, err
}

// Close frees the spool. No reader may be used afterwards.
func (s *Spool) Close() error {
	err := unix.Munmap(s.memory)
	s.memory = nil
	if s.overflow != nil {
		err = errors.Join(err, s.overflow.Close())
	}
	return err
}
