package appliance

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/pins"
	"github.com/piwwbench/piwwbench/harness/watch"
	"github.com/piwwbench/piwwbench/harness/watch/voice"
	"github.com/piwwbench/piwwbench/internal/proc"
	"github.com/piwwbench/piwwbench/metrics"
)

// A watcher keeps the watch running, except while a job measures.
type watcher struct {
	watch     *watch.Watch
	log       *slog.Logger
	confirmer *watch.Confirmer // nil without a button
	captures  *capture.Writer  // nil unless asked for
	rates     roomRates
	loop      *voice.Loop // nil without a listener
	// broken are the engines that could not be prepared. They stay in the status, so that they are missed.
	broken []metrics.LiveEngine

	paused   atomic.Bool
	watching context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
}

func newWatcher(ctx context.Context, c *config.Config, gpio *pins.Pins, log *slog.Logger) (*watcher, error) {
	opts, choice, err := c.Watch.Options(ctx, true, log)
	if err != nil {
		return nil, fmt.Errorf("watch: %w", err)
	}
	w := &watcher{log: log}
	choice.Log(log)
	for _, p := range choice.Failed {
		w.broken = append(w.broken, metrics.LiveEngine{Engine: p.Label, Problem: p.Err.Error()})
	}
	if c.GPIO.Button != "" {
		var labels []string
		for _, e := range choice.Ready {
			labels = append(labels, e.Label)
		}
		w.confirmer = watch.NewConfirmer(labels)
	}
	if keep := c.Watch.SaveDetections; keep > 0 {
		// Listening matters more than saving.
		if w.captures, err = capture.NewWriter(filepath.Join(c.StateDir, "detections"), keep); err != nil {
			log.Error("cannot save captures", "reason", err)
		}
		opts.Captures = w.captures
		opts.CloseCalls = c.Watch.CloseCalls
	}
	if l := c.Watch.Listener; l != nil {
		loop, err := l.Options(ctx, c.Watch.Watch, log)
		if err != nil {
			return nil, fmt.Errorf("watch: listener: %w", err)
		}
		loop.Source = opts.Input.Source()
		w.loop = voice.NewLoop(loop)
	}
	opts.OnBlock = func(b watch.Block) {
		if w.loop != nil {
			w.loop.Feed(w.watching, b.Samples)
		}
	}
	// A replay detects all day, which is not worth an SD card's wear.
	level := slog.LevelInfo
	if opts.Input.Source() == watch.SourceReplay {
		level = slog.LevelDebug
	}
	opts.Persist = true
	opts.OnDetection = func(d watch.Detection) {
		gpio.Pulse()
		if w.confirmer != nil {
			w.confirmer.Detect(d.Engine, d.Time)
		}
		log.Log(ctx, level, "detection", "engine", d.Engine)
	}
	if w.watch, err = watch.New(opts); err != nil {
		return nil, fmt.Errorf("watch: %w", err)
	}
	return w, nil
}

// start and pause are called from one goroutine at a time.
func (w *watcher) start(ctx context.Context) {
	ctx, w.stop = context.WithCancel(ctx)
	w.watching = ctx
	if w.loop != nil {
		w.running.Go(func() { w.loop.Persist(ctx) })
	}
	w.running.Go(func() {
		if err := w.watch.Run(ctx); err != nil {
			w.log.Error("the watch ended", "reason", err)
		}
	})
	w.paused.Store(false)
}

// pause returns when the workers are gone and the microphone is free.
func (w *watcher) pause() {
	w.paused.Store(true)
	w.stop()
	w.running.Wait()
}

func (w *watcher) close() {
	if w.captures != nil {
		_ = w.captures.Close()
	}
}

func (w *watcher) describe(s *metrics.Status) {
	live := w.watch.State()
	live.Engines = append(live.Engines, w.broken...)
	s.Watch, s.Paused = &live, w.paused.Load()
	if w.loop != nil {
		s.Listeners = append(s.Listeners, w.loop.Traffic())
	}
	if w.confirmer != nil {
		s.Confirmations = w.confirmer.Counts(time.Now())
	}
}

// press counts a press only while audio arrives: otherwise no engine had its chance.
func (w *watcher) press(at time.Time) {
	if !w.watch.State().Input.Up {
		w.log.Warn("the button was pressed while nothing is listening, and is not counted")
		return
	}
	w.log.Info("the button was pressed")
	w.confirmer.Press(at)
	w.watch.Press(at)
}

func residentBytes(engines []metrics.LiveEngine) map[string]int64 {
	resident := map[string]int64{}
	for _, e := range engines {
		switch {
		case e.Measured != metrics.MeasuredWorker && e.ResidentBytes > 0:
			resident[e.Engine] = e.ResidentBytes
		case e.Measured == metrics.MeasuredWorker && e.PID != 0:
			if memory := proc.MemoryOf(e.PID); memory.Resident > 0 {
				resident[e.Engine] = memory.Resident
			}
		}
	}
	return resident
}
