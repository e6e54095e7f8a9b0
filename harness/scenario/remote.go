package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/audio/pace"
	"github.com/piwwbench/piwwbench/harness/bus"
)

// A Remote is an installed listener: its bus, and a way to its microphone.
type Remote struct {
	URL string
	// Speaker plays the audio, aloud or into a loopback, unless Folder is set. It is a
	// device's ID or part of its name, or empty for the system's default.
	Speaker string
	// Folder is watched by ovos-microphone-plugin-files.
	Folder string
	// Settle is how long to go on capturing after the audio, and after a result that comes later: DefaultSettle when zero.
	Settle time.Duration

	// limit replaces defaultResultLimit in tests.
	limit time.Duration
}

const (
	// DefaultSettle covers the delay of sound devices, and a quick skill's answer.
	DefaultSettle = 3 * time.Second
	// defaultResultLimit is how long, after the time to settle, an open recording may take to give its result.
	defaultResultLimit = time.Minute
	// fileChunk is how many samples the file microphone reads at a time. It drops a shorter rest.
	fileChunk = 2048
)

func (r *Remote) settle() time.Duration { return cmp.Or(r.Settle, DefaultSettle) }

func (r *Remote) resultLimit() time.Duration { return cmp.Or(r.limit, defaultResultLimit) }

func (r *Remote) check(opts Options) error {
	switch {
	case len(opts.Listeners) > 1:
		return errors.New("an installed listener is of one kind: name only that")
	case opts.Keyword != "" || len(opts.Engines) > 0 || opts.MycroftConf != "" || opts.ESPHomeYAML != "" || opts.Worker.Deploy != "":
		return errors.New("an installed listener has its own keyword, engine and configuration: give only a recording of its wake word")
	case r.Folder != "" && r.Speaker != "":
		return errors.New("choose a speaker or a microphone folder, not both")
	case r.Settle < 0:
		return errors.New("the time to settle cannot be negative")
	}
	if info, err := os.Stat(r.Folder); r.Folder != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("%s is not a folder: give the one that the listener's file microphone watches", r.Folder)
	}
	return bus.CheckURL(r.URL)
}

func (r *Remote) checkScenario(s *script) error {
	if keys := s.portKeys(); len(keys) > 0 {
		return fmt.Errorf("%s: line %d: %s cannot apply to an installed listener, which has its own: take them out, or run on the ports",
			s.file, s.doc.Line(keys[0]), strings.Join(keys, ", "))
	}
	matchers := s.Expect.matchers()
	for _, e := range s.ExpectFor {
		matchers = append(matchers, e.matchers()...)
	}
	timed := slices.ContainsFunc(matchers, func(m matcher) bool { return m.After != nil || m.Before != nil || m.Within != nil })
	if r.Folder != "" && timed {
		return fmt.Errorf("%s: time bounds need a speaker, because the file microphone is read faster than real time", s.file)
	}
	return nil
}

// pause lets a moment pass at the listener's microphone. For the file microphone, time passes only while it has audio.
func (r *Remote) pause(ctx context.Context) error {
	if r.Folder != "" {
		return r.dropFile(ctx, make([]int16, audio.SampleRate))
	}
	return pace.Sleep(ctx, askEvery)
}

// send returns when the listener has had all the samples, with a noise floor. It calls started as
// they start, and inject for each injection at its time.
func (r *Remote) send(ctx context.Context, samples []int16, injections []injection, started func(), inject func(bus.Message) error) error {
	if r.Folder != "" {
		started()
		return r.drop(ctx, samples, injections, inject)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	playing, played := make(chan time.Time, 1), make(chan struct{})
	go func() {
		defer close(played)
		gaps, err := mic.Play(ctx, mic.Options{Device: r.Speaker}, audio.FromSamples(withFloor(samples)), func() {
			started()
			playing <- time.Now()
		})
		if err == nil && gaps > 0 {
			err = errors.New("the speaker ran dry")
		}
		if err != nil {
			stop(fmt.Errorf("playing: %w", err))
		}
	}()
	select {
	case zero := <-playing:
		for _, in := range injections {
			if pace.Sleep(ctx, time.Until(zero.Add(in.At.duration()))) != nil {
				break
			}
			if err := inject(in.Message); err != nil {
				stop(err)
			}
		}
	case <-ctx.Done():
	}
	<-played
	return context.Cause(ctx)
}

// drop cuts the audio into a file between each two injections, since the plug-in has no clock.
func (r *Remote) drop(ctx context.Context, samples []int16, injections []injection, inject func(bus.Message) error) error {
	var sent int64
	for _, in := range injections {
		at := audio.Samples(in.At.duration())
		if err := r.dropFile(ctx, samples[sent:at]); err != nil {
			return err
		}
		if err := inject(in.Message); err != nil {
			return err
		}
		// The request must be handled before the next audio is.
		if err := pace.Sleep(ctx, 300*time.Millisecond); err != nil {
			return err
		}
		sent = at
	}
	return r.dropFile(ctx, samples[sent:])
}

// dropFile waits for the audio's length, which is time enough for a listener that keeps up with a microphone.
func (r *Remote) dropFile(ctx context.Context, samples []int16) error {
	if len(samples) == 0 {
		return nil
	}
	padding := make([]int16, (fileChunk-len(samples)%fileChunk)%fileChunk)
	samples = withFloor(slices.Concat(samples, padding))
	// The plug-in acts when a file is closed after writing, so this is not renamed into place.
	f, err := os.Create(filepath.Join(r.Folder, fmt.Sprintf("piwwbench-%d.wav", time.Now().UnixNano())))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(f.Name()) }() // the plug-in has done so already, by default
	if err := errors.Join(audio.WriteWAV(f, audio.FromSamples(samples)), f.Close()); err != nil {
		return err
	}
	return pace.Sleep(ctx, max(time.Second, seconds(audio.Seconds(int64(len(samples)))).duration()))
}
