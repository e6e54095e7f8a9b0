//go:build upstream

package upstream

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	_ "github.com/piwwbench/piwwbench/engines/microwakeword"
	_ "github.com/piwwbench/piwwbench/engines/openwakeword"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// keywordFrames joins the first recordings of each folder of keywords, and cuts them into whole frames.
func keywordFrames(t *testing.T, frameLength, each int, folders ...string) [][]int16 {
	t.Helper()
	var samples []int16
	for _, folder := range folders {
		dir := testenv.Data(t, "data/keywords/"+folder)
		entries, err := os.ReadDir(dir)
		must.OK(t, err)
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
			return !slices.Contains([]string{".wav", ".flac"}, filepath.Ext(e.Name()))
		})
		set := dataset.Dataset{FS: os.DirFS(dir)}
		for _, entry := range entries[:min(each, len(entries))] {
			clip, err := set.Load(dataset.Clip{Path: entry.Name()}, time.Minute)
			must.OK(t, err)
			samples = slices.Concat(samples, clip, make([]int16, 8000))
		}
	}
	return slices.Collect(slices.Chunk(samples[:len(samples)/frameLength*frameLength], frameLength))
}

// engineScores gives one of our engines' score for each frame.
func engineScores(t *testing.T, engine string, options map[string]string, frames [][]int16) (scores []float64) {
	t.Helper()
	d, _ := engines.Lookup(engine)
	e, err := d.Open(engines.Config{Home: disk.Home(), Options: options}, 0.5)
	must.OK(t, err)
	for _, frame := range frames {
		score, err := e.Process(frame)
		must.OK(t, err)
		scores = append(scores, score)
	}
	must.OK(t, e.Close())
	return scores
}

// scriptScores runs a script that prints a model's score for each frame of its input.
func scriptScores(t *testing.T, environment, script, model string, frames [][]int16) (scores []float64) {
	t.Helper()
	raw, err := binary.Append(nil, binary.LittleEndian, slices.Concat(frames...))
	must.OK(t, err)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), made(t, "build/upstream/"+environment+"/bin/python"), filepath.Join("scripts", script), model)
	cmd.Env = append(os.Environ(), "ORT_DISABLE_TELEMETRY=1")
	cmd.Stdin = bytes.NewReader(raw)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	for field := range strings.FieldsSeq(string(out)) {
		score, err := strconv.ParseFloat(field, 64)
		must.OK(t, err)
		scores = append(scores, score)
	}
	if len(scores) != len(frames) {
		t.Fatalf("%s gave %d scores for %d frames", script, len(scores), len(frames))
	}
	return scores
}
