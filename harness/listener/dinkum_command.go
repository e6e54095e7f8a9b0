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
	switch {
	case d.mode == stateContinuous || d.mode == modeHybrid:
		d.enter(stateContinuous)
	case d.config.VADPreWake:
		d.enter(statePreWake)
	default:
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
		if speech := firstSpeech(d.parts.VAD, d.command); len(speech) >= audio.SampleRate {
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

// firstSpeech trims silence as upstream's VAD plug-ins do. It keeps the first stretch of speech, from when 9 of
// the last 10 frames of 30 ms are voiced until 9 of 10 are silent. It gives nothing if that stretch does not end.
func firstSpeech(v VAD, samples []int16) []int16 {
	const frame, window, most = 480, 10, 9
	start := -1
	// changed says of each frame in the window whether it is speech, and after the start whether it is silence.
	var changed []bool
	for end := frame; end <= len(samples); end += frame {
		changed = append(changed, v.Silent(samples[end-frame:end]) == (start >= 0))
		changed = changed[max(0, len(changed)-window):]
		count := 0
		for _, c := range changed {
			if c {
				count++
			}
		}
		switch {
		case count < most:
		case start < 0:
			start = end - len(changed)*frame
			changed = nil
		default:
			return slices.Clone(samples[start:end])
		}
	}
	return nil
}
