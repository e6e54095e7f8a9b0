package scheduler

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/harness/watch/watchtest"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

// The gated engine is the fake, which at a setting of 0.2 waits to open while the file $GATE exists.
func TestMain(m *testing.M) {
	gated := enginetest.Fake("gated")
	open := gated.Open
	gated.Open = func(c engines.Config, setting float64) (engines.Engine, error) {
		for setting == 0.2 && os.WriteFile(os.Getenv("GATE")+"/waiting", nil, 0o600) == nil {
			time.Sleep(10 * time.Millisecond)
		}
		return open(c, setting)
	}
	engines.Register(gated)
	watchtest.Main(m)
}

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// closeGate returns once an engine waits at the gate, after calling start.
func closeGate(t *testing.T, start func()) (open func()) {
	gate := t.TempDir()
	t.Setenv("GATE", gate)
	start()
	must.Await(t, "an engine at the gate", func() bool { _, err := os.Stat(gate + "/waiting"); return err == nil })
	return func() { must.OK(t, os.Rename(gate, gate+"-open")) }
}

// A rig is a running scheduler. Its diary holds the jobs' starts and the pauses, and may be read after stop.
type rig struct {
	*Scheduler
	stop  func()
	mu    sync.Mutex
	diary []string
}

func (r *rig) note(word string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.diary = append(r.diary, word)
}

// takeDiary empties the diary of a rig that may be running.
func (r *rig) takeDiary() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	words := r.diary
	r.diary = nil
	return words
}

func (r *rig) Write(line []byte) (int, error) {
	if _, name, ok := strings.Cut(string(line), `"job started" job=`); ok {
		r.note(strings.TrimSpace(name))
	}
	return len(line), nil
}

func load(t *testing.T, dir, text string) *rig {
	c, err := config.Parse([]byte("state_dir: .\n"+text), dir)
	must.OK(t, err)
	r := &rig{}
	r.Scheduler = New(c, slog.New(slog.NewTextHandler(r, nil)))
	return r
}

func (r *rig) run(t *testing.T) *rig {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	note := func(word string) func() { return func() { r.note(word) } }
	running.Go(func() { r.Run(ctx, note("pause"), note("resume")) })
	r.stop = func() { cancel(); running.Wait() }
	t.Cleanup(r.stop)
	return r
}

func (r *rig) start(t *testing.T, name string) <-chan metrics.Job {
	done, err := r.Start(name)
	must.OK(t, err)
	return done
}

func TestSchedules(t *testing.T) {
	// These jobs fail before they start a worker, so they can run in fake time.
	const text = `jobs:
- {name: nightly, schedule: "TZ=UTC 30 3 * * *", profile: {audio: missing}}
- {name: often, schedule: "@every 10h", profile: {audio: missing}}
- {name: manual, profile: {audio: missing}}`
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		midnight := time.Now()
		hours := func(r *rig) (times []string) {
			for _, j := range r.Status()[:2] {
				times = append(times, fmt.Sprint(j.Finished.Sub(midnight).Hours(), " next ", j.Next.Sub(midnight).Hours()))
			}
			return times
		}
		r := load(t, dir, text).run(t)
		time.Sleep(21 * time.Hour)
		r.stop()
		same(t, "pause nightly resume pause often resume pause often resume", strings.Join(r.diary, " "))
		same(t, []string{"3.5 next 27.5", "20 next 30"}, hours(r))
		if j := r.Status()[0]; !strings.Contains(j.Error, "missing") || !j.LastSuccess.IsZero() || j.Run != "" {
			t.Errorf("a failed job is %+v", j)
		}

		r = load(t, dir, text).run(t)
		time.Sleep(time.Hour)
		r.stop()
		same(t, []string(nil), r.diary)

		// Each makes up once for the days that the device was off.
		time.Sleep(78 * time.Hour)
		r = load(t, dir, text).run(t)
		time.Sleep(time.Hour)
		r.stop()
		same(t, "pause nightly often resume", strings.Join(r.diary, " "))
		same(t, []string{"100 next 123.5", "100 next 110"}, hours(r))
	})
}

func TestOneAtATimeThroughTheSocket(t *testing.T) {
	const text = `jobs:
- {name: a, profile: {engines: "gated:setting=0.2", length: 1s, runs: 1}}
- {name: b, profile: {engines: "fake:fault=error", length: 1s, runs: 1}}`
	dir := filepath.Join(t.TempDir(), strings.Repeat("long", 40))
	must.OK(t, os.Mkdir(dir, 0o700))
	r, client := load(t, dir, text).run(t), Client{dir}
	control, err := r.Control()
	must.OK(t, err)
	defer control.Close()
	queue := func(name string) {
		_, err := client.Start(t.Context(), name, false)
		must.OK(t, err)
	}
	open := closeGate(t, func() { queue("a") })
	queue("a")
	queue("b")
	failed := r.start(t, "b")
	states, err := client.List(t.Context())
	must.OK(t, err)
	same(t, []string{"running", "queued"}, []string{states[0].State, states[1].State})
	open()
	if j := <-failed; !strings.Contains(j.Error, "fake") || !j.LastSuccess.IsZero() {
		t.Errorf("a job whose engine failed is %+v", j)
	}
	last, err := client.Start(t.Context(), "a", true)
	if err != nil || last.Error != "" || last.Run == "" || last.LastSuccess.IsZero() {
		t.Errorf("got %+v, %v", last, err)
	}
	if _, err := client.Start(t.Context(), "c", true); err == nil || !strings.Contains(err.Error(), "the jobs are: a, b") {
		t.Errorf("an unknown job gave %v", err)
	}
	r.stop()
	same(t, []string{"pause", "a", "b"}, r.diary[:3])
	same(t, r.Status(), load(t, dir, text).Status())

	// Results of another kind of job are not passed off as this one's.
	same(t, []metrics.Job{{Name: "a", Kind: "bench", State: "idle"}}, load(t, dir, "jobs: [{name: a, bench: }]").Status())
	must.OK(t, os.WriteFile(filepath.Join(dir, stateFile), []byte(`{"format": 1, "jo`), 0o600))
	same(t, metrics.Job{Name: "a", Kind: "profile", State: "idle"}, load(t, dir, text).Status()[0])
}

func TestAnInterruptedJobResumes(t *testing.T) {
	// One pass runs at a time, so that at 0.9 is stored when that at 0.2 reaches the gate.
	const text = `jobs: [{name: a, bench: {engines: "gated:setting=0.9/0.2", jobs: 1, no_profile: true, seed: %d, ` + watchtest.Corpus + `}}]`
	for seed, resumes := range []bool{true, false} {
		dir := watchtest.Recordings(t)
		r := load(t, dir, fmt.Sprintf(text, 0)).run(t)
		open := closeGate(t, func() { r.start(t, "a") })
		r.stop()
		open()

		r = load(t, dir, fmt.Sprintf(text, seed))
		same(t, "queued", r.Status()[0].State)
		done := r.start(t, "a")
		r.run(t)
		j := <-done
		r.stop()
		if j.Error != "" || (j.Bench.Work.PassesReused > 0) != resumes {
			t.Errorf("with seed %d: %+v", seed, j)
		}
		again := load(t, dir, fmt.Sprintf(text, seed)).Status()[0]
		same(t, []any{"idle", j.Bench.Curves}, []any{again.State, again.Bench.Curves})
	}
}

func TestARunIsNamedAfterItsOwnStart(t *testing.T) {
	dir := watchtest.Recordings(t)
	r := load(t, dir, "jobs: [{name: a, profile: {engines: fake, audio: later.wav, length: 1s, runs: 1}}]").run(t)
	failed := <-r.start(t, "a")
	must.OK(t, os.Rename(dir+"/room.wav", dir+"/later.wav"))
	j := <-r.start(t, "a")
	// Pruning goes by the names.
	if started, err := time.Parse(runName, j.Run); err != nil || failed.Error == "" || started.Before(failed.Finished.Truncate(time.Millisecond)) {
		t.Errorf("after a failure at %v, the next run is %+v", failed.Finished, j)
	}
}

func TestBaseline(t *testing.T) {
	dir := watchtest.Recordings(t)
	for i := range 8 {
		watchtest.WriteWAV(t, fmt.Sprintf("%s/words/%d.wav", dir, i), slices.Repeat([]int16{20000 + int16(i), -20000}, 800))
	}
	const job = "jobs:\n- {name: a, bench: {keyword: alexa, positives: words, background: room.wav, engines: 'fake:setting=%s', no_profile: true}%s}"
	once := func(setting, baseline string) metrics.Job {
		r := load(t, dir, fmt.Sprintf(job, setting, baseline))
		r.limit = 1
		defer r.run(t).stop()
		return <-r.start(t, "a")
	}
	// Each run is over the limit of size, so the baseline outlasts the next only because it is one.
	baseline := ", baseline: {run: runs/a/" + once("0.1", "").Run + ", cost_margin: 20%}"
	if j := once("0.1", baseline); j.Error != "" || !j.Comparison.Passed {
		t.Errorf("the same setting gave %+v", j)
	}
	if j := once("1", baseline); !strings.Contains(j.Error, "regression: fake misses more") || j.Comparison.Passed || j.Bench == nil {
		t.Errorf("a deaf setting gave %+v", j)
	}
	if c := load(t, dir, fmt.Sprintf(job, "1", baseline)).Status()[0].Comparison; c == nil || c.Passed {
		t.Errorf("after a restart: %+v", c)
	}
}
