//go:build system

package fleet

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// cgroupVariable names the cgroup of this run, and tells the test that it is in its namespaces.
const cgroupVariable = "FLEETTEST_CGROUP"

const cgroupPrefix = "piwwbench-fleettest-"

// TestMain runs the tests again as the first process of new namespaces. However
// that ends, the kernel takes every process, mount and network device with it.
func TestMain(m *testing.M) {
	if os.Getenv(cgroupVariable) != "" || os.Geteuid() != 0 {
		os.Exit(m.Run())
	}
	// Pdeathsig goes by the thread.
	runtime.LockOSThread()
	name := cgroupPrefix + strconv.Itoa(os.Getpid())
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), cgroupVariable+"="+name), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWPID | syscall.CLONE_NEWNET,
		Unshareflags: syscall.CLONE_NEWNS,
		Pdeathsig:    syscall.SIGKILL,
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // to outlive the child
	err := cmd.Run()
	removeCgroups(name)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// ownCgroups are this process's folders in the hierarchies that systemd uses.
func ownCgroups() []string {
	text, _ := os.ReadFile("/proc/self/cgroup")
	var dirs []string
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		for _, mount := range map[string][]string{"": {"", "unified"}, "name=systemd": {"systemd"}}[fields[1]] {
			dir := filepath.Join("/sys/fs/cgroup", mount, fields[2])
			if _, err := os.Stat(filepath.Join(dir, "cgroup.procs")); err == nil {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// removeCgroups removes this run's, and the empty ones that a killed run has left.
func removeCgroups(own string) {
	for _, parent := range ownCgroups() {
		runs, _ := filepath.Glob(filepath.Join(parent, cgroupPrefix+"*"))
		for _, run := range runs {
			name := filepath.Base(run)
			if _, err := os.Stat("/proc/" + strings.TrimPrefix(name, cgroupPrefix)); err == nil && name != own {
				continue
			}
			var dirs []string
			_ = filepath.WalkDir(run, func(path string, d fs.DirEntry, err error) error {
				if err == nil && d.IsDir() {
					dirs = append(dirs, path)
				}
				return nil
			})
			for _, dir := range slices.Backward(dirs) {
				_ = syscall.Rmdir(dir)
			}
		}
	}
}
