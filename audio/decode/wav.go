package decode

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/piwwbench/piwwbench/audio/pcm"
)

const (
	wavPCM        = 1
	wavFloat      = 3
	wavALaw       = 6
	wavMuLaw      = 7
	wavExtensible = 0xfffe

	wavMaxChunks = 1000
)

// wavCodec reads the container itself: go-audio/wav's decoder hides the
// extensible subformat, allocates whatever a chunk header claims, and finds no
// samples in a piped recording.
type wavCodec struct {
	r                        io.ReadSeeker
	sampleRate, channelCount int
	width                    int // bytes in one channel's sample
	sample                   func([]byte) float32
	dataStart                int64
	frames, at               int64
	raw                      []byte
	cut                      bool
}

func openWAV(r io.ReadSeeker, start, fileSize int64) (codec, error) {
	c := &wavCodec{r: r}
	head := make([]byte, 8)
	if err := readAt(r, head, start); err != nil {
		return nil, err
	}
	riffEnd := start + 8 + int64(le.Uint32(head[4:]))

	var foreign *foreignFormat
	offset := start + 12
	for range wavMaxChunks {
		if err := readAt(r, head, offset); err != nil {
			return nil, fmt.Errorf("looking for WAV audio data: %w", err)
		}
		offset += 8
		size := int64(le.Uint32(head[4:]))
		switch string(head[:4]) {
		case "fmt ":
			format := make([]byte, min(size, 40))
			if err := readAt(r, format, offset); err != nil {
				return nil, err
			}
			if err := c.parseFormat(format); err != nil && !errors.As(err, &foreign) {
				return nil, err
			}
		case "data":
			if c.sample == nil && foreign == nil {
				return nil, errors.New("the WAV file has no format chunk before its data")
			}
			data := wavData{start: offset, stated: size, riffEnd: riffEnd, fileSize: fileSize}
			return c.useData(data, foreign)
		}
		offset += size + size&1
	}
	return nil, fmt.Errorf("no audio data in the first %d WAV chunks", wavMaxChunks)
}

// useData returns c, or foreign if that is not nil.
func (c *wavCodec) useData(data wavData, foreign *foreignFormat) (codec, error) {
	size, cut, err := data.measure(c.r)
	if err != nil {
		return nil, err
	}
	if foreign != nil {
		foreign.cut = cut
		if cut {
			foreign.demuxer += " -ignore_length 1"
		}
		return nil, foreign
	}
	stride := int64(c.width * c.channelCount)
	c.dataStart = data.start
	c.frames = size / stride
	// A chunk of odd size is padded with a byte.
	padded := size%stride == 1 && size%2 == 0
	c.cut = cut || size != data.stated && size%stride != 0 && !padded
	return c, nil
}

func (c *wavCodec) parseFormat(b []byte) error {
	if len(b) < 16 {
		return errors.New("the WAV format chunk is too short")
	}
	tag, rate, bits := le.Uint16(b), int64(le.Uint32(b[4:])), int(le.Uint16(b[14:]))
	if tag == wavExtensible && len(b) >= 26 {
		tag = le.Uint16(b[24:])
	}
	c.channelCount, c.sampleRate, c.width = int(le.Uint16(b[2:])), int(rate), (bits+7)/8
	if err := checkFormat(rate, c.channelCount); err != nil {
		return err
	}
	if c.sample = wavSamples[[2]int{int(tag), c.width}]; c.sample == nil {
		if tag != wavPCM && tag != wavFloat {
			return &foreignFormat{name: fmt.Sprintf("WAV encoding %#x", tag), demuxer: "wav"}
		}
		return fmt.Errorf("WAV encoding %#x with %d bits is not supported", tag, bits)
	}
	if align := int(le.Uint16(b[12:])); align != c.width*c.channelCount {
		return fmt.Errorf("the WAV header is inconsistent: %d channels of %d bits in %d bytes", c.channelCount, bits, align)
	}
	return nil
}

// wavSamples maps an encoding and a width in bytes to the reader of one sample.
var wavSamples = map[[2]int]func([]byte) float32{
	{wavPCM, 1}:   func(b []byte) float32 { return float32((int(b[0]) - 128) << 8) },
	{wavPCM, 2}:   func(b []byte) float32 { return float32(int16(le.Uint16(b))) },
	{wavPCM, 3}:   func(b []byte) float32 { return float32(int32(int8(b[2]))<<16|int32(le.Uint16(b))) / 256 },
	{wavPCM, 4}:   func(b []byte) float32 { return float32(int32(le.Uint32(b))) / 65536 },
	{wavFloat, 4}: func(b []byte) float32 { return math.Float32frombits(le.Uint32(b)) * 32768 },
	{wavFloat, 8}: func(b []byte) float32 { return float32(math.Float64frombits(le.Uint64(b)) * 32768) },
	{wavALaw, 1}:  aLaw,
	{wavMuLaw, 1}: muLaw,
}

// muLaw and aLaw expand a sample as ITU-T G.711 defines.
func muLaw(b []byte) float32 {
	code := int(^b[0])
	v := (code&15<<3+0x84)<<(code>>4&7) - 0x84
	if code&0x80 != 0 {
		v = -v
	}
	return float32(v)
}

func aLaw(b []byte) float32 {
	code := int(b[0] ^ 0x55)
	v := code&15<<4 + 8
	if segment := code >> 4 & 7; segment > 0 {
		v = (v + 0x100) << (segment - 1)
	}
	if code&0x80 == 0 {
		v = -v
	}
	return float32(v)
}

func (c *wavCodec) rate() int              { return c.sampleRate }
func (c *wavCodec) channels() int          { return c.channelCount }
func (c *wavCodec) cuts() []int64          { return cutAtEnd(c.cut, c.frames) }
func (c *wavCodec) length() (int64, error) { return c.frames, nil }

func (c *wavCodec) seek(n int64) (int64, error) {
	c.at = min(n, c.frames)
	return c.at, nil
}

func (c *wavCodec) next(dst []float32) ([]float32, error) {
	if c.at == c.frames {
		return dst, io.EOF
	}
	stride := c.width * c.channelCount
	if c.raw == nil {
		c.raw = make([]byte, 16384/stride*stride)
	}
	raw := c.raw[:min(int64(len(c.raw)), (c.frames-c.at)*int64(stride))]
	if err := readAt(c.r, raw, c.dataStart+c.at*int64(stride)); err != nil {
		return dst, err
	}
	c.at += int64(len(raw) / stride)
	if c.width == 2 { // the usual form, and only integers are this wide
		for _, v := range pcm.Samples(raw) {
			dst = append(dst, float32(v))
		}
		return dst, nil
	}
	for ; len(raw) > 0; raw = raw[c.width:] {
		dst = append(dst, c.sample(raw))
	}
	return dst, nil
}
