// Package watch feeds live audio to several engines at once.
//
// Each engine has a short queue of its own. One that falls behind, or whose
// worker is restarting, loses its own audio and holds up no other.
package watch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/retry"
	"github.com/piwwbench/piwwbench/metrics"
)

// Options describe a watch. The functions may be nil, and must return quickly.
type Options struct {
	Input   Input
	Engines []*worker.Engine
	// Persist waits for an input that cannot be opened at the start. One that is lost later is always waited for.
	Persist bool
	// Lossless makes the input wait for the slowest engine. It suits an unpaced replay only.
	Lossless bool
	Log      *slog.Logger
	// Captures, unless nil, gets a clip of each detection and the hours listened. With CloseCalls
	// it also gets scores a little under the setting, and presses that no engine heard.
	Captures   *capture.Writer
	CloseCalls bool

	// OnBlock gets all audio, before the engines do.
	OnBlock func(Block)
	// OnDetection is called from each engine's goroutine.
	OnDetection func(Detection)
}

// A Detection is an engine hearing the word.
type Detection struct {
	Engine string `json:"engine"`
	// Seconds is the end of the detecting frame, in all the audio of the watch.
	Seconds float64 `json:"seconds"`
	// Time is when that audio arrived.
	Time  time.Time `json:"time"`
	Score *float64  `json:"score,omitempty"`
	File  string    `json:"file,omitempty"`
}

// A Watch may be run again after it has stopped, and its counts go on.
type Watch struct {
	opts  Options
	lanes []*lane
	// recorder is nil without captures.
	recorder *recorder

	// Only the goroutine in Run uses these.
	position, flatFor int64
	second            Level
	clipWarned        time.Time

	mu    sync.Mutex
	input metrics.Input
}

// New refuses an engine with more than one setting.
func New(opts Options) (*Watch, error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	w := &Watch{opts: opts, input: metrics.Input{LevelDB: pcm.FloorDB, PeakDB: pcm.FloorDB}}
	for _, e := range opts.Engines {
		l, err := newLane(&w.opts, e)
		if err != nil {
			return nil, err
		}
		w.lanes = append(w.lanes, l)
	}
	if opts.Captures != nil {
		w.recorder = newRecorder(&w.opts, w.lanes)
		for i, l := range w.lanes {
			l.recorder = w.recorder
			l.index = i
		}
	}
	return w, nil
}

// Press says that somebody has just said the word.
func (w *Watch) Press(at time.Time) {
	if w.recorder != nil {
		w.recorder.note(cue{kind: pressed, time: at})
	}
}

// State may be called at any time.
func (w *Watch) State() metrics.Live {
	w.mu.Lock()
	live := metrics.Live{Source: w.opts.Input.Source(), Input: w.input, Engines: []metrics.LiveEngine{}}
	w.mu.Unlock()
	for _, l := range w.lanes {
		l.update(func(s *metrics.LiveEngine) { live.Engines = append(live.Engines, *s) })
	}
	return live
}

func (w *Watch) update(change func(*metrics.Input)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.input)
}

// Run listens until ctx or the input ends, neither of which is an error. When
// it returns, the workers are gone and the device is free.
func (w *Watch) Run(ctx context.Context) error {
	if w.recorder != nil {
		defer w.recorder.start(ctx)()
	}
	var running, loaded sync.WaitGroup
	for _, l := range w.lanes {
		l.queue = make(chan queued, queueBlocks)
		loaded.Add(1)
		running.Go(func() { l.run(ctx, sync.OnceFunc(loaded.Done)) })
	}
	// A replay's first word would be lost on an engine that is still loading.
	if w.opts.Input.Source() == SourceReplay {
		loaded.Wait()
	}
	err := w.supply(ctx)
	w.update(func(in *metrics.Input) { in.Up = false })
	for _, l := range w.lanes {
		close(l.queue)
	}
	running.Wait()
	return err
}

// supply reads the input, and opens it again whenever it fails.
func (w *Watch) supply(ctx context.Context) error {
	backoff := retry.Backoff{Longest: 4 * time.Second}
	for {
		before := w.position
		err := w.read(ctx)
		// A microphone has no end, whatever its error wraps.
		if ctx.Err() != nil || errors.Is(err, io.EOF) && w.opts.Input.Source() == SourceReplay {
			return nil //nolint:nilerr // both are how a watch ends
		}
		if w.position == 0 && !w.opts.Persist {
			return err
		}
		var news bool
		w.update(func(in *metrics.Input) {
			news = in.Problem == ""
			if in.Up {
				in.Losses++
			}
			in.Up, in.Muted, in.Problem = false, false, err.Error()
		})
		if news {
			w.opts.Log.Error("no input; trying again until it is back", "reason", err)
		}
		if w.position > before {
			backoff.Reset()
		}
		backoff.Wait(ctx)
	}
}

func (w *Watch) read(ctx context.Context) error {
	stream, err := w.opts.Input.Open(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	w.second, w.flatFor = Level{}, 0
	for first := true; ; first = false {
		b, err := stream.Next()
		if err != nil {
			return err
		}
		if first {
			// Until a whole second has come, the level would be that of an earlier stream, or silence.
			level := pcm.LevelOf(b.Samples)
			w.update(func(in *metrics.Input) {
				in.Name, in.Up, in.Problem = stream.Name(), true, ""
				in.LevelDB, in.PeakDB, in.Muted = level.RMS(), level.Peak(), false
			})
			w.opts.Log.Info("listening", "input", stream.Name())
		}
		if w.opts.OnBlock != nil {
			w.opts.OnBlock(b)
		}
		if w.recorder != nil {
			w.recorder.hear(b.Samples)
		}
		q := queued{b, w.position, time.Now(), w.flatFor >= mutedAfter && pcm.LevelOf(b.Samples).Flat()}
		for _, l := range w.lanes {
			l.offer(ctx, q)
		}
		w.measure(b)
	}
}

func (w *Watch) measure(b Block) {
	w.position += int64(len(b.Samples))
	w.update(func(in *metrics.Input) { in.Seconds, in.Gaps = audio.Seconds(w.position), in.Gaps+int64(b.Gaps) })
	w.second.Add(b.Samples)
	if w.second.Samples < audio.SampleRate {
		return
	}
	level := w.second
	w.second = Level{}
	wasMuted := w.flatFor >= mutedAfter
	if level.Flat() && w.opts.Input.Source() == sourceMicrophone {
		w.flatFor += level.Samples
	} else {
		w.flatFor = 0
	}
	muted := w.flatFor >= mutedAfter
	w.update(func(in *metrics.Input) {
		in.LevelDB, in.PeakDB, in.Muted = level.RMS(), level.Peak(), muted
		in.ClippedSamples += level.Clipped
	})
	if muted && !wasMuted {
		w.opts.Log.Warn("the input is digital silence: is the microphone muted, or is this the wrong channel?")
	}
	if level.Clipping() && time.Since(w.clipWarned) > time.Minute {
		w.clipWarned = time.Now()
		w.opts.Log.Warn("the input is clipping: lower its gain")
	}
}
