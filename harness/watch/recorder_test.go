package watch

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

// clicks is half a minute with a click of some level at some seconds.
func clicks(levels map[float64]float64) []int16 {
	samples := make([]int16, 30*audio.SampleRate)
	for at, level := range levels {
		samples[int(at*audio.SampleRate)-1] = int16(level * 32768)
	}
	return samples
}

func captured(t *testing.T, opts Options, dir string, specs ...string) (*rig, func() *capture.Contents) {
	var err error
	opts.Captures, err = capture.NewWriter(dir, 100)
	must.OK(t, err)
	return newRig(t, opts, specs...), func() *capture.Contents {
		must.OK(t, opts.Captures.Close())
		c, err := opts.Captures.Read()
		must.OK(t, err)
		return c
	}
}

func story(c *capture.Contents) (lines []string) {
	for _, e := range c.Events {
		line := fmt.Sprint(e.FiredBy())
		for _, h := range e.Engines {
			if h.Score != nil {
				line += fmt.Sprintf(" scored %.2f", *h.Score)
			}
			if h.SparedAt != nil {
				line += fmt.Sprintf(" spared at %g", *h.SparedAt)
			}
		}
		if e.Pressed {
			line += " pressed"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestOneClipForEachEvent(t *testing.T) {
	sets := recordings(t, map[string][]int16{"a.wav": clicks(map[float64]float64{6: 0.7, 7.2: 0.9, 14: 0.45, 20: 0.25, 29: 0.55})})
	dir := t.TempDir()
	want := []string{"[deaf keen] scored 0.90", "[keen] scored 0.45 spared at 0.6", "[deaf keen] spared at 0.6 scored 0.55 spared at 0.6"}
	for run, closeCalls := range []bool{false, true} {
		r, contents := captured(t, Options{Input: Replay{Sets: sets, Unpaced: true}, Lossless: true, CloseCalls: closeCalls}, dir,
			"fake:label=deaf", "fake:label=keen,scores=true,setting=0.4")
		must.OK(t, r.Run(t.Context()))
		c := contents()
		if closeCalls {
			want = slices.Concat(want, want[:2], []string{"[] scored 0.25"}, want[2:])
		}
		same(t, want, story(c))
		keen := metrics.RoomRates(c)
		keen = slices.DeleteFunc(keen, func(r metrics.RoomRate) bool { return r.Label != "keen" })
		same(t, []any{float64(31 * (run + 1)), 3 * (run + 1)}, []any{keen[0].Hours * 3600, keen[0].Unknown})

		first := c.Events[0]
		clip, err := capture.Folder(dir).Clip(first.File)
		must.OK(t, err)
		if mark := int(first.Mark*audio.SampleRate + 0.5); first.Mark < 4 || clip[mark-1] == 0 || len(clip)-mark < audio.SampleRate*3/2 {
			t.Errorf("the mark is at %g s of %g", first.Mark, audio.Seconds(int64(len(clip))))
		}
	}
}

// A false alarm often comes during the command, so the word is in the same clip.
func TestALabelIsNotOfTheEventBeside(t *testing.T) {
	sets := recordings(t, map[string][]int16{"a.wav": clicks(map[float64]float64{6: 0.9, 7.8: 0.6, 9.4: 0.8, 20: 0.7})})
	dir := t.TempDir()
	r, contents := captured(t, Options{Input: Replay{Sets: sets, Unpaced: true}, Lossless: true}, dir, "fake")
	must.OK(t, r.Run(t.Context()))
	folder := capture.Folder(dir)
	events := contents().Events
	same(t, 4, len(events))
	for _, e := range events {
		must.OK(t, folder.SetLabel(e.File, capture.NotWord))
	}
	exported := filepath.Join(t.TempDir(), "training")
	_, err := folder.Export(exported)
	must.OK(t, err)
	for _, path := range []string{dir, filepath.Join(exported, capture.Negative)} {
		set, err := dataset.Find(path, dataset.Options{Role: dataset.Negatives})
		must.OK(t, err)
		var heard []string
		for _, c := range set.Clips {
			samples, err := set.Load(c, time.Minute)
			must.OK(t, err)
			var levels []string
			for _, s := range samples {
				if s != 0 {
					levels = append(levels, fmt.Sprintf("%.1f", float64(s)/32768))
				}
			}
			heard = append(heard, fmt.Sprint(levels))
		}
		slices.Sort(heard)
		same(t, []string{"[0.6]", "[0.7]", "[0.8]", "[0.9]"}, heard)
	}
}

func TestAPressThatNoEngineHeardIsKeptAndAMutedMicrophoneAddsNoHours(t *testing.T) {
	r, contents := captured(t, Options{Lossless: true, CloseCalls: true}, t.TempDir(), "fake")
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- r.Run(ctx) }()
	seconds := 0
	play := func(level int16, length int) {
		for range length {
			r.events <- Block{Samples: slices.Repeat([]int16{level, -level}, audio.SampleRate/2)}
		}
		seconds += length
		must.Await(t, "the engine", func() bool { return r.State().Engines[0].AudioSeconds > float64(seconds)-0.1 })
	}
	play(100, 5)
	r.Press(time.Now())
	play(100, 8)
	play(30000, 1)
	r.Press(time.Now())
	play(0, 60)
	stop()
	must.OK(t, <-done)
	c := contents()
	same(t, []bool{true, true}, []bool{c.Events[0].Pressed, c.Events[1].Pressed})
	same(t, [][]string{nil, {"fake"}}, [][]string{c.Events[0].FiredBy(), c.Events[1].FiredBy()})
	same(t, []any{2, 14.0 + 5}, []any{len(c.Events), c.Listened[0].Seconds})
}

func TestADetectionWhoseAudioIsForgottenGetsNoClip(t *testing.T) {
	r := &recorder{opts: &Options{}, clips: make(chan clip, 2)}
	for range 100 {
		r.hear(make([]int16, audio.SampleRate))
	}
	const late, timely = 10 * audio.SampleRate, 90 * audio.SampleRate
	r.note(cue{kind: detected, at: late})
	r.note(cue{kind: detected, at: timely})
	r.hear(make([]int16, audio.SampleRate))
	same(t, 1, len(r.clips))
	same(t, int64(timely), (<-r.clips).mark.at)
}
