package listener

import "github.com/piwwbench/piwwbench/harness/bus"

const (
	stateWaiting   = "waiting_wakeword"
	stateInCommand = "in_command"
)

// simple is a port of ovos-simple-listener 0.3.3a2. It handles no bus messages.
// With no listen word, speech alone starts a command.
type simple struct {
	loop
	word hotwords
	bus  bus.Bus

	// voiced is the tally that starts a command when there is no listen word.
	voiced float64
	// silentSince is zero during speech.
	started, silentSince, silence float64
	command                       []int16
}

func newSimple(c Config, p Parts, b bus.Bus) (Listener, error) {
	if err := p.Check(true); err != nil {
		return nil, err
	}
	s := &simple{loop: loop{config: c, parts: p}, word: hotwords(p.Hotwords).first(RoleListen), bus: b}
	s.setUp(stateWaiting, s.handleChunk)
	return s, nil
}

func (s *simple) send(msgType string, data bus.Object) {
	s.emit(s.bus, bus.Message{Type: msgType, Data: data})
}

func (s *simple) handleChunk(chunk []int16) {
	if s.Idle() && chunk != nil && s.activated(chunk) {
		if !s.config.Bare {
			s.send(playSound, bus.Object{"uri": "smd/start_listening.wav"}) // upstream's spelling
		}
		s.send(bus.WakeWord, nil)
		s.send(bus.RecordBegin, nil)
		s.started, s.silentSince, s.silence = s.now(), 0, 0
		s.enter(stateInCommand)
	}
	if !s.Idle() {
		s.record(chunk)
	}
}

func (s *simple) activated(chunk []int16) bool {
	if s.word != nil {
		return s.word.check(RoleListen, chunk) != nil
	}
	if s.parts.VAD.Silent(chunk) {
		s.voiced = 0
	} else {
		s.voiced += s.dt + s.dt // upstream takes bytes for samples
	}
	return s.voiced >= 0.5
}

func (s *simple) record(chunk []int16) {
	now := s.now()
	if s.silentSince != 0 {
		s.silence = now - s.silentSince
	}
	if chunk != nil {
		if !s.parts.VAD.Silent(chunk) {
			s.silentSince, s.silence = 0, 0
		} else if s.silentSince == 0 {
			s.silentSince = now
		}
		s.command = keep(s.command, chunk)
	}
	length, c := now-s.started, &s.config
	if length < c.MaxSpeechSeconds && (length < c.MinSpeechSeconds || s.silence < c.MaxSilenceSeconds) {
		return
	}
	hypotheses, _ := transcribe(s.parts.STT, s.command, c.Lang)
	if len(hypotheses) == 0 || hypotheses[0].Text == "" {
		s.send(bus.Unknown, nil)
	} else {
		s.send(bus.Utterance, bus.Object{"utterances": []string{unquote(hypotheses[0].Text)}, "lang": c.Lang})
	}
	s.command = nil
	s.enter(stateWaiting)
	s.send(bus.RecordEnd, nil)
}
