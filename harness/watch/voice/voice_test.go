package voice

import (
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/bus/bustest"
	"github.com/piwwbench/piwwbench/internal/proc"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestCounter(t *testing.T) {
	var c counter
	c.setUp("dinkum", "replay")
	start := time.Now()
	for _, e := range []struct {
		seconds float64
		msgType string
	}{
		{0, bus.WakeWord}, {0.25, bus.RecordBegin}, {0.25, "ovos.listener.record.started"}, {3.25, bus.Utterance},
		// Neither a request to listen nor a typed utterance has a start to be timed from.
		{10, bus.RecordBegin}, {13, bus.Unknown}, {14, bus.Utterance}, {15, "what time is it"},
	} {
		c.count(bus.Message{Type: e.msgType}, start.Add(time.Duration(e.seconds*float64(time.Second))))
	}
	got := c.Traffic()
	figures := []any{got.Messages[bus.RecordBegin], got.Messages[other], len(got.Messages), got.WakeToRecord.Count, got.WakeToRecord.Sum, got.RecordToUtterance.Count, got.RecordToUtterance.Sum}
	if diff := cmp.Diff([]any{uint64(2), uint64(1), len(counted), uint64(1), 0.25, uint64(1), 3.0}, figures); diff != "" {
		t.Error(diff)
	}
}

func TestTapReconnects(t *testing.T) {
	server := bustest.NewServer(t)
	tap := NewTap(server.URL, strconv.Itoa(os.Getpid()), "")
	go tap.Run(t.Context(), slog.New(slog.DiscardHandler))
	await := func(what string, done func() bool) {
		for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s: %+v", what, tap.Traffic())
			}
		}
	}
	for round := range uint64(2) {
		await("connecting", func() bool { return tap.Traffic().Up && server.Clients() == 1 })
		server.Send("rubbish")
		server.Send(`{"type": "ovos.utterance.handle"}`)
		await("counting", func() bool { return tap.Traffic().Messages[bus.Utterance] == round+1 })
		server.Drop()
		await("noticing", func() bool { return tap.Traffic().Problem != "" })
	}
	if got, usage := tap.Traffic(), tap.Usage(); got.SkippedFrames != 2 || got.Messages[other] != 0 || usage.Processes != 1 || usage.ResidentBytes < 1e6 {
		t.Errorf("%+v and %+v", got, usage)
	}
}

func TestFindingProcesses(t *testing.T) {
	table := t.TempDir()
	for pid, files := range map[string][2]string{
		"10": {"/venv/bin/python3\x00/venv/bin/ovos-dinkum-listener\x00", "0::/user.slice/user@1000.service/app.slice/ovos-listener.service\n"},
		"11": {"precise-engine\x00", "0::/user.slice/user@1000.service/app.slice/ovos-listener.service\n"},
		"12": {"less\x00ovos-dinkum-listener\x00", "0::/system.slice/not-ovos-listener.service\n"},
	} {
		_ = os.Mkdir(filepath.Join(table, pid), 0o755)
		_ = os.WriteFile(filepath.Join(table, pid, "cmdline"), []byte(files[0]), 0o644)
		_ = os.WriteFile(filepath.Join(table, pid, "cgroup"), []byte(files[1]), 0o644)
	}
	for selector, want := range map[[2]string][]int{{"ovos-dinkum-listener"}: {10}, {"12"}: {12}, {"", "ovos-listener"}: {10, 11}, {"", "ovos.service"}: nil} {
		if diff := cmp.Diff(want, (&processes{process: selector[0], unit: selector[1], table: proc.Table(table)}).find()); diff != "" {
			t.Error(selector, diff)
		}
	}
}

func TestAListenerThatWasSeenAndHasGoneIsDead(t *testing.T) {
	table := t.TempDir()
	start := func(pid string) {
		must.OK(t, os.Mkdir(filepath.Join(table, pid), 0o755))
		must.OK(t, os.WriteFile(filepath.Join(table, pid, "cmdline"), []byte("python3\x00-m\x00ovos_dinkum_listener\x00"), 0o644))
	}
	synctest.Test(t, func(t *testing.T) {
		p := &processes{table: proc.Table(table)}
		for i, step := range []struct {
			change func()
			dead   bool
		}{
			{func() {}, false}, // it may be on another machine
			{func() { start("10") }, false},
			{func() { must.OK(t, os.WriteFile(filepath.Join(table, "10", "cmdline"), nil, 0o644)) }, true},
			{func() { start("11") }, false},
		} {
			step.change()
			time.Sleep(time.Minute)
			if err := p.check(); (err != nil) != step.dead {
				t.Errorf("step %d: %v", i, err)
			}
		}
	})
}
