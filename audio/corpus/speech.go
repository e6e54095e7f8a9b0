package corpus

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/rng"
)

// speechBlock is the length of the stretches that are dropped if they are digital silence.
const speechBlock = audio.SampleRate / 2

// speech is an endless source of the talkers, or else of the background. It starts at a seeded
// place and runs on from clip to clip, since seeking is slow in long compressed files.
type speech struct {
	pieces []piece
	random rng.Stream
	// report is told of clips that cannot be read.
	report func(dataset.Skipped)

	// at is the piece being read, and opened counts those since the last sound. started is false until the first is open.
	at, opened int
	started    bool
	reader     *decode.Decoder
	block      []int16
	pending    []int16
}

func (p *Plan) speech(segment *effect.Segment, purpose string) *speech {
	// The background's bad clips are reported by the segments that score them.
	s := &speech{pieces: p.background, random: rng.New(p.opts.Seed, fmt.Sprint(purpose, " ", segment.Index)), report: func(dataset.Skipped) {}}
	if len(p.talkers) > 0 {
		s.pieces = p.talkers
		s.report = func(bad dataset.Skipped) {
			if !slices.Contains(segment.Skipped, bad) {
				segment.Skipped = append(segment.Skipped, bad)
			}
		}
	}
	s.at = int(s.random.Below(int64(len(s.pieces))))
	return s
}

func (s *speech) Read(samples []int16) (int, error) {
	for len(s.pending) == 0 {
		if s.opened > len(s.pieces)+1 {
			return 0, fmt.Errorf("%w speech in %s: it has no sound to talk with", dataset.ErrUnusable, s.pieces[0].set.Name)
		}
		err := s.readBlock()
		if err == nil {
			continue
		}
		if file := s.pieces[s.at].file(); fault.Is(err) {
			return 0, fault.Stop(file, err)
		} else if !errors.Is(err, io.EOF) {
			s.report(dataset.Skipped{File: file, Reason: err.Error()})
		}
		s.close()
		s.at = (s.at + 1) % len(s.pieces)
	}
	n := copy(samples, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

// readBlock returns io.EOF at the end of a piece.
func (s *speech) readBlock() (err error) {
	if s.reader == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	if s.block, err = audio.Append(s.block[:0], s.reader, speechBlock); err != nil {
		return err
	}
	if len(s.block) == 0 {
		return io.EOF
	}
	if !pcm.LevelOf(s.block).Flat() {
		s.pending = s.block
		s.opened = 0
	}
	return nil
}

// open enters the first piece part of the way in, or every segment would hear the same minutes of a long file.
func (s *speech) open() (err error) {
	s.opened++
	p := s.pieces[s.at]
	if !s.started {
		s.started = true
		if p.length == 0 {
			if p.length, err = p.set.Length(*p.clip); err != nil {
				return err
			}
		}
		skip := s.random.Below(p.length)
		p.from += skip
		p.length -= skip
	}
	s.reader, err = p.open()
	return err
}

func (s *speech) close() {
	if s.reader != nil {
		_ = s.reader.Close()
		s.reader = nil
	}
}
