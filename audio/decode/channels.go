package decode

import (
	"errors"
	"fmt"
	"io"
)

// bothChannels stands for the mean of a stereo pair where a channel's index is expected.
const bothChannels = -1

// A mono is a codec of one channel, made from one of any number.
type mono struct {
	codec
	index int       // of the channel that is read, or bothChannels
	ahead []float32 // interleaved samples that were read from the codec, and are yet to be given
	block []float32
}

// toMono applies the user's choice of channel to c, which has just been opened on r.
func toMono(r io.ReadSeeker, c codec, channel int) (codec, error) {
	index, err := channelIndex(c.channels(), channel)
	if err != nil {
		return nil, err
	}
	m := &mono{codec: c, index: index}
	if index == bothChannels {
		if err := m.checkPolarity(r); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// channelIndex says what to read of so many channels. The channels of a microphone
// array are never averaged: some are raw and delayed, and one may hold playback.
func channelIndex(channels, chosen int) (int, error) {
	switch {
	case channels == 1:
		return 0, nil
	case chosen > channels:
		return 0, fmt.Errorf("there is no channel %d: the file has %d channels", chosen, channels)
	case chosen > 0:
		return chosen - 1, nil
	case channels == 2:
		return bothChannels, nil
	}
	return 0, nil
}

func (*mono) channels() int { return 1 }

func (m *mono) seek(n int64) (int64, error) {
	m.ahead = nil
	return m.codec.seek(n)
}

func (m *mono) next(dst []float32) ([]float32, error) {
	const aheadStep = 8192
	before := len(dst)
	var err error
	switch {
	case m.codec.channels() == 1:
		dst, err = m.codec.next(dst)
	case len(m.ahead) > 0:
		n := min(len(m.ahead), aheadStep)
		dst = m.mix(dst, m.ahead[:n])
		m.ahead = m.ahead[n:]
	default:
		m.ahead = nil
		m.block, err = m.codec.next(m.block[:0])
		dst = m.mix(dst, m.block)
	}
	for _, v := range dst[before:] {
		if v-v != 0 { // true only of NaN and the infinities
			return dst[:before], errors.New("the file holds samples that are not numbers")
		}
	}
	return dst, err
}

func (m *mono) mix(dst, interleaved []float32) []float32 {
	if m.index == bothChannels {
		for i := 1; i < len(interleaved); i += 2 {
			dst = append(dst, (interleaved[i-1]+interleaved[i])/2)
		}
		return dst
	}
	stride := m.codec.channels()
	for i := m.index; i < len(interleaved); i += stride {
		dst = append(dst, interleaved[i])
	}
	return dst
}
