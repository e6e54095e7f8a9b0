package board

import (
	"math"
	"os"
	"testing"
	"testing/fstest"
)

func TestTheTightestCgroupLimitHolds(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(root, fstest.MapFS{
		"proc/self/cgroup":                                        {Data: []byte("1:name=systemd:/\n0::/system.slice/piwwbench.service\n")},
		"sys/fs/cgroup/system.slice/memory.high":                  {Data: []byte("250000000\n")},
		"sys/fs/cgroup/system.slice/piwwbench.service/memory.max": {Data: []byte("max\n")},
	}); err != nil {
		t.Fatal(err)
	}
	if got := cgroupRoom(root); got != 250e6 {
		t.Errorf("got %g bytes, want the parent's 250 MB", got)
	}
	if !math.IsInf(cgroupRoom(t.TempDir()), 1) {
		t.Error("a machine without cgroups has a limit")
	}
}
