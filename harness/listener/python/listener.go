package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/child"
)

// The parts for which a listener can load the device's own plug-in.
const (
	OwnWakeWord  = "wake_word"
	OwnVAD       = "vad"
	OwnVerifiers = "verifiers"
	OwnSTT       = "stt"
)

// CheckOwn refuses a name that is not that of such a part.
func CheckOwn(own []string) error {
	known := []string{OwnWakeWord, OwnVAD, OwnVerifiers, OwnSTT}
	for _, name := range own {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no kind of plug-in %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// A Listener is an installed listener's service, in a process of its own. Unlike
// a port, it and its bus must be used from one goroutine at a time.
type Listener struct {
	install *Install
	name    string
	process *child.Process
	parts   listener.Parts
	bus     bus.Bus
	cancel  func()
	// wholeChunks is set for the device's own plug-ins. No real microphone gives a short chunk, and Silero crashes on one.
	wholeChunks bool

	reads  int
	state  string
	muted  bool
	config bus.Object
	// busy is set while the service runs. Messages that come meanwhile are pending.
	busy    bool
	pending []bus.Message
	// echo is the type of the service's own message, until that has come back from the bus.
	echo string
	err  error
}

// Options say how a listener departs from its installed defaults. All are optional.
type Options struct {
	// MycroftConf is a device's file, of which the listener gets the whole.
	MycroftConf string
	// Keys name settings of the Config that apply even where they equal the ports' defaults.
	Keys []string
	// Own names the parts for which the listener loads its own plug-ins. Its STT is then overheard by that of the Parts.
	Own []string
}

// New starts a listener. Of c, the settings that differ from the ports' defaults apply.
func (in *Install) New(kind string, c listener.Config, p listener.Parts, b bus.Bus, opts Options) (*Listener, error) {
	settings, err := c.MycroftConf(opts.MycroftConf, opts.Keys)
	if err := errors.Join(err, in.Require(kind), p.Check(kind != listener.KindClassic)); err != nil {
		return nil, err
	}
	s := setup{Kind: kind, ChunkSize: 2 * p.Microphone.ChunkLength(), Settings: settings, Verifiers: len(p.Verifiers)}
	s.Own = append([]string{}, opts.Own...)
	s.Hotwords = []word{}
	for _, h := range p.Hotwords {
		s.Hotwords = append(s.Hotwords, wordOf(h))
	}
	for _, stt := range stts(p) {
		_, streaming := stt.(listener.StreamingSTT)
		s.Streaming = append(s.Streaming, streaming && kind == listener.KindDinkum)
	}
	process, err := in.take()
	if err != nil {
		return nil, err
	}
	l := &Listener{install: in, name: in.Version(kind), process: process, parts: p, bus: b, wholeChunks: len(opts.Own) > 0}
	if l.exchange(s, startTimeout); l.err != nil {
		return nil, l.err
	}
	l.cancel = b.Subscribe(bus.All, l.handle)
	return l, nil
}

// Run implements listener.Listener. A service that crashes, returns or hangs is an error.
func (l *Listener) Run(ctx context.Context) error {
	for l.err == nil && ctx.Err() == nil {
		// Counted first, so that a message handled during the read has this chunk's time.
		l.reads++
		chunk, err := l.parts.Microphone.ReadChunk()
		if err != nil {
			l.reads--
			if errors.Is(err, io.EOF) {
				break
			}
			return err
		}
		if lack := l.parts.Microphone.ChunkLength() - len(chunk); l.wholeChunks && len(chunk) > 0 && lack > 0 {
			chunk = append(chunk, make([]int16, lack)...)
		}
		l.do(command{Do: "hear", Audio: pcm.Bytes(chunk)})
	}
	return cmp.Or(ctx.Err(), l.err)
}

// CheckWakeWord runs only dinkum's wake-word check and its verifiers on a chunk.
func (l *Listener) CheckWakeWord(chunk []int16) error {
	l.do(command{Do: "check", Audio: pcm.Bytes(chunk)})
	return l.err
}

func (l *Listener) handle(m bus.Message) {
	switch {
	case m.Type == l.echo:
		l.echo = ""
	case l.busy:
		l.pending = append(l.pending, m)
	default:
		l.do(command{Do: "handle", Message: &m})
	}
}

// do has the service obey a command, and then handle the messages that came meanwhile.
func (l *Listener) do(c command) {
	l.busy = true
	defer func() { l.busy = false }()
	for l.err == nil {
		c.Now = listener.ClockOrigin + float64(l.Seconds())
		l.exchange(c, cmp.Or(l.install.Timeout, DefaultTimeout))
		if len(l.pending) == 0 {
			return
		}
		c = command{Do: "handle", Message: &l.pending[0]}
		l.pending = l.pending[1:]
	}
}

// exchange sends a value, and serves calls until the service waits for its microphone again.
func (l *Listener) exchange(value any, timeout time.Duration) {
	// A service that spins while it calls its parts is never silent.
	left := timeout
	for {
		var c call
		began := time.Now()
		err := l.process.Send(value, left)
		if err == nil {
			err = l.process.Receive(&c, left)
		}
		left -= time.Since(began)
		switch {
		case errors.Is(err, child.ErrSilent):
			err = fmt.Errorf("it hung: it did not read its microphone for %v", timeout)
		case err != nil:
			err = fmt.Errorf("%w%s", err, lastWords(l.process))
		case c.Call == "read":
			l.state = c.State
			l.muted = c.Muted
			return
		default:
			value, err = l.serve(c)
		}
		if err != nil {
			l.process.Stop()
			l.err = fmt.Errorf("%s, at %.2f s: %w", l.name, l.Seconds(), err)
			return
		}
	}
}

func (l *Listener) serve(c call) (answer, error) {
	switch c.Call {
	case "fault":
		return answer{}, errors.New(c.Text)
	case "configured":
		l.config = c.Config
		return answer{}, nil
	case "emit":
		// The ports and all who watch them use the old names.
		c.Message.Type = bus.OldName(c.Message.Type)
		l.echo = c.Message.Type
		return answer{}, l.bus.Emit(c.Message)
	}
	return consult(l.parts, c)
}

// State implements listener.Listener.
func (l *Listener) State() string { return l.state }

// Idle implements listener.Listener.
func (l *Listener) Idle() bool { return listener.IsIdle(l.state) }

// Muted reports whether the service has muted its microphone.
func (l *Listener) Muted() bool { return l.muted }

// Seconds implements listener.Listener.
func (l *Listener) Seconds() float64 {
	return float64(l.reads) * audio.Seconds(int64(l.parts.Microphone.ChunkLength()))
}

// Config returns the settings that the service runs with, its installed defaults included.
func (l *Listener) Config() (listener.Config, error) {
	c := listener.DefaultConfig()
	err := c.Overlay(l.config)
	return c, err
}

// Err is the failure that stopped the service, which may have come with a message after Run.
func (l *Listener) Err() error { return l.err }

// Close implements listener.Listener.
func (l *Listener) Close() {
	l.cancel()
	if l.err != nil {
		return
	}
	l.err = errors.New("the listener is closed")
	if l.process.Send(command{Do: "close"}, DefaultTimeout) == nil && l.process.Receive(&call{}, DefaultTimeout) == nil {
		l.install.release(l.process)
	}
}
