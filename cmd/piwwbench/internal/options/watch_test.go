package options_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
)

var quiet = slog.New(slog.DiscardHandler)

func TestWatchRefuses(t *testing.T) {
	for want, w := range map[string]options.Watch{
		"only a replay can be unpaced": {Unpaced: true},
		"not both":                     {Replay: []string{options.Sample}, Microphone: mic.Options{Channel: 2}},
		"no audio files":               {Replay: []string{t.TempDir()}},
		"unknown engine":               {Engines: []string{"kaldi"}},
	} {
		if _, _, err := w.Options(t.Context(), true, quiet); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestProfilePassesEverythingOn(t *testing.T) {
	got, err := options.Profile{Engines: []string{"template"}, Length: 2 * time.Second, Runs: 7, Paced: true, EngineTimeout: time.Hour}.Options(quiet)
	samples := len(got.Audio.Samples)
	if got.Audio.Samples = nil; err != nil || samples != 2*audio.SampleRate || got.Keyword != "alexa" || got.Runs != 7 || !got.Paced ||
		got.Worker.Timeout != time.Hour || len(got.Engines) != 1 {
		t.Errorf("got %d samples, %+v, %v", samples, got, err)
	}
}
