package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/audio/pace"
)

// Replay plays datasets' clips in order, each followed by a second of silence.
type Replay struct {
	Sets []*dataset.Dataset
	Loop bool
	// Unpaced plays as fast as it is read.
	Unpaced bool
	// Log hears once of each clip that cannot be read. It may be nil.
	Log *slog.Logger
}

// Source implements Input.
func (Replay) Source() string { return SourceReplay }

// Open implements Input.
func (r Replay) Open(ctx context.Context) (Stream, error) {
	r.Log = cmp.Or(r.Log, slog.New(slog.DiscardHandler))
	return &replay{Replay: r, ctx: ctx}, nil
}

type replay struct {
	Replay
	ctx       context.Context
	clock     pace.Clock
	set, clip int
	round     int
	played    bool // in this round

	decoder *decode.Decoder
	source  audio.Source
	file    string
}

func (r *replay) Name() string {
	if len(r.Sets) != 1 {
		return fmt.Sprintf("%d datasets", len(r.Sets))
	}
	// The dataset of one file is named after its folder.
	if set := r.Sets[0]; len(set.Clips) == 1 {
		return set.File(set.Clips[0])
	}
	return r.Sets[0].Name
}

func (r *replay) Next() (Block, error) {
	for r.ctx.Err() == nil {
		if r.source == nil {
			if err := r.advance(); err != nil {
				return Block{}, err
			}
			continue
		}
		// Small blocks are only for a short delay, and cost a round trip each.
		length := mic.BlockLength
		if r.Unpaced {
			length = audio.SampleRate
		}
		samples, err := audio.Append(nil, r.source, length)
		if err != nil {
			r.skip(err)
		}
		if err != nil || len(samples) == 0 {
			r.Close()
			continue
		}
		r.played = true
		if !r.Unpaced {
			err = r.clock.Wait(r.ctx, len(samples))
		}
		return Block{Samples: samples, File: r.file}, err
	}
	return Block{}, r.ctx.Err()
}

// advance moves to the next clip, and leaves source nil if that cannot be opened.
func (r *replay) advance() error {
	for r.set < len(r.Sets) && r.clip == len(r.Sets[r.set].Clips) {
		r.set, r.clip = r.set+1, 0
	}
	if r.set == len(r.Sets) {
		if !r.played {
			return errors.New("found no usable audio to replay in " + r.Name())
		}
		if !r.Loop {
			return io.EOF
		}
		r.set, r.round, r.played = 0, r.round+1, false
		return nil
	}
	set := r.Sets[r.set]
	clip := set.Clips[r.clip]
	r.clip, r.file = r.clip+1, set.File(clip)
	var err error
	if r.decoder, err = set.Open(clip); err != nil {
		r.skip(err)
	} else {
		r.source = audio.Concat(r.decoder, audio.Silence(time.Second))
	}
	return nil
}

func (r *replay) skip(reason error) {
	if r.round == 0 {
		r.Log.Warn("skipped", "file", r.file, "reason", reason)
	}
}

func (r *replay) Close() {
	if r.decoder != nil {
		_ = r.decoder.Close()
	}
	r.decoder, r.source = nil, nil
}
