package ansible_test

import (
	"os/exec"
	"testing"

	"github.com/piwwbench/piwwbench/internal/board/boardtest"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

const surveyMemory = `
import sys
from pathlib import Path

sys.path.insert(0, "roles/piwwbench/files")
import survey

print(survey.memory_limits_off(Path(sys.argv[1])), end="")
`

func TestTheRoleNoticesThatMemoryLimitsAreOff(t *testing.T) {
	testenv.Program(t, "python3")
	const v2, v1 = "sys/fs/cgroup/cgroup.controllers", "proc/cgroups"
	for _, test := range []struct{ file, text, want string }{
		{v2, "cpuset cpu io pids", "True"},
		{v2, "cpuset cpu io memory pids", "False"},
		{v1, "cpu\t1\t40\t1\nmemory\t0\t40\t0", "True"},
		{v1, "cpu\t0\t40\t0\nmemory\t3\t40\t1", "False"},
	} {
		device := boardtest.New(t, map[string]string{test.file: test.text})
		out, err := exec.CommandContext(t.Context(), "python3", "-B", "-c", surveyMemory, device.Root).CombinedOutput()
		if err != nil || string(out) != test.want {
			t.Errorf("%+v: got %s, %v", test, out, err)
		}
	}
}
