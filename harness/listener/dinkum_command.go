package listener

import (
	"cmp"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
)

// A stream is the audio that one STT has been given since it last started or transcribed.
type stream struct {
	stt     STT
	samples []int16
}

func (d *dinkum) startStreams() {
	for _, s := range d.streams {
		s.samples = nil
		if streaming, ok := s.stt.(StreamingSTT); ok {
			streaming.StartStream()
		}
	}
}

func (d *dinkum) startCommand(withSound bool, soundSeconds float64) {
	d.refill()
	d.command = d.command[:0]
	d.startStreams()
	if withSound {
		d.confirmation = cmp.Or(soundSeconds, 0.5)
		d.enter(stateConfirmation)
	} else {
		d.enter(stateBeforeCmd)
	}
}

func (d *dinkum) confirm(chunk []int16) {
	if d.config.InstantListen {
		d.enter(stateBeforeCmd)
		d.beforeCommand(chunk)
	} else if d.confirmation -= d.dt; d.confirmation <= 0 {
		d.enter(stateBeforeCmd)
	}
}

func (d *dinkum) collect(chunk []int16) {
	d.command = keep(d.command, chunk)
	d.rewind.push(chunk)
}

// drain streams the queued chunks and has judge look at each, until the state changes.
func (d *dinkum) drain(chunk []int16, judge func(chunk []int16)) {
	d.collect(chunk)
	for state := d.State(); len(d.rewind.chunks) > 0 && d.State() == state; {
		next := d.rewind.pop()
		for _, s := range d.streams {
			s.samples = keep(s.samples, next)
			if streaming, ok := s.stt.(StreamingSTT); ok {
				streaming.Stream(next)
			}
		}
		d.total -= d.dt
		judge(next)
	}
}

func (d *dinkum) beforeCommand(chunk []int16) {
	d.drain(chunk, func(chunk []int16) {
		if d.wait -= d.dt; d.wait <= 0 || d.total <= 0 {
			d.enter(stateAfterCmd)
		} else if d.parts.VAD.Silent(chunk) {
			d.speech = d.config.SpeechBegin
		} else if d.speech -= d.dt; d.speech <= 0 {
			d.silence = d.config.SilenceEnd
			d.enter(stateInCmd)
		}
	})
}

func (d *dinkum) inCommand(chunk []int16) {
	d.drain(chunk, func(chunk []int16) {
		if d.total <= 0 {
			d.enter(stateAfterCmd)
		} else if !d.parts.VAD.Silent(chunk) {
			d.silence = d.config.SilenceEnd
		} else if d.silence -= d.dt; d.silence <= 0 {
			d.enter(stateAfterCmd)
		}
	})
}

// afterCommand uses up a chunk that nothing hears.
func (d *dinkum) afterCommand() {
	kept := d.transcribeCommand()
	d.command = d.command[:0]
	d.end()
	d.report(kept)
	if d.mode == stateContinuous || d.mode == modeHybrid {
		d.enter(stateContinuous)
	} else {
		d.enter(stateWakeWord)
	}
	d.rewind.clear()
	d.hotwords.reset()
	d.parts.VAD.Reset()
	// The speech countdown stays spent.
	d.total, d.wait = d.config.RecordingTimeout, d.config.RecordingTimeoutWithSilence
}

func (d *dinkum) transcribeCommand() []Hypothesis {
	if _, streaming := d.parts.STT.(StreamingSTT); !streaming && d.config.RemoveSilence && len(d.command) > audio.SampleRate {
		if speech := ExtractSpeech(d.parts.VAD, d.command); len(speech) >= audio.SampleRate {
			d.streams[0].samples = speech
		}
	}
	for _, s := range d.streams {
		hypotheses, _ := transcribe(s.stt, s.samples, d.config.Lang)
		s.samples = nil
		if len(hypotheses) == 0 {
			continue
		}
		kept := d.confident(hypotheses)
		if len(kept) == 0 {
			kept = []Hypothesis{slices.MaxFunc(hypotheses, func(a, b Hypothesis) int { return cmp.Compare(a.Confidence, b.Confidence) })}
		}
		return kept[:min(len(kept), d.config.MaxTranscripts)]
	}
	return nil
}

func (d *dinkum) confident(hypotheses []Hypothesis) []Hypothesis {
	return slices.DeleteFunc(slices.Clone(hypotheses), func(h Hypothesis) bool { return h.Confidence < d.config.MinSTTConfidence })
}

// ExtractSpeech drops the 30 ms frames that a VAD calls silent.
func ExtractSpeech(v VAD, samples []int16) []int16 {
	var speech []int16
	for frame := range slices.Chunk(samples, 480) {
		if !v.Silent(frame) {
			speech = append(speech, frame...)
		}
	}
	return speech
}
