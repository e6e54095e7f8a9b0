package audio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/mewkiz/flac"
	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"
)

type flacCodec struct {
	r         io.ReadSeeker
	buf       *bufio.Reader
	info      *meta.StreamInfo
	dataStart int64
	fileSize  int64
	total     int64 // 0 while unknown
	at        int64
}

func openFLAC(r io.ReadSeeker, start, fileSize int64) (codec, error) {
	c := &flacCodec{r: r, buf: bufio.NewReaderSize(r, 16<<10), fileSize: fileSize}
	if err := c.moveTo(start); err != nil {
		return nil, err
	}
	stream, err := flac.New(c.buf) // adopts c.buf, which is then left at the first frame
	if err != nil {
		return nil, fmt.Errorf("reading the FLAC header: %w", truncation(err))
	}
	c.info, c.total = stream.Info, int64(stream.Info.NSamples)
	if err := checkFormat(int64(c.info.SampleRate), int(c.info.NChannels)); err != nil {
		return nil, err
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

func (c *flacCodec) length() (int64, error) {
	if c.total > 0 {
		return c.total, nil
	}
	offset, err := c.offset()
	if err != nil {
		return 0, err
	}
	counter := *c
	var block []float32
	for err == nil {
		block, err = counter.next(block[:0])
	}
	if !errors.Is(err, io.EOF) {
		return 0, errors.Join(err, c.moveTo(offset))
	}
	c.total = counter.at
	return c.total, c.moveTo(offset)
}

// parseFrame reads and verifies the frame at the current position.
func (c *flacCodec) parseFrame() (f *frame.Frame, err error) {
	defer func() {
		// The library indexes by fields of the stream before it has checked them.
		if p := recover(); p != nil {
			err = fmt.Errorf("malformed frame: %v", p)
		}
	}()
	if f, err = frame.New(c.buf); err != nil {
		return nil, truncation(err)
	}
	if f.BitsPerSample == 0 {
		f.BitsPerSample = c.info.BitsPerSample
	}
	if f.BitsPerSample != c.info.BitsPerSample || f.Channels.Count() != int(c.info.NChannels) {
		return nil, errors.New("a frame's format differs from the header's")
	}
	if err := f.Parse(); err != nil {
		return nil, truncation(err)
	}
	for _, sub := range f.Subframes {
		if len(sub.Samples) != int(f.BlockSize) {
			return nil, errors.New("a frame has the wrong number of samples")
		}
	}
	return f, nil
}

func (c *flacCodec) next(dst []float32) ([]float32, error) {
	if c.total > 0 && c.at >= c.total {
		return dst, io.EOF // what follows may be a tag
	}
	if _, err := c.buf.Peek(1); c.total == 0 && errors.Is(err, io.EOF) {
		return dst, io.EOF
	}
	f, err := c.parseFrame()
	if err != nil {
		return dst, fmt.Errorf("decoding FLAC at %.1f s: %w", float64(c.at)/float64(c.rate()), err)
	}
	n := int64(f.BlockSize)
	if c.total > 0 {
		n = min(n, c.total-c.at)
	}
	scale := float32(math.Ldexp(1, 16-int(f.BitsPerSample))) / float32(len(f.Subframes))
	for i := range int(n) {
		var sum float32
		for _, sub := range f.Subframes {
			sum += float32(sub.Samples[i])
		}
		dst = append(dst, sum*scale)
	}
	c.at += n
	return dst, nil
}

// seek bisects the file by its frame headers. The library's own Seek decodes
// the whole file when there is no seek table, and a long recording is entered
// once for each of its pieces.
func (c *flacCodec) seek(n int64) (int64, error) {
	low, high := c.dataStart, c.fileSize
	c.at = 0
	for n > 0 && high-low > 16<<10 {
		middle := (low + high) / 2
		offset, first, err := c.findFrame(middle, high)
		if err != nil {
			return 0, err
		}
		if offset < high && first <= n {
			low, c.at = offset, first
		} else {
			high = middle
		}
	}
	return c.at, c.moveTo(low)
}

// findFrame returns the offset and first sample of the first whole frame that
// starts in [from, to). The offset is to when there is none.
func (c *flacCodec) findFrame(from, to int64) (offset, first int64, err error) {
	if err := c.moveTo(from); err != nil {
		return 0, 0, err
	}
	for offset = from; offset < to; offset++ {
		sync, _ := c.buf.Peek(2)
		if len(sync) < 2 {
			break
		}
		if sync[0] != 0xff || sync[1]&0xfe != 0xf8 {
			_, _ = c.buf.Discard(1)
			continue
		}
		if f, err := c.parseFrame(); err == nil {
			if f.HasFixedBlockSize {
				return offset, int64(f.Num) * int64(c.info.BlockSizeMax), nil
			}
			return offset, int64(f.Num), nil
		}
		if err := c.moveTo(offset + 1); err != nil {
			return 0, 0, err
		}
	}
	return to, 0, nil
}
