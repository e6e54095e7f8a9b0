package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/watch"
	"github.com/piwwbench/piwwbench/harness/watch/voice"
	"github.com/piwwbench/piwwbench/internal/native"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

type listenFlags struct {
	options.Watch
	listener            options.Listener
	duration            time.Duration
	loop, devices, json bool
	captures            string
	maxCaptures         int
	closeCalls          bool
}

func listenCommand() *cobra.Command {
	var l listenFlags
	cmd := &cobra.Command{
		Use:   "listen",
		Short: "Run engines side by side on the live microphone",
		Long: `Run engines side by side on the live microphone, or on a replay of files.

It shows the level and each detection, and a summary when Ctrl-C ends it.`,
		Example: `  piwwbench listen --devices
  piwwbench listen --keyword alexa --device seeed --channel 2
  piwwbench listen --keyword alexa --engine porcupine snowboy --replay recordings/
  piwwbench listen --keyword alexa --captures captures/
  piwwbench listen --listener dinkum --engine porcupine --stt pocketsphinx`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if l.loop && len(l.Replay) == 0 {
				return errors.New("--loop needs --replay")
			}
			if l.captures == "" && (l.closeCalls || cmd.Flags().Changed("max-captures")) {
				return errors.New("--close-calls and --max-captures need --captures")
			}
			if l.captures != "" && l.listener.Kind != "" {
				return errors.New("--captures is for engines by themselves: leave out --listener")
			}
			if l.devices {
				return listDevices(cmd.Context(), l.json)
			}
			if l.listener.Kind != "" {
				return l.runListener(cmd.Context())
			}
			if len(l.listener.Verifiers) > 0 || l.listener.STT != "" || l.listener.Bus != "" {
				return errors.New("--verifier, --stt and --bus need --listener")
			}
			l.MycroftConf = l.listener.MycroftConf
			return l.run(cmd.Context())
		},
	}
	declared := l.Declare()
	before := func(flag string, more ...options.Option) {
		i := slices.IndexFunc(declared, func(o options.Option) bool { return o.Flag == flag })
		declared = slices.Insert(declared, i, more...)
	}
	before("device", options.Option{Value: &l.devices, Flag: "devices", Help: "list microphones and speakers, and exit"})
	before("unpaced", options.Option{Value: &l.loop, Flag: "loop", Help: "repeat the replay"})
	before("engine-timeout", options.Option{Value: &l.duration, Flag: "duration", Check: options.NotNegative, Help: "stop after `DURATION`, such as 30s"})
	before("engine-timeout", l.listener.Declare()...)
	options.Bind(cmd, append(declared, options.Under("Captures", []options.Option{
		{Value: &l.captures, Flag: "captures", Help: "save a clip of each detection into folder `DIR`, for review"},
		{Value: &l.maxCaptures, Flag: "max-captures", Default: 1000, Check: options.AtLeastOne, Help: "keep the newest `N` clips that have no label"},
		{Value: &l.closeCalls, Flag: "close-calls", Help: "also save a clip when a score comes a little under the setting"},
	}...)...)...)
	cmd.Flags().BoolVar(&l.json, "json", false, "print a line of JSON for each detection, and one for the summary")
	return cmd
}

func (l *listenFlags) run(ctx context.Context) error {
	screen := console.New(os.Stderr)
	log := screen.Log()
	opts, choice, err := l.Options(ctx, l.loop, log)
	if err != nil {
		return err
	}
	choice.Log(log)
	if len(choice.Ready) == 0 {
		return failed(errors.New(`no engine is running: see why above, or with "piwwbench doctor"`))
	}
	if l.captures != "" {
		if opts.Captures, err = capture.NewWriter(l.captures, l.maxCaptures); err != nil {
			return err
		}
		defer opts.Captures.Close()
		defer inviteToReview(log, opts.Captures.Folder)
		opts.CloseCalls = l.closeCalls
	}
	opts.OnBlock = meter(screen)
	opts.OnDetection = func(d watch.Detection) { screen.Aside(func() { l.print(d) }) }
	w, err := watch.New(opts)
	if err != nil {
		return err
	}
	ctx, stop := l.limited(ctx)
	defer stop()
	err = w.Run(ctx)
	screen.Clear()
	if err != nil {
		return err
	}
	state := w.State()
	if l.json {
		err = json.NewEncoder(stdout).Encode(map[string]any{"summary": state})
	} else {
		err = report.LiveTable(stdout, state)
	}
	if err == nil && len(choice.Failed) > 0 {
		return failed(fmt.Errorf("%s failed", choice.Failed[0].Label))
	}
	return errors.Join(err, failed(state.Failure()))
}

// inviteToReview says how many clips wait for a label, those of earlier nights included.
func inviteToReview(log *slog.Logger, folder capture.Folder) {
	contents, err := folder.Read()
	if err != nil {
		log.Warn(err.Error())
		return
	}
	waiting := slices.DeleteFunc(contents.Events, func(e *capture.Event) bool { return !e.HasClip || e.Label != capture.Unlabelled })
	log.Info(fmt.Sprintf("label the captures (%d waiting) with: piwwbench review %s", len(waiting), pathWord(string(folder))))
}

// limited ends after --duration.
func (l *listenFlags) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if l.duration > 0 {
		return context.WithTimeout(ctx, l.duration)
	}
	return context.WithCancel(ctx)
}

func (l *listenFlags) print(d watch.Detection) {
	if l.json {
		_ = json.NewEncoder(stdout).Encode(d)
		return
	}
	line := fmt.Sprintf("%9.2f s  %s", d.Seconds, plain.Text(d.Engine))
	if d.Score != nil {
		line += fmt.Sprintf("  score %.3g", *d.Score)
	}
	if d.File != "" {
		line += "  " + plain.Text(d.File)
	}
	fmt.Fprintln(stdout, line)
}

func listDevices(ctx context.Context, asJSON bool) error {
	devices, err := mic.Devices(ctx)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(map[string]any{"devices": append([]mic.Device{}, devices...)})
	}
	if len(devices) == 0 {
		return fmt.Errorf("found no microphone or speaker: plug one in, and install %s or start PulseAudio", native.ALSAPackage())
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KIND\tBACKEND\tID\tNAME")
	for _, d := range devices {
		if d.Default {
			d.Name += " (default)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", d.Kind(), d.Backend, plain.Text(d.ID), plain.Text(d.Name))
	}
	return table.Flush()
}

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
