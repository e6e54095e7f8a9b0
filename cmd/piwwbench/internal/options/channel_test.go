package options

import (
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-audio/wav"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/harness/watch"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// threeChannels writes two seconds in which each channel alternates between 1000 times its number and the opposite.
func threeChannels(t *testing.T) []string {
	f, err := os.Create(filepath.Join(t.TempDir(), "array.wav"))
	must.OK(t, err)
	defer f.Close()
	enc := wav.NewEncoder(f, audio.SampleRate, 16, 3, 1)
	for range audio.SampleRate {
		must.OK(t, enc.WriteFrame([]int16{1000, 2000, 3000, -1000, -2000, -3000}))
	}
	must.OK(t, enc.Close())
	return []string{f.Name()}
}

func TestFileChannel(t *testing.T) {
	array, log := threeChannels(t), slog.New(slog.DiscardHandler)
	wantSecond := func(what string, sets []*dataset.Dataset) {
		t.Helper()
		dec, err := sets[0].Open(sets[0].Clips[0])
		must.OK(t, err)
		defer dec.Close()
		if samples, err := audio.Append(nil, dec, 2); err != nil || !slices.Equal(samples, []int16{2000, -2000}) {
			t.Errorf("%s: got %v, %v", what, samples, err)
		}
	}

	b, err := Bench{Keyword: "alexa", Positives: array, Background: array, Noise: array, Negatives: array, FileChannel: 2}.Options()
	must.OK(t, err)
	wantSecond("positives", b.Corpus.Positives)
	wantSecond("background", b.Corpus.Background)
	wantSecond("noise", b.Corpus.Noise)
	wantSecond("negatives", b.Corpus.Negatives)

	input, err := Watch{Replay: array, FileChannel: 2}.Input(false, log)
	must.OK(t, err)
	wantSecond("replay", input.(watch.Replay).Sets)
	if _, err := (Watch{FileChannel: 2}).Input(false, log); err == nil {
		t.Error("a microphone takes a file's channel")
	}

	p, err := Profile{Audio: array, FileChannel: 2}.Options(log)
	must.OK(t, err)
	if got := p.Audio.Samples[0]; got != 2000 {
		t.Errorf("profile: got %d", got)
	}
}
