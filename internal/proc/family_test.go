package proc

import (
	"bufio"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestEndedChildrenKeepCounting(t *testing.T) {
	cmd := exec.Command("sh", "-c", `sh -c 'i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; echo; read -r _'; echo; read -r _`)
	in, _ := cmd.StdinPipe()
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	out, f := bufio.NewScanner(pipe), Of(cmd.Process.Pid)
	out.Scan()
	both := f.Usage()
	_, _ = in.Write([]byte("\n"))
	out.Scan()
	one := f.Usage()
	f.Kill()
	_ = cmd.Wait()
	none := f.Usage()
	if both.Processes != 2 || one.Processes != 1 || none.Processes != 0 || both.Private <= 0 || both.Resident <= one.Resident {
		t.Errorf("got %+v, %+v, %+v", both, one, none)
	}
	total := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if (total-none.CPU).Abs() > 25*time.Millisecond || both.CPU <= 0 || none.CPU < both.CPU {
		t.Errorf("CPU was %v and then %v, and the kernel says %v", both.CPU, none.CPU, total)
	}
}

func TestInUnit(t *testing.T) {
	table := t.TempDir()
	must.OK(t, os.Mkdir(table+"/7", 0o755))
	must.OK(t, os.WriteFile(table+"/7/cgroup", []byte("0::/system.slice/wyoming-openwakeword.service\n"), 0o644))
	for unit, want := range map[string]bool{"wyoming-openwakeword": true, "wyoming-openwakeword.service": true, "wyoming": false} {
		if Table(table).InUnit(7, unit) != want {
			t.Errorf("%s: want %v", unit, want)
		}
	}
}
