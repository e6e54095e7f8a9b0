// Package vorbis makes jfreymuth/vorbis safe to run on any packets, and tells
// their lengths without decoding them.
package vorbis

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/jfreymuth/vorbis"
)

// ErrUnsupported is for a valid stream that the library would not decode rightly.
var ErrUnsupported = errors.New("this kind of Vorbis is not supported")

// A Stream is described by its first and third packet. The second holds comments.
type Stream struct {
	Rate     int64
	Channels int

	identification, setup []byte
	blocks                [2]int // short and long
	long                  []bool // by mode
}

// Identify reads the first packet.
func Identify(packet []byte) (*Stream, error) {
	if len(packet) < 30 || !bytes.HasPrefix(packet, []byte("\x01vorbis")) {
		return nil, errors.New("the Vorbis identification header is malformed")
	}
	s := &Stream{
		Rate: int64(binary.LittleEndian.Uint32(packet[12:])), Channels: int(packet[11]),
		identification: bytes.Clone(packet), blocks: [2]int{1 << (packet[28] & 15), 1 << (packet[28] >> 4)},
	}
	if s.blocks[0] < 64 || s.blocks[0] > s.blocks[1] || s.blocks[1] > 8192 {
		return nil, fmt.Errorf("blocks of %d and %d samples are not Vorbis", s.blocks[0], s.blocks[1])
	}
	return s, nil
}

// Setup reads the third packet.
func (s *Stream) Setup(packet []byte) (err error) {
	body, ok := bytes.CutPrefix(packet, []byte("\x05vorbis"))
	if !ok {
		return errSetup
	}
	s.setup = bytes.Clone(packet)
	s.long, err = readSetup(body, s.Channels)
	return err
}

// Size is about the bytes that s holds.
func (s *Stream) Size() int { return len(s.identification) + len(s.setup) }

// Block is the size of an audio packet's block. A packet decodes to a quarter of
// that and a quarter of the block before, but the first decodes to nothing.
func (s *Stream) Block(packet []byte) (int, error) {
	r := bitReader{data: packet}
	header, mode := r.flag(), r.read(width(len(s.long)-1))
	switch {
	case header || mode >= len(s.long):
		return 0, errors.New("a Vorbis packet is malformed")
	case s.long[mode]:
		return s.blocks[1], nil
	}
	return s.blocks[0], nil
}

// A Decoder decodes the audio packets of a stream in order.
type Decoder struct {
	stream   *Stream
	lib      vorbis.Decoder
	buf      []float32
	previous int // the last block's size, or 0
}

// NewDecoder builds the stream's tables.
func NewDecoder(s *Stream) (d *Decoder, err error) {
	defer contain(&err)
	d = &Decoder{stream: s}
	for _, header := range [][]byte{s.identification, s.setup} {
		if err := d.lib.ReadHeader(header); err != nil {
			return nil, fmt.Errorf("reading the Vorbis headers: %w", err)
		}
	}
	d.buf = make([]float32, d.lib.BufferSize())
	return d, nil
}

// Restart makes the next packet a first one.
func (d *Decoder) Restart() {
	d.lib.Clear()
	d.previous = 0
}

// Decode returns a packet's interleaved samples, which are valid until the next call.
func (d *Decoder) Decode(packet []byte) (samples []float32, err error) {
	defer contain(&err)
	block, err := d.stream.Block(packet)
	if err != nil {
		return nil, err
	}
	if samples, err = d.lib.DecodeInto(packet, d.buf); err != nil {
		return nil, err
	}
	if d.previous > 0 && len(samples) != (d.previous+block)/4*d.stream.Channels {
		return nil, errors.New("a packet does not fit the one before")
	}
	d.previous = block
	return samples, nil
}

// contain turns a panic into an error. The library indexes by fields that it has not checked.
func contain(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("malformed Vorbis data: %v", p)
	}
}
