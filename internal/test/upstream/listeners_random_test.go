//go:build upstream

package upstream

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

var randomScenarios = flag.Int("scenarios", 50, "the number of random scenarios for each listener")

type dice struct{ *rand.Rand }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// times returns up to n moments within the audio, which is at least this long.
func (d dice) times(n int) []float64 {
	times := []float64{}
	for range d.IntN(n + 1) {
		times = append(times, float64(d.IntN(100*randomSeconds-10))/100)
	}
	return times
}

const randomSeconds = 20

func (d dice) audio(bursts []string) (items []bus.Object) {
	for length := 0.0; length < randomSeconds; {
		pause := oneOf(d, 0.1, 0.3, 0.6, 1, 2, 4, 6)
		sound := oneOf(d, bus.Object{"sample": "command"}, bus.Object{"sample": "wake"}, bus.Object{"file": oneOf(d, bursts...)})
		items = append(items, bus.Object{"silence": pause}, sound)
		length += pause + 0.2
	}
	return items
}

func (d dice) config() bus.Object {
	config := bus.Object{}
	set := func(key string, choices ...any) {
		if value := oneOf(d, choices...); d.IntN(4) == 0 {
			config[key] = value
		}
	}
	for _, key := range []string{"confirm_listening", "instant_listen", "fake_barge_in", "remove_silence", "filter_hallucinations"} {
		set(key, false)
	}
	set("mute_during_output", true)
	set("vad_pre_wake_enabled", true)
	set("continuous_listen", true, false)
	set("hybrid_listen", true, false)
	set("speech_begin", 0.1, 0.5)
	set("silence_end", 0.3, 1.5)
	set("recording_timeout", 2, 5)
	set("recording_timeout_with_silence", 1, 5)
	set("recording_mode_max_silence_seconds", 1, 3)
	set("utterance_chunks_to_rewind", 0, 5)
	set("wakeword_chunks_to_save", 3, 30)
	set("chunk_size", 1024, 3200)
	set("max_silence_seconds", 0.3, 1)
	set("min_speech_seconds", 0, 2)
	set("max_speech_seconds", 3)
	set("multiplier", 0.8, 1.5)
	set("energy_ratio", 1.2, 2)
	return config
}

func (d dice) injections(kind string) (list []bus.Object) {
	types := []string{
		bus.Listen, bus.Listen, "mycroft.mic.mute", "mycroft.mic.unmute", "mycroft.mic.mute.toggle", "mycroft.mic.get_status", "mycroft.stop",
		"recognizer_loop:audio_output_start", "recognizer_loop:audio_output_end", "recognizer_loop:wake_up", "recognizer_loop:record_stop",
		"recognizer_loop:state.get", "recognizer_loop:state.set", "recognizer_loop:state.set", "mycroft.volume.increase",
		"mycroft.volume.decrease", "mycroft.volume.get.response", "volume.set.percent", "mycroft.audio.play_sound.response",
	}
	// The classic listener crashes on a recording during sleep.
	if kind != listener.KindClassic {
		types = append(types, bus.Sleep, bus.Sleep)
	}
	// Upstream tells a request from its renamed twin by the wall clock, so a scenario keeps to one set of names.
	newNames := d.IntN(2) == 0
	for _, at := range d.times(8) {
		names := bus.Names(oneOf(d, types...))
		if newNames {
			names = names[len(names)-1:]
		}
		data := bus.Object{"percent": oneOf(d, 0.1, 0.25, 0.57)}
		if names[0] == "recognizer_loop:state.set" {
			data = oneOf(d,
				bus.Object{"state": oneOf(d, "recording", "recording", "sleeping", "wakeword", "continuous")},
				bus.Object{"mode": oneOf(d, "wakeword", "continuous", "hybrid", "sleeping")})
		}
		context := bus.Object{}
		if d.IntN(4) == 0 {
			context["destination"] = oneOf[any](d, "audio", "audioplayer", []string{"skills", "debug_cli"}, []string{"satellite"})
		}
		list = append(list, bus.Object{"at": at, "type": names[0], "data": data, "context": context})
	}
	return list
}

func (d dice) scenario(kind string, bursts []string) bus.Object {
	s := bus.Object{
		"listeners": []string{kind},
		"audio":     d.audio(bursts),
		"wake_at":   d.times(12),
		"vad":       oneOf(d, "adaptive", "mock"),
		"config":    d.config(),
		"inject":    d.injections(kind),
	}
	if d.IntN(2) == 0 {
		s["transcripts"] = []string{oneOf(d, "What time is it", `"quoted"`, ""), oneOf(d, "So", "", " ' "), "Lights on"}
	}
	if d.IntN(3) == 0 {
		s["noise"] = bus.Object{"file": bursts[0], "level": oneOf(d, -70, -50, -35)}
	}
	if kind == listener.KindDinkum {
		s["hotwords"] = []bus.Object{
			{"name": "wake_up", "role": "wakeup", "at": d.times(8)},
			{"name": "that_is_all", "role": "stopword", "at": d.times(6)},
			{"name": "lights", "role": "hotword", "at": d.times(3), "utterance": oneOf(d, "", "lights off")},
		}
		s["verifiers"] = oneOf(d, nil, nil, nil, []string{"accept"}, []string{"error", "accept"}, []string{"panic", "reject"})
	}
	return s
}

func writeBursts(t *testing.T) (paths []string) {
	d := dice{rand.New(rand.NewPCG(0, 0))}
	dir := t.TempDir()
	for _, length := range []int{3200, 9000, 50000} {
		samples := make([]int16, length)
		for i := range samples {
			samples[i] = int16(d.IntN(8000) - 4000)
		}
		f, err := os.Create(fmt.Sprintf("%s/%d.wav", dir, length))
		must.OK(t, err)
		must.OK(t, audio.WriteWAV(f, audio.FromSamples(samples)))
		must.OK(t, f.Close())
		paths = append(paths, f.Name())
	}
	return paths
}

func TestPortsEqualTheRealListeners(t *testing.T) {
	t.Parallel()
	bursts := writeBursts(t)
	for i, kind := range []string{listener.KindDinkum, listener.KindSimple, listener.KindClassic} {
		t.Run(kind, func(t *testing.T) {
			dir := t.TempDir()
			for seed := range *randomScenarios {
				s := dice{rand.New(rand.NewPCG(uint64(seed), uint64(i)))}.scenario(kind, bursts)
				maps.DeleteFunc(s, func(_ string, value any) bool { return reflect.ValueOf(value).IsZero() })
				text, err := json.Marshal(s)
				must.OK(t, err)
				writeIn(t, dir, fmt.Sprintf("seed-%d.yaml", seed), string(text))
			}
			check := checkListeners(t, nil, "--python", newest(t), "--diff", "port", dir)
			wantPassed(t, check, *randomScenarios)
			var messages, transcribed int
			for _, r := range check.Scenarios {
				messages += len(r.Messages)
				transcribed += len(r.STTAudio)
				if r.Outcome != metrics.Passed {
					t.Logf("%s", must.Read(t, r.File))
				}
			}
			t.Logf("%d messages and %d calls of STT", messages, transcribed)
			if transcribed < *randomScenarios {
				t.Error("the scenarios hardly reach STT")
			}
		})
	}
}
