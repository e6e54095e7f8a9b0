package decode

import (
	"errors"
	"io"
	"math"

	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

const (
	// polaritySeconds of sound decide whether a stereo file's channels cancel. A take is judged whole.
	polaritySeconds = 10
	// quietPower is -60 dBFS. Below it, channels that are unlike each other hold only dither or hiss.
	quietPower = 33 * 33
	// alike is the correlation from which two channels carry the same sound.
	alike = 0.8
)

// A pair sums the products of two channels, without their offsets.
type pair struct{ left, right, cross float64 }

// pairOf measures a block of interleaved stereo. Products are rounded one by one,
// so that no processor fuses them and comes to another verdict.
func pairOf(block []float32) (p pair) {
	var sumLeft, sumRight float64
	for i := 1; i < len(block); i += 2 {
		l, r := float64(block[i-1]), float64(block[i])
		sumLeft += l
		sumRight += r
		p.left += float64(l * l)
		p.right += float64(r * r)
		p.cross += float64(l * r)
	}
	n := float64(max(1, len(block)/2))
	p.left -= sumLeft * sumLeft / n
	p.right -= sumRight * sumRight / n
	p.cross -= sumLeft * sumRight / n
	return p
}

func (p pair) correlation() float64 {
	if p.left <= 0 || p.right <= 0 {
		return 0
	}
	return p.cross / math.Sqrt(p.left*p.right)
}

// A polarityMeter finds stereo in which one channel is the other upside down, as
// from a balanced microphone on a stereo input. The mean of the two is near silence.
type polarityMeter struct {
	sum      pair
	sounding int // samples of one channel that were more than silence
}

func (m *polarityMeter) add(block []float32) {
	p, n := pairOf(block), len(block)/2
	m.sum.left += p.left
	m.sum.right += p.right
	m.sum.cross += p.cross
	power := max(p.left, p.right) / float64(max(1, n))
	if power > quietPower || power > 4 && math.Abs(p.correlation()) > alike {
		m.sounding += n
	}
}

// index is bothChannels, or the louder of two that cancel.
func (m *polarityMeter) index() int {
	const crosstalk, oneDecibel = 0.005, 1.26
	p := m.sum
	cancel := p.correlation() < -alike && min(p.left, p.right) > crosstalk*max(p.left, p.right)
	switch {
	case !cancel:
		return bothChannels
	case p.right > oneDecibel*p.left:
		return 1
	}
	return 0
}

// checkPolarity sets the index from the file's first sound. The verdict holds for
// the whole file, so it does not depend on where reading starts.
func (m *mono) checkPolarity(r io.ReadSeeker) error {
	index, err := rememberIndex(r, func() (int, int64, error) {
		index, err := m.readAhead()
		return index, 0, err
	})
	m.index = index
	return err
}

// readAhead meters the start of the file, and keeps it so that it is decoded only
// once. After a long silence it goes back instead.
func (m *mono) readAhead() (index int, err error) {
	var meter polarityMeter
	enough := polaritySeconds * m.rate()
	kept := true
	for err == nil && meter.sounding < enough {
		m.block, err = m.codec.next(m.block[:0])
		meter.add(m.block)
		kept = kept && len(m.ahead)/2 < 2*enough
		if kept {
			m.ahead = append(m.ahead, m.block...)
		}
	}
	if fault.Is(err) {
		return 0, err
	}
	if kept && (err == nil || errors.Is(err, io.EOF)) {
		return meter.index(), nil
	}
	// Damage is reported when reading comes to it.
	_, err = m.seek(0)
	return meter.index(), err
}
