// Package mpeg reads single frames of MPEG audio, layers II and III.
package mpeg

import "errors"

// MaxFrameSize is the most bytes in a frame.
const MaxFrameSize = 1729

// Errors from decoding a frame.
var (
	errDamaged   = errors.New("a frame is damaged")
	ErrReservoir = errors.New("a frame depends on one that is missing")
)

// A Format is what all the frames of a stream share.
type Format struct {
	Layer, Rate, Channels int
	Samples               int // in each channel of a frame
}

// A Header describes a frame.
type Header struct {
	Format
	Size int
	Side int // bytes of header and side information, without the optional checksum
}

// kilobits is indexed by whether the rate is one of MPEG-1's, layer - 2, and the header's code.
var kilobits = [2][2][15]int{
	{
		{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
		{0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
	}, {
		{0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
		{0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
	},
}

// ParseHeader reads the header that b starts with. It refuses the free bit rate,
// and layer I, which nobody uses and which UTF-16 text starts like.
func ParseHeader(b []byte) (h Header, ok bool) {
	if len(b) < 4 || b[0] != 0xff || b[1]&0xe0 != 0xe0 {
		return h, false
	}
	version, bitRate, rate := b[1]>>3&3, b[2]>>4, b[2]>>2&3 // versions 0 to 3: 2.5, reserved, 2 and 1
	h.Layer = 4 - int(b[1]>>1&3)
	if version == 1 || bitRate == 0 || bitRate == 15 || rate == 3 || h.Layer != 3 && (h.Layer != 2 || version == 0) {
		return h, false
	}
	h.Rate = [...]int{44100, 48000, 32000}[rate] >> [...]int{2, 0, 1, 0}[version]
	h.Channels = 2
	h.Samples = 1152
	if b[3]>>6 == 3 {
		h.Channels = 1
	}
	mpeg1 := int(version & 1)
	if h.Layer == 3 {
		h.Samples = 576 << mpeg1
	}
	h.Size = h.Samples*125*kilobits[mpeg1][h.Layer-2][bitRate]/h.Rate + int(b[2]>>1&1)
	h.Side = 4 + [2][2]int{{9, 17}, {17, 32}}[mpeg1][h.Channels-1]
	return h, true
}
