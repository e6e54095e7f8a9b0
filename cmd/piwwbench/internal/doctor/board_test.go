package doctor

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/board/boardtest"
	"github.com/piwwbench/piwwbench/internal/native"
)

func TestDipsAreFound(t *testing.T) {
	for name, test := range map[string]struct{ words, log, status, mend string }{
		"none":                  {"0 0", "6,1,0,-;Booting Linux", OK, ""},
		"a dip during the run":  {"0 10000 0", "", Fail, "5.1 V"},
		"heat during the run":   {"0 80000 0", "", Fail, "heat sink"},
		"a dip before the run":  {"0", "2,401,9000000,-;hwmon hwmon1: Undervoltage detected!", Warn, "5.1 V"},
		"an older kernel's dip": {"0", "2,401,9000000,-;Under-voltage detected! (0x00050005)", Warn, "5.1 V"},
	} {
		synctest.Test(t, func(t *testing.T) {
			pi := boardtest.Pi(t)
			boardtest.Put(t, pi, map[string]string{"dev/kmsg": test.log})
			finish := watchPower(t.Context(), pi)
			boardtest.Show(t, pi, strings.Fields(test.words)...)
			if f := finish(); f.Status != test.status || !strings.Contains(f.Mend, test.mend) {
				t.Errorf("%s: got %+v", name, f)
			}
		})
	}
}

func TestMemoryLimit(t *testing.T) {
	const v2, v1 = "sys/fs/cgroup/cgroup.controllers", "proc/cgroups"
	for _, test := range []struct{ file, text, status string }{
		{v2, "cpuset cpu io pids", Warn},
		{v2, "cpuset cpu io memory pids", OK},
		{v1, "cpu\t1\t40\t1\nmemory\t0\t40\t0\npids\t2\t40\t1", Warn},
		{v1, "cpu\t0\t40\t0\nmemory\t3\t40\t1\npids\t0\t40\t0", OK},
	} {
		f := checkMemoryLimit(boardtest.New(t, map[string]string{test.file: test.text}))
		if f.Status != test.status || strings.Contains(f.Mend, "cgroup_enable=memory") != (test.status == Warn) {
			t.Errorf("%+v: got %+v", test, f)
		}
	}
}

func TestASlowBLASIsFound(t *testing.T) {
	slow := checkRuntime("engine snowboy", "1.3.1", engines.Info{Runtime: "libsnowboy+reference-blas"})
	if slow.Status != Warn || !strings.Contains(slow.Mend, "apt-get install "+native.BLASPackage()) {
		t.Errorf("got %+v", slow)
	}
	if fast := checkRuntime("engine snowboy", "1.3.1", engines.Info{Runtime: "libsnowboy+openblas"}); fast.Status != OK {
		t.Errorf("got %+v", fast)
	}
}
