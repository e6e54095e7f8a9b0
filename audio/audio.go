// Package audio turns recordings into the one form that everything else works
// on: 16 kHz, mono, 16-bit samples at their recorded level.
//
// A [Source] is a stream of such samples. [Open] makes one from
// a WAV, FLAC, MP3 or Ogg Vorbis file, which is recognised by its content and
// decoded as it is read. M4A, Opus and other formats need ffmpeg on the PATH.
package audio

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/audio/resample"
)

// SampleRate is the rate of all decoded audio, in hertz.
const SampleRate = pcm.SampleRate

// A Source is a stream of samples. Read follows the contract of [io.Reader].
type Source interface {
	Read(samples []int16) (n int, err error)
}

// Samples is the number of whole samples in d.
func Samples(d time.Duration) int64 { return int64(d / (time.Second / SampleRate)) }

// Duration is the length of n samples.
func Duration(n int64) time.Duration { return time.Duration(n) * (time.Second / SampleRate) }

// Seconds is the length of n samples.
func Seconds(n int64) float64 { return float64(n) / SampleRate }

// Append reads up to n samples onto the end of dst. It reads fewer only when
// the source ends, which is not an error.
func Append(dst []int16, src Source, n int) ([]int16, error) {
	for n > 0 {
		step := min(n, SampleRate)
		dst = slices.Grow(dst, step)
		got, err := src.Read(dst[len(dst) : len(dst)+step])
		dst = dst[:len(dst)+got]
		n -= got
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return dst, err
		}
	}
	return dst, nil
}

// FromSamples returns a source that reads samples, without copying them first.
func FromSamples(samples []int16) Source { return &sliceSource{samples} }

type sliceSource struct{ rest []int16 }

func (s *sliceSource) Read(p []int16) (int, error) {
	if len(s.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p, s.rest)
	s.rest = s.rest[n:]
	return n, nil
}

// Silence returns a source of zeros that lasts d.
func Silence(d time.Duration) Source { return &silence{max(0, Samples(d))} }

type silence struct{ left int64 }

func (s *silence) Read(p []int16) (int, error) {
	if s.left == 0 {
		return 0, io.EOF
	}
	n := int(min(int64(len(p)), s.left))
	clear(p[:n])
	s.left -= int64(n)
	return n, nil
}

// Concat returns a source that reads the given ones in turn.
func Concat(sources ...Source) Source { return &concat{sources} }

type concat struct{ rest []Source }

func (c *concat) Read(p []int16) (int, error) {
	for len(c.rest) > 0 {
		n, err := c.rest[0].Read(p)
		if !errors.Is(err, io.EOF) {
			return n, err
		}
		c.rest = c.rest[1:]
		if n > 0 {
			return n, nil
		}
	}
	return 0, io.EOF
}

// Resample converts a whole clip from another rate to [SampleRate].
func Resample(samples []int16, rate int) (out []int16) {
	in := make([]float32, len(samples))
	for i, s := range samples {
		in[i] = float32(s)
	}
	r := resample.New(rate, SampleRate)
	for _, v := range r.Flush(r.Process(nil, in)) {
		out = append(out, pcm.Quantize(v))
	}
	return out
}
