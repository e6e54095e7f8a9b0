package pcm

import "slices"

const (
	// silenceFrame is 20 ms.
	silenceFrame = 320
	// LongestPause is one second. Synthetic speech and noise gates leave digital
	// silence between words, and up to this much of it is part of the speech.
	LongestPause = 50 * silenceFrame
	// silentDB is the peak under which a take may be silent.
	silentDB = -60
)

// A Stretch is the samples from Start up to End.
type Stretch struct{ Start, End int64 }

// A SilenceFinder finds the digital silence in one recording, which it is given
// in blocks of any length. The zero value is ready.
type SilenceFinder struct {
	found []Stretch
	// frame is the part of a frame that has come, and ends at the sample at.
	frame   []int16
	at      int64
	soundTo int64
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
	if !flat(f.frame) {
		if start := f.at - int64(len(f.frame)); start-f.soundTo > LongestPause {
			f.found = append(f.found, Stretch{f.soundTo, start})
		}
		f.soundTo = f.at
	}
	f.frame = f.frame[:0]
}

// flat is Level.Flat, but stops at the first sign of sound.
func flat(samples []int16) bool {
	for n := 8; ; n *= 8 {
		isFlat := LevelOf(samples[:min(n, len(samples))]).Flat()
		if !isFlat || n >= len(samples) {
			return isFlat
		}
	}
}

// HeardSound reports whether a whole frame so far has been more than digital silence.
func (f *SilenceFinder) HeardSound() bool { return f.soundTo > 0 }

// Finish returns the stretches of digital silence that are longer than
// LongestPause. A recording without any sound is one stretch, however short.
func (f *SilenceFinder) Finish() []Stretch {
	f.endFrame()
	if f.at-f.soundTo > LongestPause || f.at > 0 && !f.HeardSound() {
		return append(f.found, Stretch{f.soundTo, f.at})
	}
	return f.found
}

// Silent reports whether a take holds no utterance: its peak is under -60 dBFS, and
// its loudest fifth of a second is within 6 dB of its quietest tenth. A word that is only
// very quiet is not silent, since leaving it out would flatter an engine.
func Silent(take []int16) bool {
	if LevelOf(take).Peak() >= silentDB {
		return false
	}
	const word = 10 // frames
	frames := slices.DeleteFunc(Levels(take, silenceFrame), Level.Flat)
	if len(frames) < word {
		return true
	}
	amplitudes := make([]float64, len(frames))
	for i, frame := range frames {
		amplitudes[i] = frame.Amplitude()
	}
	slices.Sort(amplitudes)
	return amplitudes[len(frames)-word] < 2*amplitudes[len(frames)/10]
}
