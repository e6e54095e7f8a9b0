// Package boardtest fakes a board's /sys and /proc.
package boardtest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// ThrottleFile holds the firmware's throttling word on a Pi 3, in hexadecimal.
const ThrottleFile = "sys/devices/platform/soc/soc:firmware/get_throttled"

// New returns a board that has these files.
func New(t testing.TB, files map[string]string) board.Board {
	b := board.Board{Root: t.TempDir()}
	Put(t, b, files)
	return b
}

// Pi returns a board that is not throttled, and has the driver that clears the firmware's sticky bits.
func Pi(t testing.TB) board.Board {
	return New(t, map[string]string{ThrottleFile: "0", "sys/class/hwmon/hwmon1/name": "rpi_volt"})
}

// Put writes files, each of which changes at once, as in sysfs.
func Put(t testing.TB, b board.Board, files map[string]string) {
	for path, text := range files {
		path = filepath.Join(b.Root, path)
		must.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must.OK(t, os.WriteFile(path+".new", []byte(text+"\n"), 0o600))
		must.OK(t, os.Rename(path+".new", path))
	}
}

// Show gives the board each throttling word for the two seconds that the kernel would, and leaves the last in place.
// It is meant for the fake clock of testing/synctest.
func Show(t testing.TB, b board.Board, words ...string) {
	for _, word := range words {
		Put(t, b, map[string]string{ThrottleFile: word})
		time.Sleep(2 * time.Second)
	}
}
