//go:build acceptance

package system

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// A usage is what a benchmark run took.
type usage struct {
	metrics.Results
	cpu, wall time.Duration
	// ownMB is the peak resident memory of bench's own process. allMB is that of
	// all its processes together, in which shared pages count once for each.
	ownMB, allMB float64
	folder       string
}

func measuredBench(b *testing.B, args ...string) usage {
	b.Helper()
	u := usage{folder: b.TempDir()}
	cmd := native(b).command(b, append([]string{"bench", "--json", "--no-profile", "--keyword", "alexa", "--out", u.folder}, args...)...)
	var out, log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &log
	started := time.Now()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			if err != nil {
				b.Fatalf("%v: %s", err, &log)
			}
			u.Results, u.wall = decode[metrics.Results](b, out.Bytes())[0], time.Since(started)
			u.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return u
		case <-time.After(100 * time.Millisecond):
			own, all := residentMB(cmd.Process.Pid)
			u.ownMB, u.allMB = max(u.ownMB, own), max(u.allMB, all)
		}
	}
}

func residentMB(pid int) (own, all float64) {
	of := func(p *process.Process) float64 {
		if memory, err := p.MemoryInfo(); err == nil {
			return float64(memory.RSS) / 1e6
		}
		return 0
	}
	own = of(&process.Process{Pid: int32(pid)})
	all = own
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			child := &process.Process{}
			_, _ = fmt.Sscan(field, &child.Pid)
			// Until it has replaced its program, a child has its parent's memory.
			if name, _ := child.Cmdline(); strings.HasPrefix(name, "piwwbench-") {
				all += of(child)
			}
		}
	}
	return own, all
}

// repeated writes a manifest of the first clips of a real dataset, going round it as often as that
// takes. Equal audio counts once, so each round starts its clips one sample later than the last.
func repeated(b *testing.B, name string, clips int) string {
	set, err := dataset.Open(testenv.Data(b, name))
	must.OK(b, err)
	rows := [][]string{{"path", "start"}}
	for i := range clips {
		file := filepath.Join(set.Root, set.Clips[i%len(set.Clips)].Path)
		rows = append(rows, []string{file, fmt.Sprintf("%.7f", audio.Seconds(int64(i/len(set.Clips))))})
	}
	var table bytes.Buffer
	must.OK(b, csv.NewWriter(&table).WriteAll(rows))
	path := filepath.Join(b.TempDir(), "manifest.csv")
	must.OK(b, os.WriteFile(path, table.Bytes(), 0o644))
	return path
}

// speech repeats the real speech, whose 351 clips last 3,907 s, to a number of hours.
func speech(b *testing.B, hours float64) string {
	return repeated(b, "data/speech", int(hours*3600*351/3907)+1)
}

func keywords(b *testing.B, clips int) string { return repeated(b, "data/keywords/alexa", clips) }
