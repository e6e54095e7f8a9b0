package scheduler

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// A device has a clock that can be wrong. Its jobs fail before they start a worker, so they can run in fake time.
type device struct {
	t     *testing.T
	dir   string
	error atomic.Int64
	*rig
}

func (d *device) boot(wrongBy time.Duration) {
	c, err := config.Parse([]byte(`state_dir: .
jobs:
- {name: nightly, schedule: "TZ=UTC 30 3 * * *", profile: {audio: missing}}
- {name: often, schedule: "@every 10h", profile: {audio: missing}}`), d.dir)
	must.OK(d.t, err)
	d.setClock(wrongBy)
	d.rig = &rig{}
	d.Scheduler = newWithClock(c, slog.New(slog.NewTextHandler(d.rig, nil)), func() time.Time { return time.Now().Add(time.Duration(d.error.Load())) })
	d.run(d.t)
}

func (d *device) setClock(wrongBy time.Duration) { d.error.Store(int64(wrongBy)) }

// after lets time pass, and checks which jobs ran in it.
func (d *device) after(wait time.Duration, want ...string) {
	d.t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	var got []string
	for _, word := range d.takeDiary() {
		if word != "pause" && word != "resume" {
			got = append(got, word)
		}
	}
	same(d.t, want, got)
}

func TestAWrongClockRunsNoJobThatIsNotDue(t *testing.T) {
	const year = 365 * 24 * time.Hour
	// Each starts at midnight.
	for name, story := range map[string]func(d *device){
		"a first boot in the past": func(d *device) {
			d.boot(-year)
			d.after(time.Hour)
			d.setClock(0)
			d.after(time.Hour)
			d.stop()
			d.boot(0)
			d.after(2*time.Hour, "nightly")
			d.after(6*time.Hour+time.Minute, "often")
		},
		"a later boot in the past, just before a job's hour": func(d *device) {
			d.boot(0)
			d.after(4*time.Hour, "nightly")
			d.stop()
			d.boot(-year - 40*time.Minute)
			d.after(time.Hour)
			d.setClock(0)
			d.after(time.Hour)
			d.after(4*time.Hour+time.Minute, "often")
		},
		"a run that came due while the device was off": func(d *device) {
			d.boot(0)
			d.after(time.Hour)
			d.stop()
			time.Sleep(4 * time.Hour)
			d.boot(-year)
			d.after(10 * time.Minute)
			d.setClock(0)
			d.after(2*time.Minute, "nightly")
		},
		"a clock that is never set": func(d *device) {
			d.boot(0)
			d.after(4*time.Hour, "nightly")
			d.stop()
			d.boot(-year)
			d.after(9 * time.Hour)
			d.after(2*time.Hour, "often")
		},
		"a step back after a run": func(d *device) {
			d.boot(0)
			d.after(3*time.Hour+31*time.Minute, "nightly")
			d.setClock(-10 * time.Minute)
			d.after(time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			synctest.Test(t, func(t *testing.T) { story(&device{t: t, dir: dir}) })
		})
	}
}

// cutPower leaves the state as it is on disk while a job waits at the gate, as kill -9 does.
func cutPower(t *testing.T, dir string, start func() *rig) {
	var r *rig
	closeGate(t, func() { r = start() })
	state, err := os.ReadFile(filepath.Join(dir, stateFile))
	must.OK(t, err)
	r.stop()
	must.OK(t, os.WriteFile(filepath.Join(dir, stateFile), state, 0o644))
}

const gatedJob = `jobs: [{name: a, bench: {engines: "gated:setting=0.8/0.2", jobs: 1, no_profile: true}}]`

func firstCut(t *testing.T) (dir string) {
	dir = t.TempDir()
	cutPower(t, dir, func() *rig {
		r := load(t, dir, gatedJob).run(t)
		r.start(t, "a")
		return r
	})
	return dir
}

func TestAJobResumesAfterAPowerCut(t *testing.T) {
	dir := firstCut(t)
	t.Setenv("GATE", filepath.Join(dir, "no-gate"))
	r := load(t, dir, gatedJob).run(t)
	must.Await(t, "the job's end", func() bool { return !r.Status()[0].Finished.IsZero() })
	if job := r.Status()[0]; job.Error != "" || job.Bench.Work.PassesReused == 0 {
		t.Errorf("%+v", job)
	}
}

func TestAJobThatKeepsKillingTheProcessFails(t *testing.T) {
	dir := firstCut(t)
	for range maxTries - 1 {
		cutPower(t, dir, func() *rig { return load(t, dir, gatedJob).run(t) })
	}
	job := load(t, dir, gatedJob).Status()[0]
	same(t, "idle: serve was killed or lost power 4 times in a row during this job, so it waits for its schedule or a start by hand", fmt.Sprint(job.State, ": ", job.Error))
}

func TestADamagedUnfinishedRunIsSetAside(t *testing.T) {
	for _, damage := range []func(path string) error{os.Remove, func(path string) error { return os.WriteFile(path, make([]byte, 99), 0o644) }} {
		dir := firstCut(t)
		manifests, _ := filepath.Glob(filepath.Join(dir, "runs/a/*/run.json"))
		must.OK(t, damage(manifests[0]))
		t.Setenv("GATE", filepath.Join(dir, "no-gate"))
		r := load(t, dir, gatedJob).run(t)
		must.Await(t, "the job's end", func() bool { return !r.Status()[0].Finished.IsZero() })
		r.stop()
		journals, _ := filepath.Glob(filepath.Join(dir, "runs/a/*/firings.jsonl"))
		if job := r.Status()[0]; job.Error != "" || len(journals) != 2 {
			t.Errorf("%+v, with the journals %v", job, journals)
		}
	}
}
