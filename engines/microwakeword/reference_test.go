package microwakeword

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/microwakeword/internal/frontend"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// The files in testdata come from upstream's front end and TensorFlow Lite's
// reference kernels, with a second of silence on each side of a clip.

func reference(t *testing.T, file string) (rows [][]string) {
	for line := range strings.Lines(string(must.Read(t, filepath.Join("testdata", file)))) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

func recording(t testing.TB, file string) []int16 {
	t.Helper()
	d, err := audio.Open(testenv.Data(t, "data/keywords/"+file))
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	samples, err := audio.Append(nil, d, 60*audio.SampleRate)
	if err != nil && !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	second := make([]int16, audio.SampleRate)
	return slices.Concat(second, samples, second)
}

// needModels looks without a worker, so that these tests also run under an emulator.
func needModels(t testing.TB) {
	t.Helper()
	if _, err := inventory(disk.Home()); err != nil {
		testenv.Missing(t, "needs microwakeword, which \"make test\" installs: %v", err)
	}
}

func start(t testing.TB, keyword string, options map[string]string) *setup {
	t.Helper()
	needModels(t)
	s, err := configure(engines.Config{Keyword: keyword, Home: disk.Home(), Options: options})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func peak(t testing.TB, d *detector, samples []int16) (best float64) {
	for frame := range slices.Chunk(samples, frameLength) {
		score, err := d.Process(frame)
		if err != nil {
			t.Fatal(err)
		}
		best = max(best, score)
	}
	return best
}

func TestClipMatchesStepByStep(t *testing.T) {
	d := start(t, "alexa", nil).detector
	var rows, outputs [][]string
	for samples := recording(t, "alexa/0.flac"); ; {
		var row *frontend.Row
		if row, samples = d.features.Feed(samples); row == nil {
			break
		}
		rows = append(rows, strings.Fields(strings.Trim(fmt.Sprint(*row), "[]")))
		if output, ok := d.infer(row); ok {
			outputs = append(outputs, []string{strconv.Itoa(output)})
		}
	}
	if diff := cmp.Diff(reference(t, "microwakeword_clip0_features.tsv"), rows); diff != "" {
		t.Errorf("features:\n%s", diff)
	}
	if diff := cmp.Diff(reference(t, "microwakeword_clip0_outputs.tsv"), outputs); diff != "" {
		t.Errorf("outputs:\n%s", diff)
	}
}

func TestPeaksMatchTheReference(t *testing.T) { matchPeaks(t, 23) }

// matchPeaks compares every nth clip, exactly: its features' total, and its peak with each quantiser.
func matchPeaks(t *testing.T, n int) {
	const featureSum, pymicroSum, esphomeSum = 2, 4, 7
	rows := reference(t, "microwakeword_alexa.tsv")[1:]
	var clips int
	var worst float64
	for i := 0; i < len(rows); i, clips = i+n, clips+1 {
		want, samples := rows[i], recording(t, "alexa/"+rows[i][0])
		for quantiser, column := range map[string]int{pymicro: pymicroSum, esphome: esphomeSum} {
			sum, _ := strconv.Atoi(want[column])
			got := peak(t, start(t, "alexa", map[string]string{"quantiser": quantiser}).detector, samples)
			worst = max(worst, math.Abs(got-float64(sum)/1280))
			if got != float64(sum)/1280 {
				t.Errorf("%s, %s: peak %g/1280, want %d", want[0], quantiser, got*1280, sum)
			}
		}
		total, f := 0, frontend.New(frameLength)
		for row, rest := f.Feed(samples); row != nil; row, rest = f.Feed(rest) {
			for _, v := range row {
				total += int(v)
			}
		}
		if strconv.Itoa(total) != want[featureSum] {
			t.Errorf("%s: the features add up to %d, want %s", want[0], total, want[featureSum])
		}
	}
	t.Logf("largest difference over %d clips: %g", clips, worst)
}

func BenchmarkRealTimeFactor(b *testing.B) {
	for _, generation := range []string{"2", "1"} {
		b.Run("v"+generation, func(b *testing.B) {
			d, samples := start(b, "alexa", map[string]string{"version": generation}).detector, recording(b, "alexa/0.flac")
			for b.Loop() {
				peak(b, d, samples)
			}
			b.ReportMetric(b.Elapsed().Seconds()/audio.Seconds(int64(b.N)*int64(len(samples))), "s/s")
		})
	}
}
