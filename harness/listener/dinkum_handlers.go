package listener

import (
	"bytes"
	"encoding/base64"
	"math"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/harness/bus"
)

func (d *dinkum) handlers() map[string]func(bus.Message) {
	mute := func(muted, applies bool) func(bus.Message) {
		return func(bus.Message) {
			if applies {
				d.muted = muted
			}
		}
	}
	return map[string]func(bus.Message){
		bus.Listen:                           d.onListen,
		playSound + ".response":              d.onSoundPlayed,
		"mycroft.mic.mute":                   mute(true, true),
		"mycroft.mic.unmute":                 mute(false, true),
		"mycroft.stop":                       mute(false, true),
		"recognizer_loop:audio_output_start": mute(true, d.config.MuteDuringOutput),
		"recognizer_loop:audio_output_end":   mute(false, d.config.MuteDuringOutput),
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
		"mycroft.volume.get.response":        d.onVolume,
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
		return destination == "" || slices.ContainsFunc(d.config.NativeSources, func(s string) bool { return strings.Contains(destination, s) })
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

// transcribeMessage reads the base64 WAV in a message. Upstream answers nothing when that fails.
func (d *dinkum) transcribeMessage(m bus.Message) (hypotheses []Hypothesis, lang string, ok bool) {
	if lang, ok = m.Data["lang"].(string); !ok {
		lang = d.config.Lang
	}
	encoded, _ := m.Data["audio"].(string)
	file, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, lang, false
	}
	dec, err := decode.New(bytes.NewReader(file))
	if err != nil {
		return nil, lang, false
	}
	samples, err := audio.Append(nil, dec, maxKept)
	if err == nil {
		hypotheses, err = transcribe(d.parts.STT, samples, lang)
	}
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
