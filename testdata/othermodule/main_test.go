package main

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/listener/listenertest"
)

func TestMain(m *testing.M) {
	worker.Main()
	m.Run()
}

func TestEngine(t *testing.T) { enginetest.Conform(t, "clap", "clap", bang(30000)) }

func TestListener(t *testing.T) {
	loop := listenertest.NewVoiceLoop(t, listenertest.Options{
		Engines: listenertest.Engines{"clap": listenertest.RealEngine(t, "clap", "clap")},
		STT:     &listenertest.StreamingSTT{Transcript: "lights on"},
	})
	loop.AssertWakeWordSuppressed(loop.Feed(listenertest.NewMicrophone(bang(1000))))
	// To the mock VAD, any sound is speech.
	command := slices.Repeat([]int16{100}, 2*audio.SampleRate)
	loop.Feed(listenertest.NewMicrophone(slices.Concat(bang(30000), command)))
	loop.AssertWakeWordDetected()
	loop.AssertUtteranceEmitted("lights on")
}
