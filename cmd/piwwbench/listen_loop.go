package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/watch"
	"github.com/piwwbench/piwwbench/harness/watch/voice"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

// runListener is listen with --listener.
func (l *listenFlags) runListener(ctx context.Context) error {
	if len(l.Engines) > 1 {
		return errors.New("a listener takes one --engine; others can be a --verifier")
	}
	l.listener.Engine = cmp.Or(l.Engines...)
	screen := console.New(os.Stderr)
	log := screen.Log()
	input, err := l.Input(l.loop, log)
	if err != nil {
		return err
	}
	opts, err := l.listener.Options(ctx, l.Watch, log)
	if err != nil {
		return err
	}
	opts.OnMessage = func(seconds float64, m bus.Message) { screen.Aside(func() { l.printMessage(seconds, m) }) }
	loop := voice.NewLoop(opts)

	listening, stop := l.limited(ctx)
	defer stop()
	show := meter(screen)
	w, err := watch.New(watch.Options{Input: input, Log: log, OnBlock: func(b watch.Block) {
		show(b)
		loop.Feed(listening, b.Samples)
	}})
	if err != nil {
		return err
	}
	var inputErr chan error
	err = loop.Run(ctx, func() {
		log.Info("the listener is ready", "kind", opts.Kind, "engine", opts.Engine.Label)
		inputErr = make(chan error, 1)
		go func() {
			inputErr <- w.Run(listening)
			loop.End()
		}()
	})
	stop()
	if inputErr != nil {
		defer screen.Clear()
		return cmp.Or(<-inputErr, failed(err))
	}
	return failed(err)
}

func (l *listenFlags) printMessage(seconds float64, m bus.Message) {
	m = m.Forward(m.Type, m.Data) // fills in empty data and context
	captured := metrics.Captured{Seconds: seconds, Type: m.Type, Data: m.Data, Context: m.Context}
	if l.json {
		_ = json.NewEncoder(stdout).Encode(captured)
	} else {
		fmt.Fprintln(stdout, report.MessageLine(captured))
	}
}

// meter returns a function that shows the level of a watch's blocks.
func meter(screen *console.Console) func(watch.Block) {
	var level watch.Level
	return func(b watch.Block) {
		level.Add(b.Samples)
		if level.Samples >= audio.SampleRate/8 {
			screen.Meter(level.RMS(), level.Peak(), level.Clipping())
			level = watch.Level{}
		}
	}
}
