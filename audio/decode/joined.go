package decode

import (
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/piwwbench/piwwbench/audio/pcm"
)

// A part is a range of a file that is a file by itself: a link of a chained Ogg,
// or the frames between two gaps of an MP3 stream. Parts may differ in rate and channels.
type part struct {
	start, end int64
	gapAfter   bool
}

// A section reads a part of a file.
type section struct {
	*io.SectionReader
	file io.ReadSeeker
}

func sectionOf(r io.ReadSeeker, p part) *section {
	return &section{io.NewSectionReader(seekingReader{r}, p.start, p.end-p.start), r}
}

// A seekingReader is an io.ReaderAt for one goroutine.
type seekingReader struct{ io.ReadSeeker }

func (r seekingReader) ReadAt(p []byte, offset int64) (int, error) {
	if err := readAt(r, p, offset); err != nil {
		return 0, err
	}
	return len(p), nil
}

// A joinedIndex holds positions at pcm.SampleRate.
type joinedIndex struct {
	ends, gaps []int64 // ends has one for each part
}

// A joinedCodec gives its parts in turn, each converted to mono at pcm.SampleRate. One is open at a time.
type joinedCodec struct {
	*joinedIndex
	r       io.ReadSeeker
	parts   []part
	channel int
	current int
	dec     *Decoder // of the current part, or nil until that is opened
}

func openJoined(r io.ReadSeeker, parts []part, channel int) (codec, error) {
	index, err := remember(r, channel, func() (*joinedIndex, int64, error) {
		index := &joinedIndex{}
		for i, p := range parts {
			if err := index.add(sectionOf(r, p), p.gapAfter, channel); err != nil {
				return nil, 0, fmt.Errorf("stream %d of %d in the file: %w", i+1, len(parts), err)
			}
		}
		return index, 16 * int64(len(parts)), nil
	})
	if err != nil {
		return nil, err
	}
	return &joinedCodec{joinedIndex: index, r: r, parts: parts, channel: channel}, nil
}

func (x *joinedIndex) add(r io.ReadSeeker, gapAfter bool, channel int) error {
	c, err := openCodec(r, channel)
	if err != nil {
		return err
	}
	if _, err := channelIndex(c.channels(), channel); err != nil {
		return err
	}
	length, err := decoderOf(c).Length()
	if err != nil {
		return err
	}
	end := x.startOf(len(x.ends)) + length
	x.ends = append(x.ends, end)
	if gapAfter || len(c.cuts()) > 0 {
		x.gaps = append(x.gaps, end)
	}
	return nil
}

func (x *joinedIndex) startOf(part int) int64 {
	if part == 0 {
		return 0
	}
	return x.ends[part-1]
}

func (*joinedCodec) rate() int                { return pcm.SampleRate }
func (*joinedCodec) channels() int            { return 1 }
func (c *joinedCodec) length() (int64, error) { return c.startOf(len(c.parts)), nil }
func (c *joinedCodec) cuts() []int64          { return c.gaps }

func (c *joinedCodec) open() (err error) {
	c.dec, err = NewChannel(sectionOf(c.r, c.parts[c.current]), c.channel)
	return err
}

func (c *joinedCodec) seek(n int64) (int64, error) {
	c.current = sort.Search(len(c.ends), func(i int) bool { return c.ends[i] > n })
	if c.current == len(c.parts) {
		return n, nil
	}
	if err := c.open(); err != nil {
		return 0, err
	}
	return n, c.dec.SeekSample(n - c.startOf(c.current))
}

func (c *joinedCodec) next(dst []float32) ([]float32, error) {
	if c.current == len(c.parts) {
		return dst, io.EOF
	}
	if c.dec == nil {
		if err := c.open(); err != nil {
			return dst, err
		}
	}
	var block [2048]int16
	n, err := c.dec.Read(block[:])
	for _, v := range block[:n] {
		dst = append(dst, float32(v))
	}
	if errors.Is(err, io.EOF) {
		c.current++
		c.dec = nil
		return dst, nil
	}
	return dst, err
}
