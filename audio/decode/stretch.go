package decode

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

var errEnough = errors.New("no more audio is needed")

// A stretchCodec reads a long file through ffmpeg, one stretch at a time and without temporary files.
//
// A sample depends only on the file, never on what was read before it. It is that of a decode from the start, unless
// the decoder never forgets its state: AAC draws substituted noise from one generator, which starts again
// in each stretch, and the filters of Opus's speech modes keep their rounding errors.
type stretchCodec struct {
	*atlas
	program string
	file    *os.File
	at      int64
	// samples are the stretch that is loaded, which begins at sample from. They are a part of buffer.
	samples, buffer []float32
	from            int64
}

func (c *stretchCodec) rate() int              { return c.atlas.rate }
func (*stretchCodec) channels() int            { return 1 }
func (c *stretchCodec) length() (int64, error) { return c.frames, nil }
func (c *stretchCodec) cuts() []int64          { return cutAtEnd(c.cut, c.frames) }

func (c *stretchCodec) seek(n int64) (int64, error) {
	c.at = min(n, c.frames)
	return c.at, nil
}

func (c *stretchCodec) next(dst []float32) ([]float32, error) {
	if c.at == c.frames {
		return dst, io.EOF
	}
	if c.at < c.from || c.at >= c.from+int64(len(c.samples)) {
		if err := c.load(c.at / stretchLength); err != nil {
			return dst, fmt.Errorf("decoding %s: %w", c.format.name, err)
		}
	}
	rest := c.samples[c.at-c.from:]
	n := min(len(rest), 4096)
	c.at += int64(n)
	return append(dst, rest[:n]...), nil
}

func (c *stretchCodec) load(index int64) error {
	c.samples = nil
	c.from = index * stretchLength
	length := int(min(stretchLength, c.frames-c.from))
	if s := &c.stretches[index]; s.start > 0 {
		// The file is known to be sound, so a complaint is about the seek, and the landmark has the last word.
		if err := c.decode(s.start, 0, preRoll+length+slack); fault.Is(err) {
			return err
		}
		if at, found := s.locate(c.buffer, length); found {
			c.samples = c.buffer[at : at+length]
			return nil
		}
	}
	err := c.decode(0, c.from, length)
	if len(c.buffer) < length {
		return errors.Join(errChanged, err)
	}
	c.samples = c.buffer[:length]
	return nil
}

// decode seeks to a timestamp, drops skip samples, and fills the buffer with up to count.
func (c *stretchCodec) decode(start float64, skip int64, count int) error {
	c.buffer = slices.Grow(c.buffer[:0], count+4096)
	d := decoding{program: c.program, format: c.format, input: c.file, channel: c.channel, start: start}
	return d.run(func(stream codec) (err error) {
		if stream.rate() != c.atlas.rate || d.stream.channelCount != c.atlas.channels {
			return errChanged
		}
		var block []float32
		for len(c.buffer) < count {
			if block, err = stream.next(block[:0]); errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			c.buffer = append(c.buffer, drop(block, &skip)...)
		}
		return errEnough
	})
}
