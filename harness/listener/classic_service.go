package listener

import "github.com/piwwbench/piwwbench/harness/bus"

// Bridge puts a classic loop's events on a bus, as upstream's service does.
// With Config.Bare it follows ovoscope's bridge, which differs in two details.
func Bridge(l *Classic, b bus.Bus) {
	l.OnEvent(func(e Event) {
		m := bus.Message{Type: e.Name, Data: e.Data, Context: bus.Object{"client_name": "mycroft_listener", "source": "audio"}}
		switch e.Name {
		case bus.WakeWord:
			m.Context = nil
		case bus.Utterance:
			if m.Context["destination"] = []string{"skills"}; l.config.Bare {
				m.Context["destination"] = "skills"
			}
		case bus.Unknown:
			if !l.config.Bare {
				m.Type = bus.ClassicUnknown
			}
		case eventAwoken:
			m.Type = bus.Awoken
		case eventOffline:
			m.Type = "enclosure.notify.no_internet"
		}
		l.emit(b, m)
	})
}

// Serve bridges the loop's events to a bus, and has it handle that bus's requests.
func (l *Classic) Serve(b bus.Bus) {
	if Bridge(l, b); l.config.Bare {
		return
	}
	// Mutes are counted, so they nest.
	mute := func(by int, applies bool) func(bus.Message) {
		return func(bus.Message) {
			if applies {
				l.mutes = max(0, l.mutes+by)
			}
		}
	}
	l.handle(b, map[string]func(bus.Message){
		bus.Listen:                           func(bus.Message) { l.asked = true },
		bus.Sleep:                            func(bus.Message) { l.asleep = true },
		"recognizer_loop:wake_up":            func(bus.Message) { l.asleep = false },
		"mycroft.mic.mute":                   mute(1, true),
		"mycroft.mic.unmute":                 mute(-1, true),
		"recognizer_loop:audio_output_start": mute(1, l.config.MuteDuringOutput),
		"recognizer_loop:audio_output_end":   mute(-1, l.config.MuteDuringOutput),
		"mycroft.stop":                       func(bus.Message) { l.mutes = 0 },
		"mycroft.mic.get_status":             func(m bus.Message) { l.emit(b, m.Response(bus.Object{"muted": l.mutes > 0})) },
		"mycroft.speech.is_ready":            func(m bus.Message) { l.emit(b, m.Response(bus.Object{"status": true})) },
	})
}
