package wakeword

import (
	"strings"

	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/harness/listener/vad"
)

// Parts assembles a listener around its wake word's engine, which announcements call module.
// Benchmarks, scenarios and live listening all start from here, so that they test the same
// listener. The caller adds the microphone, and may add or replace other parts.
func Parts(keyword, module string, engine listener.WakeWordEngine) listener.Parts {
	word := listener.Hotword{Name: strings.ReplaceAll(keyword, " ", "_"), Role: listener.RoleListen, Module: module, Engine: engine}
	return listener.Parts{Hotwords: []listener.Hotword{word}, VAD: &vad.Adaptive{}, STT: stt.Placeholder{}}
}
