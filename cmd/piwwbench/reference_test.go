package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func TestDetectMatchesTheReference(t *testing.T) { matchReference(t, 35) }

// matchReference compares detect with every nth row of the table that the
// engines' own libraries gave, by hit and by the time of the first detection.
func matchReference(t *testing.T, nth int) {
	testenv.Engines(t, "pocketsphinx", "snowboy", "porcupine")
	table, err := os.ReadFile(testenv.Data(t, "reference/classic_engines_alexa.tsv"))
	must.OK(t, err)
	want := map[string]map[string]string{} // by spec and file
	for i, line := range slices.Collect(strings.Lines(string(table)))[1:] {
		if i%nth != 0 {
			continue
		}
		row := strings.Fields(line) // engine, setting, file, hit, seconds
		spec, first := row[0]+":setting="+row[1], "none"
		if row[3] == "1" {
			first = row[4]
		}
		if want[spec] == nil {
			want[spec] = map[string]string{}
		}
		want[spec][testenv.Data(t, "data/keywords/"+row[2])] = first
	}
	var rows, agreed int
	for spec, files := range want {
		rows += len(files)
		args := slices.AppendSeq([]string{"detect", "--json", "--pad", "1s", "--keyword", "alexa", "--engine", spec}, maps.Keys(files))
		for line := range bytes.Lines(output(t, args...)) {
			var r detect.Result
			must.OK(t, json.Unmarshal(line, &r))
			first := "none"
			if len(r.Detections) > 0 {
				first = fmt.Sprintf("%.3f", r.Detections[0].Seconds)
			}
			if first == files[r.File] {
				agreed++
			} else {
				t.Logf("%s on %s: got %s, want %s", spec, r.File, first, files[r.File])
			}
		}
	}
	t.Logf("%d of %d rows agree", agreed, rows)
	if rows == 0 || agreed*1000 < rows*995 {
		t.Error("at least 99.5% must")
	}
}
