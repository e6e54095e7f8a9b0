package python

import (
	"errors"
	"fmt"

	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
)

// A setup starts a run.
type setup struct {
	Kind string `json:"kind"`
	// ChunkSize is in bytes.
	ChunkSize int        `json:"chunk_size"`
	Settings  bus.Object `json:"settings"`
	Own       []string   `json:"own"`
	Hotwords  []word     `json:"hotwords"`
	Verifiers int        `json:"verifiers"`
	// Streaming has an item for the STT, and one for the fallback if there is one.
	Streaming []bool `json:"streaming"`
}

type word struct {
	Name string        `json:"name"`
	Role listener.Role `json:"role"`
	// Entry is the word's section of mycroft.conf.
	Entry bus.Object `json:"entry"`
}

func wordOf(h listener.Hotword) word {
	entry := bus.Object{"module": h.Module}
	for key, value := range map[string]string{"utterance": h.Utterance, "sound": h.Sound, "bus_event": h.BusEvent, "stt_lang": h.Lang} {
		if value != "" {
			entry[key] = value
		}
	}
	return word{h.Name, h.Role, entry}
}

// A command goes to a listener that is waiting for its microphone.
type command struct {
	// Do is hear, check, handle or close.
	Do      string       `json:"do"`
	Now     float64      `json:"now"`
	Audio   []byte       `json:"audio,omitempty"`
	Message *bus.Message `json:"message,omitempty"`
}

// A call comes from the driver. Those to a part, and "emit" and "configured", get an answer.
type call struct {
	Call string
	// Index counts among the hotwords, the verifiers or the STTs.
	Index    int
	Audio    []byte
	Text     string
	Message  bus.Message
	State    string
	Muted    bool
	Config   bus.Object
	Versions map[string]string
}

type answer struct {
	Yes        bool                  `json:"yes,omitempty"`
	Hypotheses []listener.Hypothesis `json:"hypotheses,omitempty"`
	// Error is raised in the plug-in.
	Error string `json:"error,omitempty"`
}

var errProtocol = errors.New("the driver made an unknown call")

// consult puts a call to the part that it is for. A part that panics has raised an exception.
func consult(p listener.Parts, c call) (a answer, err error) {
	defer func() {
		if reason := recover(); reason != nil {
			a = answer{Error: fmt.Sprint("panic: ", reason)}
		}
	}()
	samples := pcm.Samples(c.Audio)
	var partErr error
	switch c.Call {
	case "update":
		p.Hotwords[c.Index].Engine.Update(samples)
	case "found":
		a.Yes = p.Hotwords[c.Index].Engine.Found()
	case "reset":
		p.Hotwords[c.Index].Engine.Reset()
	case "silent":
		a.Yes = p.VAD.Silent(samples)
	case "reset_vad":
		p.VAD.Reset()
	case "verify":
		a.Yes, partErr = p.Verifiers[c.Index].Verify(samples)
	case "start_stream":
		stts(p)[c.Index].(listener.StreamingSTT).StartStream()
	case "stream":
		stts(p)[c.Index].(listener.StreamingSTT).Stream(samples)
	case "transcribe":
		a.Hypotheses, partErr = stts(p)[c.Index].Transcribe(samples, c.Text)
	default:
		return a, errProtocol
	}
	if partErr != nil {
		a = answer{Error: fmt.Sprint("failed: ", partErr)}
	}
	return a, nil
}

func stts(p listener.Parts) []listener.STT {
	if p.FallbackSTT == nil {
		return []listener.STT{p.STT}
	}
	return []listener.STT{p.STT, p.FallbackSTT}
}
