package listener

import "github.com/piwwbench/piwwbench/harness/bus"

// Bridge puts a classic loop's events on a bus, as upstream's service does. Call it before Run.
// With Config.Bare it follows ovoscope's bridge, which names the failure as dinkum does.
func Bridge(l *Classic, b bus.Bus) {
	l.observers = append(l.observers, func(event string, data bus.Object) {
		m := bus.Message{Type: event, Data: data, Context: bus.Object{"client_name": "mycroft_listener", "source": "audio"}}
		switch event {
		case bus.WakeWord:
			m.Context = nil
		case bus.Utterance:
			m.Context["destination"] = "skills"
		case bus.Unknown:
			if !l.config.Bare {
				m.Type = bus.ClassicUnknown
			}
		case eventOffline:
			m.Type = "enclosure.notify.no_internet"
		}
		l.emit(b, m)
	})
}

func newClassicService(c Config, p Parts, b bus.Bus) (Listener, error) {
	l, err := NewClassic(c, p)
	if err != nil {
		return nil, err
	}
	Bridge(l, b)
	if !c.Bare {
		l.handle(b, l.handlers(b))
	}
	return l, nil
}

func (l *Classic) handlers(b bus.Bus) map[string]func(bus.Message) {
	// Mutes are counted, so they nest.
	mute := func(by int, applies bool) func(bus.Message) {
		return func(bus.Message) {
			if applies {
				l.mutes = max(0, l.mutes+by)
				l.muted = by > 0 || l.muted && l.mutes > 0
			}
		}
	}
	return map[string]func(bus.Message){
		bus.Listen:                           func(bus.Message) { l.asked = true },
		bus.Sleep:                            func(bus.Message) { l.asleep = true },
		"recognizer_loop:wake_up":            func(bus.Message) { l.asleep = false },
		"mycroft.mic.mute":                   mute(1, true),
		"mycroft.mic.unmute":                 mute(-1, true),
		"recognizer_loop:audio_output_start": mute(1, l.config.MuteDuringOutput),
		"recognizer_loop:audio_output_end":   mute(-1, l.config.MuteDuringOutput),
		"mycroft.stop":                       func(bus.Message) { l.mutes, l.muted = 0, false },
		"mycroft.mic.get_status":             func(m bus.Message) { l.emit(b, m.Response(bus.Object{"muted": l.muted})) },
		"mycroft.speech.is_ready":            func(m bus.Message) { l.emit(b, m.Response(bus.Object{"status": true})) },
	}
}
