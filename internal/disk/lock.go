package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// ErrLocked is the error for a file or folder that another process has locked.
var ErrLocked = errors.New("another process is using it")

// A Lock keeps other piwwbench processes out of a file or a folder until it is closed.
type Lock struct{ file *os.File }

// TryLock fails with ErrLocked in place of waiting.
func TryLock(path string) (Lock, error) { return lock(path, unix.LOCK_EX|unix.LOCK_NB) }

// AwaitLock waits until the lock is free.
func AwaitLock(path string) (Lock, error) { return lock(path, unix.LOCK_EX) }

func lock(path string, how int) (Lock, error) {
	file, err := os.Open(path)
	if err != nil {
		return Lock{}, err
	}
	// Any other error is from a file system without locks, which must not stop the work.
	if err := unix.Flock(int(file.Fd()), how); errors.Is(err, unix.EWOULDBLOCK) {
		_ = file.Close()
		return Lock{}, ErrLocked
	}
	return Lock{file}, nil
}

// Close frees the lock.
func (l Lock) Close() error {
	// Closing alone would leave the lock with any child that is between fork and exec.
	_ = unix.Flock(int(l.file.Fd()), unix.LOCK_UN)
	return l.file.Close()
}
