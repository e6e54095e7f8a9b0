package corpus

import (
	"errors"
	"io"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

// pieceReader is a source of one piece.
type pieceReader struct {
	*decode.Decoder
	left int64 // negative: to the end of the file
}

func (p piece) open() (*pieceReader, error) {
	dec, err := p.set.Open(*p.clip)
	if err != nil {
		return nil, err
	}
	if p.length == 0 {
		return &pieceReader{dec, -1}, nil
	}
	if err := dec.SeekSample(p.from); err != nil {
		_ = dec.Close()
		return nil, err
	}
	return &pieceReader{dec, p.length}, nil
}

func (r *pieceReader) Read(samples []int16) (int, error) {
	if r.left < 0 {
		return r.Decoder.Read(samples)
	}
	if r.left == 0 {
		return 0, io.EOF
	}
	n, err := r.Decoder.Read(samples[:min(int64(len(samples)), r.left)])
	r.left -= int64(n)
	return n, err
}

// blocks decodes the piece into *buf and hands it to use. That happens once,
// unless the piece is longer than a segment.
func (p piece) blocks(buf *[]int16, use func([]int16) error) error {
	r, err := p.open()
	if err != nil {
		return err
	}
	defer r.Close()
	return r.blocks(buf, use)
}

func (r *pieceReader) blocks(buf *[]int16, use func([]int16) error) (err error) {
	for first := true; ; first = false {
		if *buf, err = audio.Append((*buf)[:0], r, segmentLength); err != nil {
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
	current *pieceReader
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
