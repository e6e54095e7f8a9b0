// Package must holds the steps of a test without which it cannot go on.
package must

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// OK ends the test on an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Read returns a file's contents.
func Read(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	OK(t, err)
	return data
}

// patience is ample for an emulator on a busy machine.
const patience = 2 * time.Minute

// Await returns how long a condition took to come true. It asks less often as time goes by, since asking may start a process.
func Await(t testing.TB, what string, holds func() bool) time.Duration {
	t.Helper()
	started := time.Now()
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Since(started) > patience {
			t.Fatalf("waited %v for this: %s", patience, what)
		}
		time.Sleep(pause)
	}
	return time.Since(started)
}
