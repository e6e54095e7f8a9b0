package decode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/piwwbench/piwwbench/audio/decode/internal/vorbis"
)

// vorbisStride is the least number of bytes between the marks of an index.
const vorbisStride = 8 << 10

const vorbisSignature = "\x01vorbis"

// A vorbisIndex comes from counting every packet's samples. Pages state their
// positions, but those that were copied from another container are off by a little.
type vorbisIndex struct {
	stream      *vorbis.Stream
	foreign     *foreignFormat // set when the file is for ffmpeg
	chain       []oggLink      // set when the file has several links
	cut         bool
	marks       []vorbisMark
	lead, total int64 // samples before the recording, and in it
}

// A vorbisMark is a page, and the samples up to the end of the first packet that starts on it.
type vorbisMark struct{ offset, samples int64 }

type vorbisCodec struct {
	*vorbisIndex
	in      *cursor
	dec     *vorbis.Decoder
	packets oggPackets
	at      int64 // negative in the lead
}

func openOgg(r io.ReadSeeker, start, size int64, channel int) (codec, error) {
	in := newCursor(r, size, oggMaxPageSize)
	index, err := rememberIndex(r, func() (*vorbisIndex, int64, error) {
		in.moveTo(start)
		return indexOgg(in)
	})
	if err != nil {
		return nil, err
	}
	if index.chain != nil {
		return openOggChain(r, index.chain, channel)
	}
	if index.foreign != nil {
		return nil, index.foreign
	}
	c := &vorbisCodec{vorbisIndex: index, in: in}
	if c.dec, err = vorbis.NewDecoder(index.stream); err != nil {
		return nil, err
	}
	_, err = c.seek(0)
	return c, err
}

func indexOgg(in *cursor) (index *vorbisIndex, cost int64, err error) {
	var s vorbisScanner
	links, err := walkOgg(in, s.page)
	switch {
	case in.err != nil:
		return nil, 0, in.err
	case err != nil:
		return nil, 0, err
	case len(links) > 1:
		return &vorbisIndex{chain: links}, 32 * int64(cap(links)), nil
	case links[0].cut && !links[0].audio:
		return nil, 0, fmt.Errorf("%w before its first whole page of audio", errTruncated)
	case s.foreign != nil:
		s.foreign.cut = links[0].cut
		return &vorbisIndex{foreign: s.foreign}, 0, nil //nolint:nilerr // the verdict is to be remembered
	case len(s.marks) == 0:
		return nil, 0, errors.New("the Ogg file holds no audio")
	}
	s.cut = links[0].cut
	return new(s.vorbisIndex), int64(16*cap(s.marks) + s.stream.Size()), nil
}

type vorbisScanner struct {
	vorbisIndex
	packets  oggPackets
	headers  int   // how many of the three were read
	start    int64 // the page on which the next packet starts
	marked   int64 // the last page on which one started
	previous int   // the last block's size
	samples  int64
	origin   int64 // the stated position of the first sample
}

func (s *vorbisScanner) page(p oggPage) error {
	if p.flags&oggFirst != 0 && s.foreign == nil {
		s.foreign = oggKind(p.body, s.headers > 0)
	}
	if s.foreign != nil {
		return nil //nolint:nilerr // the other pages are still to be checked
	}
	continued := p.flags&oggContinued != 0
	joinedLate := continued && s.headers == 3 && len(s.marks) == 0 // a live stream may be joined within a packet
	if s.packets.open != continued && len(p.lacing) > 0 && !joinedLate {
		return fmt.Errorf("%w: a packet is broken", errNoOggPage)
	}
	if !s.packets.open {
		s.start = p.offset
	}
	before := s.samples
	err := s.packets.each(p, func(packet []byte) error {
		err := s.packet(packet)
		s.start = p.offset
		return err
	})
	if errors.Is(err, vorbis.ErrUnsupported) {
		s.foreign = &foreignFormat{name: "this unusual kind of Ogg Vorbis", demuxer: "ogg"}
		err = nil
	}
	// A position short of the count asks to drop samples: from the end on the last page, from the start on the first.
	end := s.samples
	switch {
	case p.granule < 0:
	case p.flags&oggLast != 0:
		end = max(before, min(end, p.granule-s.origin))
	case before == 0 && s.samples > 0:
		s.origin = p.granule - s.samples
		s.lead = max(0, -s.origin)
	}
	s.total = max(0, end-s.lead)
	return err
}

// oggKind names a stream by its first packet, unless it is the only one and Vorbis.
func oggKind(packet []byte, another bool) *foreignFormat {
	switch {
	case another:
		return &foreignFormat{name: "Ogg with several streams", demuxer: "ogg"}
	case bytes.HasPrefix(packet, []byte(vorbisSignature)):
		return nil
	case bytes.HasPrefix(packet, []byte("OpusHead")):
		return &foreignFormat{name: "Opus", demuxer: "ogg"}
	}
	return &foreignFormat{name: "Ogg other than Vorbis", demuxer: "ogg"}
}

func (s *vorbisScanner) packet(packet []byte) (err error) {
	if s.headers < 3 {
		switch s.headers++; s.headers {
		case 1:
			if s.stream, err = vorbis.Identify(packet); err == nil {
				err = checkFormat(s.stream.Rate, s.stream.Channels)
			}
		case 3:
			err = s.stream.Setup(packet)
		}
		return err
	}
	if len(packet) == 0 {
		return nil
	}
	block, err := s.stream.Block(packet)
	if err != nil {
		return err
	}
	if s.previous > 0 {
		s.samples += int64(s.previous+block) / 4
	}
	if len(s.marks) == 0 || s.start != s.marked && s.start >= s.marks[len(s.marks)-1].offset+vorbisStride {
		s.marks = append(s.marks, vorbisMark{s.start, s.samples})
	}
	s.previous = block
	s.marked = s.start
	return nil
}

func (c *vorbisCodec) rate() int              { return int(c.stream.Rate) }
func (c *vorbisCodec) channels() int          { return c.stream.Channels }
func (c *vorbisCodec) cuts() []int64          { return cutAtEnd(c.cut, c.total) }
func (c *vorbisCodec) length() (int64, error) { return c.total, nil }

func (c *vorbisCodec) seek(n int64) (int64, error) {
	after := sort.Search(len(c.marks), func(i int) bool { return c.marks[i].samples-c.lead > n })
	mark := c.marks[after-1] // the first is at 0
	c.in.moveTo(mark.offset)
	c.dec.Restart()
	c.packets.open = false
	c.at = mark.samples - c.lead
	return max(0, c.at), c.in.err
}

func (c *vorbisCodec) next(dst []float32) ([]float32, error) {
	if max(0, c.at) >= c.total {
		return dst, io.EOF
	}
	before, channels := len(dst), c.stream.Channels
	p, err := readOggPage(c.in)
	if err == nil {
		err = c.packets.each(p, func(packet []byte) error {
			if len(packet) == 0 || packet[0]&1 != 0 { // a header may share the first page of audio
				return nil
			}
			samples, err := c.dec.Decode(packet)
			dst = appendInWAVOrder(dst, samples, channels)
			return err
		})
	}
	if err != nil {
		return dst[:before], fmt.Errorf("decoding Vorbis at %.1f s: %w", float64(max(0, c.at))/float64(c.rate()), cmp.Or(c.in.err, err))
	}
	at := c.at
	c.at += int64((len(dst) - before) / channels)
	return keepWithin(dst, before, channels, at, c.total), nil
}

// vorbisOrder gives the place in a Vorbis stream of each channel of a WAV file, by their number.
// Encoders move the channels there and ffmpeg moves them back, so a channel has one number in every format.
var vorbisOrder = map[int][]int{
	3: {0, 2, 1},
	5: {0, 2, 1, 3, 4},
	6: {0, 2, 1, 5, 3, 4},
	7: {0, 2, 1, 6, 5, 3, 4},
	8: {0, 2, 1, 7, 5, 6, 3, 4},
}

// appendInWAVOrder takes interleaved samples whose full scale is 1.
func appendInWAVOrder(dst, samples []float32, channels int) []float32 {
	order := vorbisOrder[channels]
	if order == nil {
		for _, v := range samples {
			dst = append(dst, v*32768)
		}
		return dst
	}
	for ; len(samples) >= channels; samples = samples[channels:] {
		for _, place := range order {
			dst = append(dst, samples[place]*32768)
		}
	}
	return dst
}
