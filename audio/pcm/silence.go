package pcm

import "slices"

const (
	// silenceFrame is 20 ms.
	silenceFrame = 320
	// LongestPause is one second. Synthetic speech and noise gates leave digital
	// silence between words, and up to this much of it is part of the speech.
	LongestPause      = 50 * silenceFrame
	longestFaintPause = 10 * LongestPause
	// silentDB is the level under which a recording may be silent.
	silentDB = -60
)

// A Stretch is the samples from Start up to End.
type Stretch struct{ Start, End int64 }

// A SilenceFinder finds the digital silence in one recording, which it is given
// in blocks of any length. The zero value is ready.
type SilenceFinder struct {
	found []Stretch
	// frame is the part of a frame that has come, and ends at the sample at.
	frame []int16
	at    int64
	// digitalFrom and faintFrom are where the current run of such frames, or quieter ones, began.
	digitalFrom, faintFrom int64
	// whole and loudest, the amplitude of a frame, are kept until the recording is loud.
	whole   Level
	loudest float64
	loud    bool
}

// Add takes the recording's next samples.
func (f *SilenceFinder) Add(samples []int16) {
	for len(samples) > 0 {
		n := min(len(samples), silenceFrame-len(f.frame))
		f.frame = append(f.frame, samples[:n]...)
		f.at += int64(n)
		samples = samples[n:]
		if len(f.frame) == silenceFrame {
			f.endFrame()
		}
	}
}

func (f *SilenceFinder) endFrame() {
	kind := kindOf(f.frame)
	if !f.loud {
		f.whole.Add(f.frame)
		f.loudest = max(f.loudest, LevelOf(f.frame).Amplitude())
		f.loud = f.whole.Peak() >= silentDB && kind == sound
	}
	if kind != digital {
		f.endSilence(f.at-int64(len(f.frame)), kind)
	}
	f.frame = f.frame[:0]
}

// endSilence notes the silence that lasts until a frame of another kind, which starts at end.
func (f *SilenceFinder) endSilence(end int64, next kind) {
	if end-f.digitalFrom > LongestPause {
		f.found = append(f.found, Stretch{f.digitalFrom, end})
	}
	f.digitalFrom = f.at
	if next == faint {
		return
	}
	if end-f.faintFrom > longestFaintPause {
		for len(f.found) > 0 && f.found[len(f.found)-1].Start >= f.faintFrom {
			f.found = f.found[:len(f.found)-1]
		}
		f.found = append(f.found, Stretch{f.faintFrom, end})
	}
	f.faintFrom = f.at
}

// A kind says how much a frame holds.
type kind int

const (
	// digital is a constant, with or without the dither of a 16-bit or an 8-bit file.
	digital kind = iota
	// faint is under one step on average: dither that a lossy codec has smeared, or a pause in denoised speech.
	faint
	sound
)

func kindOf(frame []int16) kind {
	const step = 256
	if !slices.ContainsFunc(frame, func(s int16) bool { return s != 0 && s != step && s != -step }) {
		return digital
	}
	// Nearly all sound shows in its first samples.
	if LevelOf(frame[:min(8, len(frame))]).Amplitude() > 8 {
		return sound
	}
	switch l := LevelOf(frame); {
	case l.Flat():
		return digital
	case l.Amplitude() < 1:
		return faint
	}
	return sound
}

// Loud reports whether the recording is already known not to be soundless.
func (f *SilenceFinder) Loud() bool { return f.loud }

// Finish returns the stretches of digital silence that are longer than LongestPause. A recording
// is soundless, and one stretch however short, if it is all digital silence or a steady hiss under -60 dBFS.
func (f *SilenceFinder) Finish() (silences []Stretch, soundless bool) {
	f.endFrame()
	if f.faintFrom == 0 || !f.loud && f.loudest < 2*f.whole.Amplitude() {
		return []Stretch{{0, f.at}}, true
	}
	f.endSilence(f.at, sound)
	return f.found, false
}

// Silent reports whether a take holds no utterance: no 20 ms of it reach -60 dBFS, and its
// loudest fifth of a second is within 6 dB of its quietest tenth. A word that is only very
// quiet is not silent, since leaving it out would flatter an engine.
func Silent(take []int16) bool {
	// Resampling turns a DC offset into a click at either end.
	const edge = silenceFrame / 4
	if len(take) > 4*silenceFrame {
		take = take[edge : len(take)-edge]
	}
	var amplitudes []float64
	for frame := range slices.Chunk(take, silenceFrame) {
		if kindOf(frame) != sound {
			continue
		}
		l := LevelOf(frame)
		if l.RMS() >= silentDB {
			return false
		}
		amplitudes = append(amplitudes, l.Amplitude())
	}
	const word = 10 // frames
	slices.Sort(amplitudes)
	n := len(amplitudes)
	return n < word || amplitudes[n-word] < 2*amplitudes[n/10]
}
