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
