//go:build upstream

package upstream

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// A ruleCheck sets "detect --deploy" beside a script that runs the target's own code.
type ruleCheck struct {
	target string
	// spec is the engine's, up to where a case's options go.
	spec string
	// step is the number of samples from one score to the next.
	step int64
	// early is by how many samples upstream's steps come before ours. Where they fall is chance in a
	// live stream, but it changes the scores, so upstream's audio starts that much later.
	early int

	environment, script string
	args                []string
	cases               []string
}

func TestWyoming1Rule(t *testing.T) {
	ruleCheck{
		target: "wyoming-1", spec: "openwakeword:", step: 1280, early: 160,
		environment: "wyoming-openwakeword", script: "wyoming1_detections.py",
		cases: []string{"setting=0.05", "setting=0.5,trigger_level=2", "setting=0.002,trigger_level=3"},
	}.run(t)
}

func TestPymicroRule(t *testing.T) {
	manifest := testenv.Data(t, "data/models/microwakeword/v2/alexa.json")
	ruleCheck{
		target: "wyoming", spec: "microwakeword:model=" + manifest + ",", step: 480,
		environment: "pymicro", script: "pymicro_detections.py", args: []string{manifest},
		cases: []string{
			"setting=0.9", "setting=0.98,window=10", "setting=0.5,window=20,refractory=0.5",
			"setting=0.3,window=1", "setting=0.05,window=3", "setting=0.1,window=5,refractory=1",
		},
	}.run(t)
}

func TestOpenWakeWordRule(t *testing.T) {
	silero := filepath.Join(disk.EngineDir(disk.Home(), "silero"), "silero_vad.onnx")
	ruleCheck{
		target: "openwakeword", spec: "openwakeword:", step: 1280,
		environment: "openwakeword", script: "openwakeword_detections.py",
		args: []string{testenv.Data(t, "data/models/openwakeword"), silero},
		cases: []string{
			"setting=0.5,debounce=1.25,vad=0.5", "setting=0.01,vad=0.9",
			"setting=0.01,debounce=0.3,vad=0.7", "setting=0.02,debounce=5",
		},
	}.run(t)
}

func (c ruleCheck) run(t *testing.T) {
	t.Parallel()
	samples, keywordsEnd := keywordsThenSpeech(t)
	file := filepath.Join(t.TempDir(), "audio.wav")
	wav, err := os.Create(file)
	must.OK(t, err)
	must.OK(t, audio.WriteWAV(wav, audio.FromSamples(samples)))
	must.OK(t, wav.Close())

	var falseAlarms int
	for i, want := range c.upstream(t, samples[c.early:]) {
		got := c.ours(t, c.cases[i], file)
		// The models start from different states: openWakeWord's from random noise.
		inLeadIn := func(end int64) bool { return end < leadIn }
		got = slices.DeleteFunc(got, inLeadIn)
		want = slices.DeleteFunc(want, inLeadIn)
		if !slices.EqualFunc(got, want, func(a, b int64) bool { return max(a-b, b-a) <= c.step }) {
			t.Errorf("%s: detections end at\n%v, and upstream's at\n%v", c.cases[i], got, want)
		}
		onKeywords, _ := slices.BinarySearch(want, keywordsEnd)
		t.Logf("%s: %d detections on keywords and %d on speech", c.cases[i], onKeywords, len(want)-onKeywords)
		if onKeywords < 5 {
			t.Errorf("%s: too few detections to compare", c.cases[i])
		}
		falseAlarms += len(want) - onKeywords
	}
	if falseAlarms < 3 {
		t.Errorf("only %d false alarms were compared", falseAlarms)
	}
}

// leadIn is longer than any model's memory.
const leadIn = 4 * audio.SampleRate

// keywordsThenSpeech gives a lead-in, recordings of "alexa", and speech without it, over faint noise as from a microphone.
func keywordsThenSpeech(t *testing.T) (samples []int16, keywordsEnd int64) {
	add := func(folder string, files ...string) {
		set := dataset.Dataset{FS: os.DirFS(testenv.Data(t, folder))}
		for _, file := range files {
			clip, err := set.Load(dataset.Clip{Path: file + ".flac"}, time.Minute)
			must.OK(t, err)
			samples = append(samples, clip...)
		}
		samples = append(samples, make([]int16, audio.SampleRate)...)
	}
	samples = make([]int16, leadIn)
	add("data/keywords/alexa", "0", "30", "60", "90", "120", "150", "180")
	keywordsEnd = int64(len(samples))
	// These have high scores, for one engine or the other.
	add("data/speech/test-other", "3080/3080-5032-0001", "3080/3080-5032-0008", "367/367-130732-0008", "3080/3080-5032-0003", "2414/2414-128291-0003")
	random := rand.New(rand.NewPCG(1, 2))
	for i, s := range samples {
		samples[i] = pcm.Quantize(float32(float64(s) + 5*random.NormFloat64()))
	}
	return samples, keywordsEnd
}

// upstream gives the ends of the script's detections for each case, by our audio's clock.
func (c ruleCheck) upstream(t *testing.T, samples []int16) (detections [][]int64) {
	python := made(t, "build/upstream/"+c.environment+"/bin/python")
	cmd := exec.CommandContext(t.Context(), python, slices.Concat([]string{filepath.Join("scripts", c.script)}, c.args, c.cases)...)
	cmd.Env = append(os.Environ(), "ORT_DISABLE_TELEMETRY=1")
	cmd.Stdin = bytes.NewReader(pcm.Bytes(samples))
	for line := range strings.Lines(string(ruleOutput(t, cmd))) {
		var ends []int64
		for field := range strings.FieldsSeq(line) {
			end, err := strconv.ParseInt(field, 10, 64)
			must.OK(t, err)
			ends = append(ends, end+int64(c.early))
		}
		detections = append(detections, ends)
	}
	if len(detections) != len(c.cases) {
		t.Fatalf("%s gave %d lines for %d cases", c.script, len(detections), len(c.cases))
	}
	return detections
}

func (c ruleCheck) ours(t *testing.T, options, file string) (ends []int64) {
	cmd := exec.CommandContext(t.Context(), made(t, "bin/piwwbench"), "detect", "--json", "--keyword", "alexa", "--deploy", c.target, "--engine", c.spec+options, file)
	var result detect.Result
	must.OK(t, json.Unmarshal(ruleOutput(t, cmd), &result))
	for _, d := range result.Detections {
		ends = append(ends, int64(math.Round(d.Seconds*audio.SampleRate)))
	}
	return ends
}

func ruleOutput(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	return out
}
