package record

import (
	"context"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/mic"
)

// settle lets the click of the Enter key pass before the prompt.
const settle = audio.SampleRate * 3 / 10

// A Source is an open microphone.
type Source interface{ Next() (mic.Block, error) }

// A tape reads the microphone all the time and drops what nobody asked for,
// so that no audio waits in a buffer for the next take.
type tape struct {
	cues  chan func()
	takes chan take
	// ended is closed once err is set.
	ended chan struct{}
	err   error
}

type take struct {
	samples []int16
	gaps    int
}

func startTape(ctx context.Context, src Source, length int) *tape {
	t := &tape{cues: make(chan func()), takes: make(chan take, 1), ended: make(chan struct{})}
	go func() {
		defer close(t.ended)
		t.err = t.run(ctx, src, length)
	}()
	return t
}

func (t *tape) run(ctx context.Context, src Source, length int) error {
	read := func(n int) (got take, err error) {
		for len(got.samples) < n {
			if err := ctx.Err(); err != nil {
				return got, err
			}
			b, err := src.Next()
			if err != nil {
				return got, err
			}
			got.samples, got.gaps = append(got.samples, b.Samples...), got.gaps+b.Gaps
		}
		got.samples = got.samples[:n]
		return got, nil
	}
	for {
		select {
		case prompt := <-t.cues:
			if _, err := read(settle); err != nil {
				return err
			}
			prompt()
			got, err := read(length)
			if err != nil {
				return err
			}
			t.takes <- got
		default:
			if _, err := read(1); err != nil {
				return err
			}
		}
	}
}

// record calls prompt, and returns the audio that follows it.
func (t *tape) record(prompt func()) (take, error) {
	select {
	case t.cues <- prompt:
	case <-t.ended:
	}
	select {
	case got := <-t.takes:
		return got, nil
	case <-t.ended:
		if len(t.takes) > 0 {
			return <-t.takes, nil
		}
		return take{}, t.err
	}
}
