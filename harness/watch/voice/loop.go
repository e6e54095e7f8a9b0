package voice

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/stt"
	"github.com/piwwbench/piwwbench/harness/listener/wakeword"
)

// queueBlocks is about a minute of audio, which waits while a Pi transcribes.
const queueBlocks = 750

// Options describe a listener on live audio. Its engines have one setting each.
type Options struct {
	Kind      string
	Config    listener.Config
	Keyword   string
	Engine    *worker.Engine
	Verifiers []*worker.Engine
	// Transcribe uses PocketSphinx in place of stt.Placeholder.
	Transcribe bool
	// Bus is the address of a real bus to speak and take requests on. It may be empty.
	Bus string
	// Source names the audio in metrics.
	Source string
	// Lossless makes Feed wait for the listener. It suits an unpaced replay only.
	Lossless bool
	Log      *slog.Logger
	// OnMessage, if not nil, gets each of the listener's messages with its audio time.
	OnMessage func(seconds float64, m bus.Message)
}

// A Loop is a listener that is fed live audio.
type Loop struct {
	opts Options
	counter
	blocks     chan []int16
	dropWarned time.Time
}

// NewLoop returns a loop that is not running yet.
func NewLoop(opts Options) *Loop {
	l := &Loop{opts: opts, blocks: make(chan []int16, queueBlocks)}
	l.setUp(opts.Kind, opts.Source)
	return l
}

// Feed takes the next audio, which must not change afterwards.
func (l *Loop) Feed(ctx context.Context, samples []int16) {
	if l.opts.Lossless {
		select {
		case l.blocks <- samples:
		case <-ctx.Done():
		}
		return
	}
	select {
	case l.blocks <- samples:
	default:
		if time.Since(l.dropWarned) > time.Minute && l.Traffic().Up {
			l.dropWarned = time.Now()
			l.opts.Log.Warn("the listener cannot keep up, and is losing audio")
		}
	}
}

// End makes Run return once it has heard all that was fed. Feed may not be called again.
func (l *Loop) End() { close(l.blocks) }

// Persist runs the loop until ctx ends, and restarts it when it fails.
func (l *Loop) Persist(ctx context.Context) {
	l.persist(ctx, l.opts.Log, func() error {
		return l.Run(ctx, func() {
			// Old audio must not be taken for a command now.
			for len(l.blocks) > 0 {
				<-l.blocks
			}
		})
	})
}

// Run sets up the parts, calls ready, and listens until End, a failure or the end of ctx.
func (l *Loop) Run(ctx context.Context, ready func()) error {
	o := l.opts
	var b bus.Bus = &bus.Local{}
	if o.Bus != "" {
		client, err := bus.Dial(ctx, o.Bus)
		if err != nil {
			return err
		}
		defer client.Close()
		b = client
	}
	setting, _ := o.Engine.Setting()
	if !o.Lossless {
		o.Engine = o.Engine.Live()
	}
	engine, err := wakeword.Start(ctx, o.Engine, setting)
	if err != nil {
		return err
	}
	defer engine.Close()
	src := &feed{ctx: ctx, blocks: l.blocks, bus: b, broken: engine.Err}
	parts := wakeword.Parts(o.Keyword, o.Engine.Spec.Name, engine)
	parts.Microphone = &listener.SourceMicrophone{Source: src, Length: o.Config.ChunkLength(o.Kind)}
	parts.Verifiers = l.verifiers(ctx)
	if o.Transcribe {
		sphinx, err := stt.NewPocketSphinx(ctx)
		if err != nil {
			return err
		}
		defer sphinx.Close()
		parts.STT = sphinx
		src.broken = func() error { return errors.Join(engine.Err(), sphinx.Err()) }
	}
	said := &overheard{Bus: b, loop: l, made: make(chan struct{})}
	said.listener, err = listener.New(o.Kind, o.Config, parts, said)
	close(said.made)
	if err != nil {
		return err
	}
	defer said.listener.Close()
	l.mark(true)
	defer l.mark(false)
	ready()
	// Upstream asks, so that it can restore the volume after a recording.
	if o.Bus != "" && o.Kind == listener.KindDinkum {
		_ = b.Emit(bus.Message{Type: "mycroft.volume.get"})
	}
	if err := said.listener.Run(ctx); ctx.Err() == nil {
		return cmp.Or(err, src.broken())
	}
	return nil
}

func (l *Loop) verifiers(ctx context.Context) (verifiers []listener.Verifier) {
	for _, e := range l.opts.Verifiers {
		v := wakeword.NewVerifier(ctx, e)
		verifiers = append(verifiers, listener.VerifierFunc(func(samples []int16) (bool, error) {
			accept, err := v.Verify(samples)
			if err != nil {
				l.opts.Log.Error("a verifier failed, and was passed over", "reason", err)
			} else if !accept {
				l.opts.Log.Info("a verifier rejected the wake word", "engine", e.Label)
			}
			return accept, err
		}))
	}
	return verifiers
}

// overheard is a bus that counts what its listener says, and not what others on a real bus do.
type overheard struct {
	bus.Bus
	loop     *Loop
	listener listener.Listener
	made     chan struct{} // a request may come in before listener is set
}

func (o *overheard) Emit(m bus.Message) error {
	<-o.made
	o.loop.count(m, time.Now())
	if o.loop.opts.OnMessage != nil {
		o.loop.opts.OnMessage(o.listener.Seconds(), m)
	}
	return o.Bus.Emit(m)
}

// A feed is the source of a loop's audio. It fails when the bus or a part has.
type feed struct {
	ctx    context.Context
	blocks <-chan []int16
	rest   []int16
	bus    bus.Bus
	broken func() error
}

func (f *feed) Read(samples []int16) (int, error) {
	if err := f.broken(); err != nil {
		return 0, err
	}
	for len(f.rest) == 0 {
		select {
		case block, open := <-f.blocks:
			if !open {
				return 0, io.EOF
			}
			f.rest = block
		case <-f.bus.Lost():
			return 0, f.bus.Sync(f.ctx)
		case <-f.ctx.Done():
			return 0, f.ctx.Err()
		}
	}
	n := copy(samples, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}
