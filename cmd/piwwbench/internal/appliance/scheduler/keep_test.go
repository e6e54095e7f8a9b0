package scheduler

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/harness/watch/watchtest"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func day(n int) string { return time.Date(2020, 1, n, 0, 0, 0, 0, time.UTC).Format(runName) }

func put(t *testing.T, path, content string) {
	t.Helper()
	must.OK(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must.OK(t, os.WriteFile(path, []byte(content), 0o600))
}

// putRun copies a run as the first release stored it.
func putRun(t *testing.T, dir string) {
	t.Helper()
	must.OK(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "testdata", "finished-run-format-1"))))
}

// tree lists everything below a folder.
func tree(t *testing.T, dir string) (names []string) {
	t.Helper()
	must.OK(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}))
	return names[1:]
}

func TestPruningTakesTheOldestRunsThatAreNotNeeded(t *testing.T) {
	r := load(t, t.TempDir(), "jobs: [{name: a, bench: }, {name: b, bench: }]")
	r.jobs[1].Run = day(1)
	r.jobs[0].Unfinished = day(2)
	kept := map[string]bool{"b/" + day(1): true, "a/" + day(2): true, "a/" + day(3): false, "b/" + day(4): false, "a/" + day(5): true}
	for path := range kept {
		putRun(t, filepath.Join(r.RunsDir(), path))
	}
	r.limit = 3 * size(filepath.Join(r.RunsDir(), "b", day(1)))
	r.prune()
	for path, want := range kept {
		if _, err := os.Stat(filepath.Join(r.RunsDir(), path)); (err == nil) != want {
			t.Errorf("%s: kept is not %t", path, want)
		}
	}
}

func TestPruningLeavesWhatNoJobWrote(t *testing.T) {
	r := load(t, t.TempDir(), "jobs: [{name: a, bench: }, {name: linked, bench: }]")
	runs, elsewhere := r.RunsDir(), t.TempDir()
	putRun(t, filepath.Join(elsewhere, day(1)))
	put(t, filepath.Join(elsewhere, "clips", "0123456789abcdef.wav"), "mine")
	putRun(t, filepath.Join(runs, "no-job", day(1)))
	put(t, filepath.Join(runs, "a", day(2), "report.html"), "mine")
	put(t, filepath.Join(runs, "a", day(3), "run.json"), `{"format": 2}`)
	must.OK(t, os.Symlink(elsewhere, filepath.Join(runs, "linked")))
	must.OK(t, os.Symlink(filepath.Join(elsewhere, day(1)), filepath.Join(runs, "a", day(4))))
	annotated := filepath.Join(runs, "a", day(5))
	put(t, filepath.Join(annotated, "notes.csv"), "mine")
	put(t, filepath.Join(annotated, "plots", "mine.png"), "mine")
	must.OK(t, os.Symlink(filepath.Join(elsewhere, "clips"), filepath.Join(annotated, "clips")))
	inside, outside := tree(t, runs), tree(t, elsewhere)

	putRun(t, annotated)
	put(t, filepath.Join(annotated, ".report.html123"), "half written")
	r.limit = 1
	r.prune()
	same(t, inside, tree(t, runs))
	same(t, outside, tree(t, elsewhere))
}

func TestPruningLeavesNothingOfARun(t *testing.T) {
	dir := watchtest.Recordings(t)
	r := load(t, dir, `jobs:
- {name: bench, bench: {engines: "fake:setting=1/0.9", playable: 4, no_profile: true, `+watchtest.Corpus+`}}
- {name: profile, profile: {engines: fake, length: 1s, runs: 1}}
- {name: check, check: {engines: fake, listeners: simple}}`)
	r.limit = 1
	r.run(t)
	for _, name := range []string{"bench", "profile", "check"} {
		first := <-r.start(t, name)
		<-r.start(t, name)
		if first.Run == "" {
			t.Fatalf("%s: %s", name, first.Error)
		}
		if left := filepath.Join(r.RunsDir(), name, first.Run); isFolder(left) {
			t.Errorf("%s left %v", name, tree(t, left))
		}
	}
}

func TestAStateFileThatCannotBeReadIsKept(t *testing.T) {
	const text = "jobs: [{name: a, profile: {audio: missing}}]"
	for _, content := range []string{`{"format": 2, "jobs": ["of another shape"]}`, `{"format": 1, "jo`, `{"mine": true}`} {
		dir := t.TempDir()
		put(t, filepath.Join(dir, stateFile), content)
		r := load(t, dir, text).run(t)
		last := <-r.start(t, "a")
		r.stop()
		same(t, content, string(must.Read(t, dir, stateFile)))
		same(t, last.Error, load(t, dir, text).Status()[0].Error)
	}
}

func TestAFileInThePlaceOfTheSocketIsKept(t *testing.T) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "control.sock"), "mine")
	if _, err := load(t, dir, "jobs: [{name: a, bench: }]").Control(); err == nil {
		t.Error("the socket took the file's place")
	}
	same(t, "mine", string(must.Read(t, dir, "control.sock")))
}
