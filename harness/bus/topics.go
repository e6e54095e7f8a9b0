package bus

// The types of the messages that tell a listener's story.
const (
	WakeWord    = "recognizer_loop:wakeword"
	RecordBegin = "recognizer_loop:record_begin"
	RecordEnd   = "recognizer_loop:record_end"
	Utterance   = "recognizer_loop:utterance"
	// Unknown is sent when nothing was understood. The classic listener sends ClassicUnknown.
	Unknown        = "recognizer_loop:speech.recognition.unknown"
	ClassicUnknown = "mycroft.speech.recognition.unknown"
	Awoken         = "mycroft.awoken"
	// UtteranceHandled ends the answer to an utterance.
	UtteranceHandled = "ovos.utterance.handled"
	// Greeting is what a real bus says to each new client.
	Greeting = "connected"
	// Listen and Sleep are requests to a listener.
	Listen = "mycroft.mic.listen"
	Sleep  = "recognizer_loop:sleep"
)

// renamed maps the new names to the old ones.
var renamed = map[string]string{
	"ovos.listener.wakeword":       WakeWord,
	"ovos.listener.record.started": RecordBegin,
	"ovos.listener.record.ended":   RecordEnd,
	"ovos.utterance.handle":        Utterance,
	"ovos.listener.awoken":         Awoken,
	"ovos.mic.listen":              Listen,
	"ovos.listener.sleep":          Sleep,
	"ovos.audio.output.started":    "recognizer_loop:audio_output_start",
	"ovos.audio.output.ended":      "recognizer_loop:audio_output_end",
	"ovos.audio.play_sound":        "mycroft.audio.play_sound",
	"ovos.utterance.speak":         "speak",
	"ovos.stop":                    "mycroft.stop",
}

// OldName returns the old name of a renamed type, and any other type as it is.
func OldName(msgType string) string {
	if old, ok := renamed[msgType]; ok {
		return old
	}
	return msgType
}

// Names returns a type's old name, and its new one if it has been renamed.
func Names(old string) []string {
	for name, was := range renamed {
		if was == old {
			return []string{old, name}
		}
	}
	return []string{old}
}

// A Unifier lets an observer see each event once, under its old name, whether a
// release sends the old name, the new one or both. The zero value is ready.
type Unifier struct {
	// lead is how many more of the old name than of the new have been seen, by old name.
	lead map[string]int
}

// Unify returns a message's old name, and false if it repeats an event under its other name.
func (u *Unifier) Unify(msgType string) (old string, fresh bool) {
	if u.lead == nil {
		u.lead = map[string]int{}
		for _, old := range renamed {
			u.lead[old] = 0
		}
	}
	old = OldName(msgType)
	lead, paired := u.lead[old]
	switch {
	case !paired:
		return old, true
	case old == msgType:
		u.lead[old]++
		return old, lead >= 0
	}
	u.lead[old]--
	return old, lead <= 0
}
