package decode

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/mewkiz/flac"
	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"

	"github.com/piwwbench/piwwbench/audio/decode/internal/flacframe"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

type flacCodec struct {
	r          io.ReadSeeker
	buf        *bufio.Reader
	info       *meta.StreamInfo
	dataStart  int64
	fileSize   int64
	total      int64 // 0 while unknown, and what the header states until ended is set
	ended, cut bool  // the end has been found, and the recording was cut there
	at         int64
	fast       flacframe.Decoder
}

func openFLAC(r io.ReadSeeker, start, fileSize int64) (codec, error) {
	c := &flacCodec{r: r, buf: bufio.NewReaderSize(r, 32<<10), fileSize: fileSize}
	if err := c.moveTo(start); err != nil {
		return nil, err
	}
	stream, err := flac.New(c.buf) // adopts c.buf, which is then left at the first frame
	if err != nil {
		return nil, fmt.Errorf("reading the FLAC header: %w", truncation(err))
	}
	c.info = stream.Info
	c.total = int64(stream.Info.NSamples)
	if err := checkFormat(int64(c.info.SampleRate), int(c.info.NChannels)); err != nil {
		return nil, err
	}
	if c.info.BitsPerSample > 24 {
		return nil, &foreignFormat{name: fmt.Sprintf("FLAC with %d bits", c.info.BitsPerSample), demuxer: "flac"}
	}
	c.dataStart, err = c.offset()
	return c, err
}

func (c *flacCodec) moveTo(offset int64) error {
	_, err := c.r.Seek(offset, io.SeekStart)
	c.buf.Reset(c.r)
	return err
}

func (c *flacCodec) offset() (int64, error) {
	n, err := c.r.Seek(0, io.SeekCurrent)
	return n - int64(c.buf.Buffered()), err
}

func (c *flacCodec) rate() int { return int(c.info.SampleRate) }

func (c *flacCodec) channels() int { return int(c.info.NChannels) }
func (c *flacCodec) cuts() []int64 { return cutAtEnd(c.cut, c.total) }

// length reads the last frames, since a file that is cut states more samples than it has.
func (c *flacCodec) length() (int64, error) {
	if c.ended {
		return c.total, nil
	}
	offset, err := c.offset()
	if err != nil {
		return 0, err
	}
	at := c.at
	err = c.findEnd()
	c.at = at
	if err := c.moveTo(offset); err != nil {
		return 0, err
	}
	if c.total > 0 && !fault.Is(err) && !errors.Is(err, errFLACRate) {
		return c.total, nil // damage is reported when reading comes to it
	}
	return c.total, err
}

func (c *flacCodec) findEnd() (err error) {
	if c.total > 0 {
		_, err = c.seek(c.total - 1)
	}
	var block []float32
	for err == nil {
		block, err = c.next(block[:0])
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// endOrDamage is for a failure to read a frame at offset. If no whole frame follows, the recording ends there.
func (c *flacCodec) endOrDamage(offset int64, cause error) error {
	if fault.Is(cause) {
		return cause
	}
	_, later, err := c.findFrame(offset+1, c.fileSize)
	if err != nil {
		return err
	}
	if later != nil {
		return fmt.Errorf("decoding FLAC at %.1f s: %w", c.seconds(), cause)
	}
	end, err := beforeTrailingTags(c.r, offset, c.fileSize)
	if err != nil {
		return err
	}
	c.cut = c.at < c.total || offset < end
	c.total = c.at
	c.ended = true
	return io.EOF
}

func (c *flacCodec) seconds() float64 { return float64(c.at) / float64(c.rate()) }

var errFLACRate = errors.New("the FLAC file changes its sample rate")

// parseFrame reads and verifies the frame at the current position. It is valid until the next call.
func (c *flacCodec) parseFrame() (f *frame.Frame, err error) {
	defer func() {
		// The library indexes by fields of the stream before it has checked them.
		if p := recover(); p != nil {
			err = fmt.Errorf("malformed frame: %v", p)
		}
	}()
	// Few frames are longer than their samples would be uncompressed.
	likely := 64 + int(c.info.BlockSizeMax)*int(c.info.NChannels)*int(c.info.BitsPerSample+1)/8
	data, err := c.buf.Peek(min(likely, c.buf.Size()))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if f, size := c.fast.Decode(data, c.info.BitsPerSample); f != nil && len(f.Subframes) == int(c.info.NChannels) {
		_, err = c.buf.Discard(size)
		return f, err
	}
	f, err = flacframe.Parse(c.buf, c.info.BitsPerSample, int(c.info.NChannels))
	return f, truncation(err)
}

func (c *flacCodec) next(dst []float32) ([]float32, error) {
	if (c.ended || c.total > 0) && c.at >= c.total {
		c.ended = true
		return dst, io.EOF // what follows may be a tag
	}
	offset, err := c.offset()
	if err != nil {
		return dst, err
	}
	f, err := c.parseFrame()
	if errors.Is(err, flacframe.ErrFormat) {
		return dst, fmt.Errorf("decoding FLAC at %.1f s: %w", c.seconds(), err)
	}
	if err != nil {
		return dst, c.endOrDamage(offset, err)
	}
	if f.SampleRate != 0 && f.SampleRate != c.info.SampleRate {
		return dst, fmt.Errorf("%w from %d to %d Hz: convert it to one rate", errFLACRate, c.info.SampleRate, f.SampleRate)
	}
	n := int64(f.BlockSize)
	if c.total > 0 {
		n = min(n, c.total-c.at)
	}
	scale := float32(math.Ldexp(1, 16-int(f.BitsPerSample)))
	// Some encoders let a sample overflow, and store -32768 as 32768. The file's
	// checksum is of the wrapped value; saturating would make a full-scale click.
	spare := 32 - f.BitsPerSample
	c.at += n
	if len(f.Subframes) == 1 {
		for _, v := range f.Subframes[0].Samples[:n] {
			dst = append(dst, float32(v<<(spare&31)>>(spare&31))*scale)
		}
		return dst, nil
	}
	for i := range int(n) {
		for _, sub := range f.Subframes {
			dst = append(dst, float32(sub.Samples[i]<<spare>>spare)*scale)
		}
	}
	return dst, nil
}

// seek bisects the file by its frame headers. The library's own Seek decodes
// the whole file when there is no seek table, and a long recording is entered
// once for each of its pieces.
func (c *flacCodec) seek(n int64) (int64, error) {
	low, high := c.dataStart, c.fileSize
	c.at = 0
	if err := c.moveTo(low); err != nil || n == 0 {
		return 0, err
	}
	// Frames are placed by the first one: a stream that was cut does not number
	// them from 0, and the header's block size is only a bound.
	origin := frame.Header{BlockSize: c.info.BlockSizeMax}
	if f, err := c.parseFrame(); err == nil {
		origin = f.Header
	}
	for high-low > 16<<10 {
		middle := (low + high) / 2
		offset, f, err := c.findFrame(middle, high)
		if err != nil {
			return 0, err
		}
		if f == nil {
			high = middle
			continue
		}
		first := int64(f.Num) - int64(origin.Num)
		if f.HasFixedBlockSize {
			first *= int64(origin.BlockSize)
		}
		if 0 <= first && first <= n {
			low = offset
			c.at = first
		} else {
			high = middle
		}
	}
	return c.at, c.moveTo(low)
}

// findFrame returns the first whole frame that starts in [from, to), or nil.
func (c *flacCodec) findFrame(from, to int64) (offset int64, f *frame.Frame, err error) {
	if err := c.moveTo(from); err != nil {
		return 0, nil, err
	}
	for offset = from; offset < to; offset++ {
		code, err := c.buf.Peek(2)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, nil, err
		}
		if len(code) < 2 {
			break
		}
		if code[0] != 0xff || code[1]&0xfe != 0xf8 {
			_, _ = c.buf.Discard(1)
			continue
		}
		if f, err := c.parseFrame(); err == nil {
			return offset, f, nil
		}
		if err := c.moveTo(offset + 1); err != nil {
			return 0, nil, err
		}
	}
	return 0, nil, nil
}
