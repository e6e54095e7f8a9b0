package mic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/piwwbench/piwwbench/audio"
)

const (
	// lead wakes a speaker that sleeps, and gap lets a marker's echo die away.
	lead = time.Second
	gap  = 500 * time.Millisecond
	// maxDelay is the longest time from starting to play until it is heard, in samples.
	maxDelay = 6 * audio.SampleRate
)

// A rising chirp goes before the audio and a falling one after it. The first
// gives the delay. The distance between the two shows whether audio was lost.

// A Room is a speaker and a microphone.
type Room struct {
	Speaker, Microphone Options
	keeper              Keeper
}

func (r *Room) String() string {
	return fmt.Sprintf("speaker %q, microphone %q, channel %d",
		cmp.Or(r.Speaker.Device, "default"), cmp.Or(r.Microphone.Device, "default"), max(1, r.Microphone.Channel))
}

// ErrLostAudio is wrapped by the error for a recording that has a gap.
var ErrLostAudio = errors.New("audio was lost")

// Record plays length samples and returns as many, as the microphone heard them.
func (r *Room) Record(ctx context.Context, played audio.Source, length int64) ([]int16, error) {
	return r.play(ctx, frame(played), func(next func() ([]int16, error), _ <-chan struct{}) ([]int16, error) {
		return align(length, next)
	})
}

// Listen plays audio as it is, with no markers. It returns all that the microphone
// heard from before the start until some time after the speaker has taken the end.
func (r *Room) Listen(ctx context.Context, played audio.Source, after time.Duration) ([]int16, error) {
	return r.play(ctx, played, func(next func() ([]int16, error), finished <-chan struct{}) ([]int16, error) {
		var heard []int16
		for left := audio.Samples(after); left > 0; {
			block, err := next()
			if err != nil {
				return nil, err
			}
			heard = append(heard, block...)
			select {
			case <-finished:
				left -= int64(len(block))
			default:
			}
		}
		return heard, nil
	})
}

// A recorder reads the microphone's blocks from next. finished is closed when playing has ended.
type recorder func(next func() ([]int16, error), finished <-chan struct{}) ([]int16, error)

// play starts the speaker once the microphone is running, and stops both when record returns.
func (r *Room) play(ctx context.Context, played audio.Source, record recorder) ([]int16, error) {
	capture, err := r.keeper.Open(ctx, r.Microphone)
	if err != nil {
		return nil, err
	}
	defer capture.Close()
	if _, err := capture.Next(); err != nil {
		return nil, err
	}

	playing, stop := context.WithCancelCause(ctx)
	finished := make(chan struct{})
	defer func() {
		stop(nil)
		<-finished
	}()
	go func() {
		defer close(finished)
		gaps, err := Play(playing, r.Speaker, played, nil)
		if err != nil {
			stop(fmt.Errorf("playing: %w", err))
		} else if gaps > 0 {
			stop(fmt.Errorf("%w: the speaker ran dry", ErrLostAudio))
		}
	}()
	return record(func() ([]int16, error) {
		block, err := capture.Next()
		if err == nil && block.Gaps > 0 {
			err = fmt.Errorf("%w: the microphone's buffer overran", ErrLostAudio)
		}
		return block.Samples, cmp.Or(context.Cause(playing), err)
	}, finished)
}

// frame surrounds audio with the markers.
func frame(src audio.Source) audio.Source {
	return audio.Concat(audio.Silence(lead), audio.FromSamples(chirp(true)), audio.Silence(gap),
		src, audio.Silence(gap), audio.FromSamples(chirp(false)), audio.Silence(lead))
}

// align reads a recording of framed audio from next, and returns the part between the markers.
func align(length int64, next func() ([]int16, error)) ([]int16, error) {
	const search = audio.SampleRate / 2 // on each side of where the end marker should be
	opening := int(audio.Samples(lead)) + maxDelay + markerLength
	between := markerLength + 2*int(audio.Samples(gap)) + int(length)
	heard := make([]int16, 0, opening+between+audio.SampleRate)
	readTo := func(n int) error {
		for len(heard) < n {
			block, err := next()
			if err != nil {
				return err
			}
			heard = append(heard, block...)
		}
		return nil
	}

	if err := readTo(opening); err != nil {
		return nil, err
	}
	start, ok := find(heard[:opening], chirp(true))
	if !ok {
		return nil, errors.New("no marker was heard: check that the speaker is on and the microphone is not muted")
	}
	due := start + between
	if err := readTo(due + search + markerLength); err != nil {
		return nil, err
	}
	end, ok := find(heard[due-search:due+search+markerLength], chirp(false))
	if !ok {
		return nil, errors.New("no end marker was heard where it was due")
	}
	// Two sound cards' clocks differ by up to 200 parts in a million. Over five
	// minutes that is less than the one period of 80 ms that a dropout costs.
	if slip := end - search; max(slip, -slip) > audio.SampleRate/100+between/5000 {
		return nil, fmt.Errorf("%w: the end marker is %+d ms from where it was due", ErrLostAudio, slip*1000/audio.SampleRate)
	}
	return heard[start+markerLength+int(audio.Samples(gap)):][:length], nil
}
