package corpus

import (
	"errors"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

func (p piece) open() (*decode.Decoder, error) {
	dec, err := p.set.Open(*p.clip)
	if err != nil || p.length == 0 {
		return dec, err
	}
	if err := dec.Trim(p.from, p.length); err != nil {
		_ = dec.Close()
		return nil, err
	}
	return dec, nil
}

// blocks decodes the piece into *buf and hands it to use. That happens once,
// unless the piece is longer than a segment.
func (p piece) blocks(buf *[]int16, use func([]int16) error) error {
	dec, err := p.open()
	if err != nil {
		return err
	}
	defer dec.Close()
	return readBlocks(dec, buf, use)
}

func readBlocks(src audio.Source, buf *[]int16, use func([]int16) error) (err error) {
	for first := true; ; first = false {
		if *buf, err = audio.Append((*buf)[:0], src, segmentLength); err != nil {
			return err
		}
		if len(*buf) == 0 {
			if first {
				return dataset.ErrNoAudio
			}
			return nil
		}
		if err := use(*buf); err != nil {
			return err
		}
	}
}

// filler is an endless source of unscored background. It passes over bad clips
// in silence, because the segments that score them report them.
type filler struct {
	plan    *Plan
	next    int
	current *decode.Decoder
	piece   piece // which current reads
}

func (f *filler) Read(samples []int16) (int, error) {
	pieces := f.plan.background
	for range len(pieces) + 1 {
		var err error
		if f.current == nil {
			f.piece = pieces[f.next]
			f.current, err = f.piece.open()
			f.next = (f.next + 1) % len(pieces)
		}
		if f.current != nil {
			var n int
			if n, err = f.current.Read(samples); n > 0 {
				return n, nil
			}
			f.close()
		}
		if fault.Is(err) {
			return 0, fault.Stop(f.piece.file(), err)
		}
	}
	if err := f.plan.checkBackground(); err != nil {
		return 0, err
	}
	return 0, errors.New("the background could not be read")
}

func (f *filler) close() {
	if f.current != nil {
		_ = f.current.Close()
		f.current = nil
	}
}
