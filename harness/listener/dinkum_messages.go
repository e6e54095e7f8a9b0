package listener

import (
	"cmp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/harness/bus"
)

const (
	playSound  = "mycroft.audio.play_sound"
	startSound = "snd/start_listening.wav"
	// ownVolume marks the listener's own changes of volume.
	ownVolume = "dinkum-listener"
)

func (d *dinkum) send(m bus.Message) { d.emit(d.bus, m) }

func dinkumContext(destination string) bus.Object {
	return bus.Object{"client_name": "ovos_dinkum_listener", "source": "audio", "destination": destination}
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

var announcements = map[Role]string{
	RoleWakeUp: "recognizer_loop:wakeupword",
	RoleStop:   "recognizer_loop:stopword",
	RolePlain:  "recognizer_loop:hotword",
}

func (d *dinkum) announce(word *Hotword) {
	d.wakeAudio.clear()
	lang := cmp.Or(word.Lang, d.config.Lang)
	context := func(destination string) bus.Object {
		c := dinkumContext(destination)
		if !d.config.Bare {
			c["lang"] = lang
			c["stt_lang"] = lang
		}
		return c
	}
	if word.Utterance != "" {
		d.send(bus.Message{Type: bus.Utterance, Data: bus.Object{"utterances": []string{word.Utterance}, "lang": lang}, Context: context("skills")})
		return
	}
	if word.Sound != "" {
		d.send(bus.Message{Type: playSound, Data: bus.Object{"uri": word.Sound, "force_unmute": true}, Context: context("audio")})
	}
	data := bus.Object{
		"key_phrase": word.Name, "module": word.Module, "engine": word.Module, "utterance": nil, "stt_lang": lang,
		"sound": orNull(word.Sound), "bus_event": orNull(word.BusEvent),
		"listen": word.Role == RoleListen, "wakeup": word.Role == RoleWakeUp, "stopword": word.Role == RoleStop,
	}
	if word.SoundSeconds > 0 {
		data["sound_duration"] = word.SoundSeconds
	}
	msgType := cmp.Or(word.BusEvent, announcements[word.Role])
	if word.Role == RoleListen {
		msgType = bus.WakeWord
		data["utterance"] = strings.NewReplacer("_", " ", "-", " ").Replace(word.Name)
	}
	d.send(bus.Message{Type: msgType, Data: data, Context: context("skills")})
}

func (d *dinkum) begin() {
	d.setVolume(d.config.BargeInVolume)
	d.send(bus.Message{Type: bus.RecordBegin})
}

func (d *dinkum) end() {
	d.setVolume(float64(d.volume))
	d.send(bus.Message{Type: bus.RecordEnd})
}

func (d *dinkum) setVolume(percent float64) {
	if d.config.FakeBargeIn && !d.config.Bare {
		d.send(bus.Message{Type: "mycroft.volume.set", Data: bus.Object{"percent": percent / 100, "play_sound": false}, Context: bus.Object{"skill_id": ownVolume}})
	}
}

func pairs(hypotheses []Hypothesis) [][]any {
	list := [][]any{}
	for _, h := range hypotheses {
		list = append(list, []any{h.Text, h.Confidence})
	}
	return list
}

func unquote(text string) string { return strings.Trim(text, ` "'`) }

func (d *dinkum) report(kept []Hypothesis) {
	context := dinkumContext("skills")
	if d.config.Bare {
		context = bus.Object{}
	}
	if len(kept) > 0 {
		context["transcriptions"] = pairs(kept)
	}
	var texts []string
	for _, h := range kept {
		text := h.Text
		if !d.config.Bare {
			text = unquote(text)
			if d.config.FilterHallucinations && slices.Contains(d.config.Hallucinations, strings.ToLower(text)) {
				continue
			}
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	if len(texts) > 0 {
		d.send(bus.Message{Type: bus.Utterance, Data: bus.Object{"utterances": texts, "lang": d.config.Lang}, Context: context})
	} else if d.mode != stateContinuous {
		d.send(bus.Message{Type: bus.Unknown, Context: context})
	}
}
