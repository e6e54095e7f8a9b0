package proc

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// OwnCommand returns the program and first arguments that start this binary again.
func OwnCommand() ([]string, error) {
	launcher := emulator()
	if launcher == nil {
		// Unlike the binary's path, this survives an upgrade in the middle of a run.
		return []string{"/proc/self/exe"}, nil
	}
	exe, err := os.Executable()
	return append(launcher[:len(launcher):len(launcher)], exe), err
}

// Emulated reports whether the program runs under qemu-user.
func Emulated() bool { return emulator() != nil }

// emulator returns qemu's own command line, without which the kernel may be
// unable to run this binary. qemu-user fakes /proc/self but not /proc/thread-self.
var emulator = sync.OnceValue(func() []string {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	exe, err := os.Readlink("/proc/thread-self/exe")
	if err != nil || !strings.HasPrefix(filepath.Base(exe), "qemu-") {
		return nil
	}
	line, _ := os.ReadFile("/proc/thread-self/cmdline")
	args := strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	own := len(args) - len(os.Args)
	if own < 1 || strings.HasSuffix(args[0], "-binfmt-P") {
		// Started by binfmt_misc, which will do the same for the child.
		return []string{}
	}
	return append([]string{exe}, args[1:own]...)
})
