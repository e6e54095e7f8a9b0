// Package decode reads audio files as 16 kHz, mono, 16-bit samples. It knows WAV,
// FLAC, MP3 and Ogg Vorbis by their content, and passes other formats to ffmpeg.
//
// A codec reads one format at the file's own rate, and a [Decoder] mixes and
// resamples what it gives. A cut is a place where audio is missing because the
// recording was interrupted; the rest is read. Damage, unlike a cut, is an error.
// A foreign format is one for ffmpeg. A long foreign file is decoded a stretch at
// a time, and its atlas says where each stretch lies.
package decode

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/audio/resample"
)

// A header outside these limits is refused before anything is allocated for it.
const (
	minRate     = 4000
	maxRate     = 384000
	maxChannels = 64
)

// A codec reads one file format at the file's own rate. Positions count the samples of one channel.
type codec interface {
	rate() int
	channels() int
	length() (int64, error)
	// next appends a block of interleaved samples on the 16-bit scale, or returns io.EOF.
	next(dst []float32) ([]float32, error)
	// seek moves to a sample at or before n, and returns which.
	seek(n int64) (int64, error)
	// cuts lists where audio is known to be missing.
	cuts() []int64
}

// A Decoder is an audio.Source that reads an audio file, converted to mono at [pcm.SampleRate].
//
// A recording that was interrupted gives all the audio that is there, and
// [Decoder.Cut] says so. A damaged file gives an error when it is opened or read,
// never silence or an early end.
type Decoder struct {
	codec     codec
	closer    io.Closer
	resampler *resample.Resampler // nil when the file is at pcm.SampleRate

	block, converted []float32
	pending          []float32
	skipIn, skipOut  int64 // to drop after a seek, before and after the resampler
	err              error

	// A trimmed decoder gives the length samples from from on, and is at position at among them.
	from, length, at int64
}

// New reads the header of the audio file in r. Closing the decoder
// closes r, if it can be closed.
//
// An MP3 or Ogg file is indexed, and one that needs ffmpeg is read through. If r
// is a file on disk, the result is kept for a while, so opening it again is cheap.
//
// Stereo is averaged, unless its channels cancel: then the louder one is read.
// A file of more channels gives its first.
func New(r io.ReadSeeker) (*Decoder, error) { return NewChannel(r, 0) }

// NewChannel is [New] for one channel of the file, counted from 1.
// Channel 0 is New's choice. A mono file is read whatever the channel.
func NewChannel(r io.ReadSeeker, channel int) (*Decoder, error) {
	if channel < 0 {
		return nil, fmt.Errorf("there is no channel %d: channels are counted from 1", channel)
	}
	c, err := openCodec(r, channel)
	if err != nil {
		return nil, err
	}
	if c, err = toMono(r, c, channel); err != nil {
		return nil, err
	}
	d := decoderOf(c)
	d.closer, _ = r.(io.Closer)
	return d, nil
}

// decoderOf reads a codec of one channel.
func decoderOf(c codec) *Decoder {
	d := &Decoder{codec: c}
	if c.rate() != pcm.SampleRate {
		d.resampler = resample.New(c.rate(), pcm.SampleRate)
	}
	return d
}

var (
	errTruncated = errors.New("the file is truncated")
	errChanged   = errors.New("the file changed while it was read")

	le, be = binary.LittleEndian, binary.BigEndian
)

func readAt(r io.ReadSeeker, p []byte, offset int64) error {
	if _, err := r.Seek(offset, io.SeekStart); err != nil {
		return err
	}
	_, err := io.ReadFull(r, p)
	return truncation(err)
}

// truncation keeps an end of file inside a structure from passing for the end of the audio.
func truncation(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}

func checkFormat(rate int64, channels int) error {
	if rate < minRate || rate > maxRate {
		return fmt.Errorf("a sample rate of %d Hz is outside the limits of %d to %d Hz", rate, minRate, maxRate)
	}
	if channels < 1 || channels > maxChannels {
		return fmt.Errorf("%d channels is outside the limits of 1 to %d", channels, maxChannels)
	}
	return nil
}

// cutAtEnd lists the cuts of a file that can lack only its end.
func cutAtEnd(cut bool, length int64) []int64 {
	if !cut {
		return nil
	}
	return []int64{length}
}

// keepWithin drops an encoder's lead and padding: all of dst[from:], which
// starts at sample at, that lies outside [0, total).
func keepWithin(dst []float32, from, channels int, at, total int64) []float32 {
	block := dst[from:]
	end := min(int64(len(block)), (total-at)*int64(channels))
	start := min(end, max(0, -at)*int64(channels))
	return append(dst[:from], block[start:end]...)
}

// Read follows the contract of [io.Reader].
func (d *Decoder) Read(samples []int16) (int, error) {
	block, err := d.take(len(samples))
	for i, v := range block {
		samples[i] = pcm.Quantize(v)
	}
	return len(block), err
}

// ReadFloats reads up to limit samples on the 16-bit scale, without rounding or clipping them.
// It is for impulse responses, whose level is arbitrary and whose tail lies below one step.
func (d *Decoder) ReadFloats(limit int) ([]float32, error) {
	var samples []float32
	for len(samples) < limit {
		block, err := d.take(limit - len(samples))
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return samples, err
		}
		samples = append(samples, block...)
	}
	return samples, nil
}

// take returns up to n samples, which are valid until the next call, or else an error.
func (d *Decoder) take(n int) ([]float32, error) {
	if d.length > 0 {
		if d.at >= d.length {
			return nil, io.EOF
		}
		n = int(min(int64(n), d.length-d.at))
	}
	for len(d.pending) == 0 {
		if d.err != nil {
			return nil, d.err
		}
		d.fill()
	}
	block := d.pending[:min(n, len(d.pending))]
	d.pending = d.pending[len(block):]
	d.at += int64(len(block))
	return block, nil
}

// readFull reads fewer samples than there is room for only at the end, which is not an error.
func (d *Decoder) readFull(samples []int16) (n int, err error) {
	for n < len(samples) && err == nil {
		var got int
		got, err = d.Read(samples[n:])
		n += got
	}
	if errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, err
}

// Trim makes the decoder stand for a part of its audio: a positive length of
// samples, starting at from. A part that runs past the end stops there.
// Trimming it again takes a part of that part.
func (d *Decoder) Trim(from, length int64) error {
	if d.length > 0 {
		length = min(length, d.length-from)
	}
	if from < 0 || length < 1 {
		return fmt.Errorf("cannot take %d samples from sample %d", length, from)
	}
	d.from += from
	d.length = length
	return d.SeekSample(0)
}

func (d *Decoder) fill() {
	d.block, d.err = d.codec.next(d.block[:0])
	out := drop(d.block, &d.skipIn)
	if d.resampler != nil {
		d.converted = d.resampler.Process(d.converted[:0], out)
		if errors.Is(d.err, io.EOF) {
			d.converted = d.resampler.Flush(d.converted)
		}
		out = d.converted
	}
	d.pending = drop(out, &d.skipOut)
}

func drop(block []float32, count *int64) []float32 {
	n := min(int64(len(block)), *count)
	*count -= n
	return block[n:]
}

// Length is the number of samples that the whole file decodes to. When the
// header does not say, the file is read through once.
func (d *Decoder) Length() (int64, error) {
	n, err := d.codec.length()
	n = d.resampled(n)
	if d.length > 0 {
		n = max(0, min(d.length, n-d.from))
	}
	return n, err
}

// FileRate is the file's own sample rate, before it is converted to [pcm.SampleRate].
func (d *Decoder) FileRate() int { return d.codec.rate() }

// resampled converts a position at the file's own rate.
func (d *Decoder) resampled(n int64) int64 {
	if d.resampler == nil {
		return n
	}
	return d.resampler.Length(n)
}

// Cut reports whether the recording was interrupted: the file lacks its end, its
// start or a stretch in between. That may be known only once the end has been read.
func (d *Decoder) Cut() bool { return len(d.codec.cuts()) > 0 }

// Whole reports whether no cut touches the audio that the decoder stands for, once
// that has been read. It is the opposite of [Decoder.Cut], unless the decoder is trimmed.
func (d *Decoder) Whole() bool {
	if d.length == 0 {
		return !d.Cut()
	}
	for _, cut := range d.codec.cuts() {
		at := d.resampled(cut) - d.from
		if 0 < at && at < d.length {
			return false
		}
	}
	// A part that begins after the last cut is lost altogether.
	return d.at > 0 || !d.Cut()
}

// SeekSample makes sample n the next to be read. What follows is exactly what
// reading from the start would have given.
func (d *Decoder) SeekSample(n int64) error {
	if n < 0 {
		return fmt.Errorf("cannot seek to sample %d", n)
	}
	d.pending = nil
	d.skipOut = 0
	d.at = n
	n += d.from
	if d.resampler != nil {
		n, d.skipOut = d.resampler.Restart(n)
	}
	var at int64
	at, d.err = d.codec.seek(n)
	d.skipIn = n - at
	return d.err
}

// Close closes the underlying file.
func (d *Decoder) Close() error {
	if d.closer == nil {
		return nil
	}
	return d.closer.Close()
}
