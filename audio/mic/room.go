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

// Record plays length samples and returns as many, as the microphone heard them.
func (r *Room) Record(ctx context.Context, played audio.Source, length int64) ([]int16, error) {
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
		gaps, err := Play(playing, r.Speaker, frame(played), nil)
		if err != nil {
			stop(fmt.Errorf("playing: %w", err))
		} else if gaps > 0 {
			stop(errors.New("audio was lost: the speaker ran dry"))
		}
	}()
	return align(length, func() ([]int16, error) {
		block, err := capture.Next()
		if err == nil && block.Gaps > 0 {
			err = errors.New("audio was lost: the microphone's buffer overran")
		}
		return block.Samples, cmp.Or(context.Cause(playing), err)
	})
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
		return nil, fmt.Errorf("audio was lost: the end marker is %+d ms from where it was due", slip*1000/audio.SampleRate)
	}
	return heard[start+markerLength+int(audio.Samples(gap)):][:length], nil
}
