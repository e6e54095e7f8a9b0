package listener

import (
	"errors"
	"slices"

	"github.com/piwwbench/piwwbench/harness/bus"
)

// Dinkum's states. The modes share some of the names.
const (
	statePreWake      = "pre_wake_vad"
	stateWakeWord     = "wakeword"
	stateContinuous   = "continuous"
	stateRecording    = "recording"
	stateSleeping     = "sleeping"
	stateWakeUp       = "wake_up"
	stateConfirmation = "confirmation"
	stateBeforeCmd    = "before_cmd"
	stateInCmd        = "in_cmd"
	stateAfterCmd     = "after_cmd"

	modeHybrid = "hybrid"
)

// dinkum is a port of ovos-dinkum-listener 0.11.3a1.
type dinkum struct {
	loop
	hotwords hotwords
	bus      bus.Bus

	mode string
	// mutedBefore is what muted goes back to when the device stops speaking.
	mutedBefore bool
	volume      int // percent, to restore after a recording

	// Countdowns, in seconds. Each has expired at zero or below.
	speech, silence, total, wait, confirmation, recordingSilence float64
	// When the latest listen word was heard, and when the pre-wake VAD opened.
	heardAt, voicedAt float64

	rewind, wakeAudio queue
	// streams are the STT's and then the fallback's.
	streams []*stream
	// command is what silence is trimmed from, and what recording mode saves.
	command       []int16
	recordingName string
}

func newDinkum(c Config, p Parts, b bus.Bus) (Listener, error) {
	if err := p.Check(true); err != nil {
		return nil, err
	}
	d := &dinkum{loop: loop{config: c, parts: p}, hotwords: slices.Clone(p.Hotwords), bus: b, mode: stateWakeWord, volume: 70, silence: c.SilenceEnd}
	d.rewind.limit, d.wakeAudio.limit = c.UtteranceChunksToRewind+1, c.WakeWordChunksToSave
	switch {
	case c.ContinuousListen:
		d.mode = stateContinuous
		d.rewind.limit *= 3
	case d.hotwords.first(RoleListen) == nil:
		return nil, errors.New("dinkum needs a listen word, unless it listens continuously")
	case c.HybridListen:
		d.mode = modeHybrid
	}
	for i, h := range d.hotwords {
		if h.Role == RoleListen && h.Sound == "" && c.ConfirmListening && !c.Bare {
			d.hotwords[i].Sound, d.hotwords[i].SoundSeconds = startSound, c.SoundSeconds
		}
	}
	for _, stt := range []STT{p.STT, p.FallbackSTT} {
		if stt != nil {
			d.streams = append(d.streams, &stream{stt: stt})
		}
	}
	d.setUp(stateWakeWord, d.handleChunk)
	if c.VADPreWake {
		d.enter(statePreWake)
	}
	d.refill()
	if !c.Bare {
		d.handle(b, d.handlers())
	}
	return d, nil
}

// CheckWakeWord runs only the wake-word check and the verifiers on a chunk,
// whatever the state. Package listenertest finds it by name.
func (d *dinkum) CheckWakeWord(chunk []int16) error {
	return d.exclusively(func() { d.checkListen(chunk) })
}

func (d *dinkum) handleChunk(chunk []int16) {
	if chunk == nil {
		return
	}
	if d.muted {
		chunk = make([]int16, d.parts.Microphone.ChunkLength())
	}
	if d.State() == stateWakeWord {
		d.awaitWakeWord(chunk)
	} else if d.State() == statePreWake {
		d.awaitVoice(chunk)
	}
	// A hit above has changed the state, so its chunk is handled twice.
	switch d.State() {
	case stateContinuous:
		d.awaitSpeech(chunk)
	case stateRecording:
		d.record(chunk)
	case stateSleeping:
		if d.checkListen(chunk) {
			d.enter(stateWakeUp)
		}
	case stateWakeUp:
		d.awaitWakeUp(chunk)
	case stateConfirmation:
		d.confirm(chunk)
	case stateBeforeCmd:
		d.beforeCommand(chunk)
	case stateInCmd:
		d.inCommand(chunk)
	case stateAfterCmd:
		d.afterCommand()
	}
}

func (d *dinkum) refill() {
	d.speech, d.total, d.wait = d.config.SpeechBegin, d.config.RecordingTimeout, d.config.RecordingTimeoutWithSilence
}

func (d *dinkum) reset() {
	d.recordingSilence = 0
	if d.mode == stateContinuous {
		d.enter(stateContinuous)
	} else {
		d.enter(stateWakeWord)
	}
}

func (d *dinkum) awaitVoice(chunk []int16) {
	d.wakeAudio.push(chunk)
	if d.parts.VAD.Silent(chunk) {
		return
	}
	for _, recent := range d.wakeAudio.chunks[max(0, len(d.wakeAudio.chunks)-5):] {
		d.hotwords.update(RoleListen, recent)
		d.hotwords.update(RolePlain, recent)
	}
	d.wakeAudio.clear()
	d.voicedAt = d.now()
	d.enter(stateWakeWord)
}

func (d *dinkum) awaitWakeWord(chunk []int16) {
	if d.voicedAt == 0 {
		d.voicedAt = d.now()
	}
	switch {
	case d.mode == stateContinuous:
		d.enter(stateContinuous)
	case d.checkListen(chunk), d.checkPlain(chunk):
	case d.config.VADPreWake && d.now()-d.voicedAt > 5:
		d.enter(statePreWake)
		d.voicedAt = 0
		d.wakeAudio.clear()
		d.parts.VAD.Reset()
	}
}

func (d *dinkum) checkListen(chunk []int16) bool {
	d.wakeAudio.push(chunk)
	d.rewind.push(chunk)
	word := d.hotwords.check(RoleListen, chunk)
	if word == nil {
		return false
	}
	heard := slices.Concat(d.wakeAudio.chunks...)
	d.wakeAudio.clear()
	if !Verify(d.parts.Verifiers, heard) {
		return false
	}
	d.announce(word)
	d.begin()
	d.heardAt = d.now()
	if d.mode == stateSleeping {
		d.enter(stateWakeUp)
		return true
	}
	d.startCommand(word.Sound != "", word.SoundSeconds)
	return true
}

func (d *dinkum) checkPlain(chunk []int16) bool {
	word := d.hotwords.check(RolePlain, chunk)
	if word != nil {
		d.announce(word)
	}
	return word != nil
}

func (d *dinkum) awaitWakeUp(chunk []int16) {
	if word := d.hotwords.check(RoleWakeUp, chunk); word != nil {
		d.enter(stateWakeWord)
		d.send(bus.Message{Type: bus.Awoken})
		d.announce(word)
		d.end()
	} else if d.now()-d.heardAt > 10 {
		d.enter(stateSleeping) // with no record end
	}
}

// awaitSpeech is the state continuous.
func (d *dinkum) awaitSpeech(chunk []int16) {
	if d.parts.VAD.Silent(chunk) {
		d.speech = d.config.SpeechBegin
		if d.checkPlain(chunk) {
			return
		}
	} else {
		d.speech -= d.dt
		switch {
		case d.speech > 0:
		case d.mode == stateContinuous:
			// The silence countdown is not refilled on this route.
			d.startStreams()
			d.enter(stateInCmd)
		default:
			d.enter(stateBeforeCmd)
		}
	}
	if d.mode == stateContinuous {
		d.collect(chunk)
	}
}

func (d *dinkum) record(chunk []int16) {
	if word := d.hotwords.check(RoleStop, chunk); word != nil {
		d.stopRecording()
		d.announce(word)
		return
	}
	silent := d.parts.VAD.Silent(chunk)
	d.collect(chunk)
	switch {
	case !silent:
		d.recordingSilence = d.config.RecordingModeMaxSilence
	case d.recordingSilence <= 0:
		d.stopRecording()
	default:
		d.recordingSilence -= float64(float64(len(chunk)) / float64(d.parts.Microphone.ChunkLength()) * d.dt)
	}
}

func (d *dinkum) stopRecording() {
	if d.parts.OnRecording != nil {
		d.parts.OnRecording(d.recordingName, slices.Clone(d.command))
	}
	d.end()
	d.reset()
}
