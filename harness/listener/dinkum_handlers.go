package listener

import (
	"encoding/base64"
	"math"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/bus"
)

func (d *dinkum) handlers() map[string]func(bus.Message) {
	return map[string]func(bus.Message){
		bus.Listen:                           d.onListen,
		playSound + ".response":              d.onSoundPlayed,
		"mycroft.mic.mute":                   func(bus.Message) { d.muted = true },
		"mycroft.mic.unmute":                 func(bus.Message) { d.muted = false },
		"mycroft.stop":                       d.onRecordStop,
		"recognizer_loop:audio_output_start": d.onOutputStart,
		"recognizer_loop:audio_output_end":   d.onOutputEnd,
		"mycroft.mic.mute.toggle":            func(bus.Message) { d.muted = !d.muted },
		"mycroft.mic.get_status":             func(m bus.Message) { d.send(m.Response(bus.Object{"muted": d.muted})) },
		bus.Sleep:                            func(bus.Message) { d.enter(stateSleeping) },
		"recognizer_loop:wake_up":            d.onWakeUp,
		"recognizer_loop:state.set":          d.onSetState,
		"recognizer_loop:state.get":          d.onGetState,
		"recognizer_loop:record_stop":        d.onRecordStop,
		"recognizer_loop:b64_transcribe":     d.onTranscribe,
		"recognizer_loop:b64_audio":          d.onAudio,
		"mycroft.voice.is_ready":             d.onStatus,
		"mycroft.voice.is_alive":             d.onStatus,
		"volume.set.percent":                 d.onVolume,
		"mycroft.volume.increase":            d.onVolume,
		"mycroft.volume.decrease":            d.onVolume,
		"intent.service.skills.activated":    d.onSkillActivated,
	}
}

// forThisDevice tells requests to this device from those to a satellite.
func (d *dinkum) forThisDevice(m bus.Message) bool {
	switch destination := m.Context["destination"].(type) {
	case string:
		return destination == "" || slices.Contains(d.config.NativeSources, destination)
	case []any:
		return len(destination) == 0 || slices.ContainsFunc(destination, func(item any) bool {
			s, _ := item.(string)
			return slices.Contains(d.config.NativeSources, s)
		})
	}
	return true
}

func (d *dinkum) onListen(m bus.Message) {
	if !d.forThisDevice(m) {
		return
	}
	d.begin()
	d.startCommand(d.config.ConfirmListening, d.config.SoundSeconds)
	if d.config.ConfirmListening {
		d.send(m.Forward(playSound, bus.Object{"uri": startSound}))
	}
}

func (d *dinkum) onOutputStart(bus.Message) {
	if d.config.MuteDuringOutput {
		d.mutedBefore = d.muted
		d.muted = true
	}
}

func (d *dinkum) onOutputEnd(bus.Message) {
	if d.config.MuteDuringOutput {
		d.muted = d.mutedBefore
		d.mutedBefore = false
	}
}

func (d *dinkum) onSoundPlayed(m bus.Message) {
	if d.forThisDevice(m) && d.State() == stateConfirmation {
		d.enter(stateBeforeCmd)
	}
}

func (d *dinkum) onWakeUp(bus.Message) {
	d.reset()
	d.send(bus.Message{Type: bus.Awoken})
}

func (d *dinkum) onSetState(m bus.Message) {
	switch state, _ := m.Data["state"].(string); state {
	case stateSleeping:
		d.enter(stateSleeping)
	case stateWakeWord, stateContinuous:
		d.reset()
	case stateRecording:
		d.recordingSilence = d.config.RecordingModeMaxSilence
		d.recordingName, _ = m.Data["recording_name"].(string)
		d.enter(stateRecording)
		d.begin()
	}
	if mode, _ := m.Data["mode"].(string); slices.Contains([]string{stateWakeWord, stateContinuous, modeHybrid, stateSleeping}, mode) {
		d.mode = mode
	}
	d.onGetState(m)
}

func (d *dinkum) onGetState(m bus.Message) {
	d.send(m.Reply("recognizer_loop:state", bus.Object{"mode": d.mode, "state": d.State()}, nil))
}

func (d *dinkum) onRecordStop(m bus.Message) {
	if d.State() != stateRecording {
		return
	}
	d.stopRecording()
	d.send(m.Forward(playSound, bus.Object{"uri": "snd/end_listening.wav"}))
}

func (d *dinkum) onStatus(m bus.Message) { d.send(m.Response(bus.Object{"status": true})) }

func (d *dinkum) onSkillActivated(bus.Message) {
	if d.mode == modeHybrid {
		d.heardAt = d.now()
	}
}

func (d *dinkum) onVolume(m bus.Message) {
	share, given := m.Data["percent"].(float64)
	if !given {
		share = 0.1
	}
	switch percent := int(share * 100); {
	case m.Context["skill_id"] == ownVolume || math.Abs(share) > 100:
	case m.Type == "mycroft.volume.increase":
		d.volume += percent
	case m.Type == "mycroft.volume.decrease":
		d.volume -= max(percent, -percent)
	case given:
		d.volume = percent
	}
}

// transcribeMessage reads the 16-bit samples in a message, which are in base64 and have no header. Upstream answers nothing when that fails.
func (d *dinkum) transcribeMessage(m bus.Message) (hypotheses []Hypothesis, lang string, ok bool) {
	if lang, ok = m.Data["lang"].(string); !ok {
		lang = d.config.Lang
	}
	encoded, _ := m.Data["audio"].(string)
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(raw) < 2 {
		return nil, lang, false
	}
	samples := pcm.Samples(raw)
	if rate, given := m.Data["sample_rate"].(float64); given && rate != audio.SampleRate {
		if rate < 4000 || rate > 384000 {
			return nil, lang, false
		}
		samples = audio.Resample(samples, int(rate))
	}
	hypotheses, err = transcribe(d.parts.STT, samples, lang)
	return hypotheses, lang, err == nil
}

func (d *dinkum) onTranscribe(m bus.Message) {
	if hypotheses, lang, ok := d.transcribeMessage(m); ok {
		d.send(m.Response(bus.Object{"transcriptions": pairs(hypotheses), "lang": lang}))
	}
}

func (d *dinkum) onAudio(m bus.Message) {
	hypotheses, lang, ok := d.transcribeMessage(m)
	var texts []string
	for _, h := range d.confident(hypotheses) {
		texts = append(texts, h.Text)
	}
	if len(texts) > 0 {
		d.send(m.Forward(bus.Utterance, bus.Object{"utterances": texts, "lang": lang}))
	} else if ok {
		d.send(m.Forward(bus.Unknown, nil))
	}
}
