package dataset_test

import (
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

const (
	runJSON     = "{\n  \"format\": 1,\n  \"seed\": 1,\n  \"plan_sha256\": \"ab\"\n}\n"
	resultsJSON = "{\n  \"format\": 1,\n  \"piwwbench\": \"1.0\",\n  \"keyword\": \"alexa\", \"file\": \"a.wav\"\n}\n"
	played      = "clips/0123456789abcdef.wav"
	missed      = "1-template/clean/missed/0001-a-wav.wav"
	alarm       = "1-template/clean/false-alarms/0001-b-wav.wav"
	exportCSV   = "path,kind,engine,condition,setting,source,seconds\n" + missed + ",missed,template,clean,0.5,a.wav,0\n"
)

// wantEverywhere checks the files that Find, Open and List give.
func wantEverywhere(t *testing.T, name, files string) {
	t.Helper()
	want(t, name, positives, "Folder: "+files)
	for _, list := range []func(string) (*dataset.Dataset, error){dataset.Open, dataset.List} {
		d, err := list(name)
		must.OK(t, err)
		if got := strings.Join(paths(d), " "); got != files {
			t.Errorf("%s lists %s, want %s", name, got, files)
		}
	}
}

func TestRunsAndExportsAreNotData(t *testing.T) {
	files{
		"set/a.wav set/runs/1/" + played + " set/redrawn/" + played + " set/runs/1/wrong/" + missed + " set/out/" + missed: "x",
		"set/runs/1/run.json":                            runJSON,
		"set/redrawn/results.json":                       resultsJSON,
		"set/runs/1/wrong/export.csv set/out/export.csv": exportCSV,
	}.create(t)
	wantEverywhere(t, "set", "a.wav")
	wantEverywhere(t, "set/out", missed)
	wantEverywhere(t, "set/out/1-template/clean/missed", "0001-a-wav.wav")
	wantEverywhere(t, "set/runs/1", played)
	wantEverywhere(t, "set/runs/1/clips", "0123456789abcdef.wav")
	wantEverywhere(t, "set/runs/1/wrong", missed)
}

func TestRunAmongTheRecordings(t *testing.T) {
	files{
		"a.wav clips/mine.wav takes/b.wav clips/heard-0123456789abcdef.wav " + played: "x",
		"run.json":           runJSON,
		"results.json":       resultsJSON,
		"firings.jsonl":      `{"labels": {"file": "a.wav", "start": 1, "text": "alexa"}}`,
		"template_clean.csv": "sensitivity,false_alarm_per_hour,miss_rate\n0.5,0,0\n",
	}.create(t)
	wantEverywhere(t, ".", "a.wav clips/mine.wav takes/b.wav")
	wantEverywhere(t, "clips", "mine.wav")
	wantEverywhere(t, "takes", "b.wav")
}

func TestStrangersFilesOfOurNames(t *testing.T) {
	files{played + " " + missed: "x", "run.json results.json": `{"format": 1, "pace": 5}`, "export.csv": "path,speaker\n" + missed + ",ann\n"}.create(t)
	wantEverywhere(t, ".", missed+" "+played)
}

func TestExportOfBothKindsIsSortedByRole(t *testing.T) {
	files{missed + " " + alarm: "x", "export.csv": exportCSV + alarm + ",false-alarms,template,clean,0.5,b.wav,1\n"}.create(t)
	want(t, ".", positives, "Folder: "+missed, "1 in a folder of other words or sounds")
	want(t, ".", background, "Folder: "+alarm, "1 in a folder of the keyword")
	wantClips(t, "export.csv", positives, missed)
	wantClips(t, "export.csv", background, alarm)
}
