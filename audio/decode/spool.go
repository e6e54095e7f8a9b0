package decode

import (
	"bytes"
	"errors"
	"io"
	"os"
	"runtime"

	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/internal/disk"
)

const (
	maxSpoolMemory = 1 << 20
	// spoolBudget is how many bytes of temporary files the cache may hold.
	spoolBudget = 128 << 20
)

// A spool holds decoded audio: in memory, or if it is long in a temporary file.
// The cache and any number of decoders share it, so the garbage collector closes that file.
type spool struct {
	memory []byte
	file   *os.File
	size   int64
}

func (s *spool) Write(p []byte) (n int, err error) {
	if s.size += int64(len(p)); s.size <= maxSpoolMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		runtime.GC() // closes the files that the cache has dropped
		if s.file, err = copyToFile(bytes.NewReader(s.memory)); err != nil {
			return 0, err
		}
		s.memory = nil
	}
	n, err = s.file.Write(p)
	return n, fault.Mark(err)
}

func (s *spool) reader() io.ReadSeeker {
	if s.file == nil {
		return bytes.NewReader(s.memory)
	}
	return io.NewSectionReader(s.file, 0, s.size)
}

// discard frees a spool that nothing shares.
func (s *spool) discard() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

// cost lets the cache hold up to 64 files, of spoolBudget together.
func (s *spool) cost() int64 {
	if s.file == nil {
		return int64(cap(s.memory))
	}
	return max(cacheBudget/64, s.size/(spoolBudget/cacheBudget))
}

// copyToFile puts all of r in a temporary file.
func copyToFile(r io.ReadSeeker) (*os.File, error) {
	if _, err := r.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	f, err := disk.TempFile()
	if err != nil {
		return nil, fault.Mark(err)
	}
	if _, err := io.Copy(f, r); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
