package pcm

import (
	"math"
	"slices"
)

const (
	// FloorDB stands for digital silence, which has no finite level.
	FloorDB = -100
	// flatRange allows digital silence one step of dither either way.
	flatRange = 2
	// offsetFrame is long enough for the sound in it to average out.
	offsetFrame = 512
)

// A Level measures a stretch of audio without its DC offset, the constant that I2S
// microphones and cheap sound cards add, and that nobody hears. The zero value is ready.
type Level struct {
	Samples      int64
	sum, squares int64
	low, high    int16
}

// LevelOf measures samples.
func LevelOf(samples []int16) Level {
	var l Level
	l.Add(samples)
	return l
}

// Levels measures each frame of samples. The last frame may be shorter.
func Levels(samples []int16, frame int) []Level {
	levels := make([]Level, 0, len(samples)/frame+1)
	for chunk := range slices.Chunk(samples, frame) {
		levels = append(levels, LevelOf(chunk))
	}
	return levels
}

// Add extends the stretch.
func (l *Level) Add(samples []int16) {
	if len(samples) == 0 {
		return
	}
	low, high := l.low, l.high
	if l.Samples == 0 {
		low, high = samples[0], samples[0]
	}
	for _, s := range samples {
		low, high = min(low, s), max(high, s)
	}
	l.low, l.high = low, high
	l.Samples += int64(len(samples))
	l.sum += sum(samples)
	l.squares += Energy(samples)
}

func sum(samples []int16) (total int64) {
	for ; len(samples) >= 4; samples = samples[4:] {
		total += int64(samples[0]) + int64(samples[1]) + int64(samples[2]) + int64(samples[3])
	}
	for _, s := range samples {
		total += int64(s)
	}
	return total
}

func (l Level) mean() float64 { return float64(l.sum) / float64(max(1, l.Samples)) }

// Energy is the sum of the samples' squared distances from their mean.
func (l Level) Energy() float64 {
	// The product is rounded by itself, so that every architecture gives the same value.
	return max(0, float64(l.squares)-float64(l.mean()*float64(l.sum)))
}

// Amplitude is the root mean square, on the 16-bit scale.
func (l Level) Amplitude() float64 { return math.Sqrt(l.Energy() / float64(max(1, l.Samples))) }

// RMS is the amplitude in decibels relative to full scale.
func (l Level) RMS() float64 { return decibels(l.Amplitude()) }

// Peak is the sample farthest from the mean, in decibels relative to full scale.
func (l Level) Peak() float64 {
	return decibels(max(float64(l.high)-l.mean(), l.mean()-float64(l.low)))
}

// Flat reports whether the stretch is digital silence, with or without an offset.
func (l Level) Flat() bool { return int(l.high)-int(l.low) <= flatRange }

// The distance from the mean can exceed full scale in audio that is lopsided.
func decibels(amplitude float64) float64 {
	return min(0, max(FloorDB, 20*math.Log10(amplitude/32768)))
}

// Offset estimates the DC offset of samples, as the median of their frames' means.
// It is 0 unless three quarters of those lie on one side of zero, as rumble's do not.
func Offset(samples []int16) int16 {
	means := make([]int64, 0, len(samples)/offsetFrame+1)
	for frame := range slices.Chunk(samples, offsetFrame) {
		means = append(means, int64(math.Round(float64(sum(frame))/float64(len(frame)))))
	}
	slices.Sort(means)
	if n := len(means); n > 0 && means[n/4]*means[n-1-n/4] > 0 {
		return int16(means[n/2])
	}
	return 0
}

// Subtract takes an offset from every sample, and saturates.
func Subtract(samples []int16, offset int16) {
	for i, s := range samples {
		samples[i] = int16(min(math.MaxInt16, max(math.MinInt16, int32(s)-int32(offset))))
	}
}
