//go:build upstream

package upstream

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/listenertest"
	"github.com/piwwbench/piwwbench/harness/listener/python"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// BenchmarkRealDinkum gives ten minutes of audio, with a command every 8 s, over the wall time, Python's start included.
func BenchmarkRealDinkum(b *testing.B) {
	const commands = 75
	speech := slices.Repeat([]int16{3000, -3000}, audio.SampleRate)
	samples := slices.Repeat(slices.Concat(make([]int16, 4*audio.SampleRate), speech, make([]int16, 2*audio.SampleRate)), commands)
	for b.Loop() {
		began := time.Now()
		install, err := python.Open(b.Context(), filepath.Join(testenv.Root(), "build/upstream/ovos-listeners"))
		must.OK(b, err)
		var said bus.Local
		var utterances int
		said.Subscribe(bus.Utterance, func(bus.Message) { utterances++ })
		parts := listener.Parts{
			Microphone: &listener.SourceMicrophone{Source: audio.FromSamples(samples), Length: 2048},
			Hotwords:   []listener.Hotword{{Name: "alexa", Role: listener.RoleListen, Module: "mock", Engine: &listenertest.HotwordEngine{TriggerAfter: 6}}},
			VAD:        &listenertest.VAD{},
			STT:        &listenertest.StreamingSTT{Transcript: "what time is it"},
		}
		l, err := install.New(listener.KindDinkum, listener.DefaultConfig(), parts, &said, python.Options{})
		must.OK(b, err)
		must.OK(b, l.Run(b.Context()))
		l.Close()
		install.Close()
		if utterances != commands {
			b.Fatalf("%d utterances, want %d", utterances, commands)
		}
		b.ReportMetric(l.Seconds()/time.Since(began).Seconds(), "x-real-time")
	}
}
