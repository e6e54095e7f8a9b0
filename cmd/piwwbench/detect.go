package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/detect"
	"github.com/piwwbench/piwwbench/internal/plain"
)

type detectFlags struct {
	engines []string
	keyword string
	opts    detect.Options
	worker  worker.Options
	json    bool
	channel int

	mycroftConf, esphomeYAML string
}

func detectCommand() *cobra.Command {
	var d detectFlags
	cmd := &cobra.Command{
		Use:   "detect --engine SPEC --keyword WORD PATH…",
		Short: "Run one engine at one setting on files or folders",
		Long: `Run one engine at one setting on files or folders, fresh for each file.
A manifest or a label file stands for its clips.

A file that cannot be read is reported and the rest go on; the exit status is then 2.`,
		Example: `  piwwbench detect --engine porcupine --keyword alexa --pad 1s recordings/
  piwwbench detect --engine pocketsphinx:setting=1e-20 --keyword "hey mycroft" --json take1.wav`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := d.check(paths); err != nil {
				return err
			}
			return d.run(cmd.Context(), paths)
		},
	}
	options.Bind(cmd, []options.Option{
		{Value: &d.engines, Flag: "engine", Help: "engine `SPEC`: " + options.SpecHelp},
		{Value: &d.keyword, Flag: "keyword", Help: "the wake `WORD` to listen for"},
		{Value: &d.opts.Pad, Flag: "pad", Help: "add a `DURATION` of silence, such as 1s, on both sides of each file"},
		{Value: &d.opts.Jobs, Flag: "jobs", Check: options.AtLeastOne, Help: "process `N` files at once (default: one for each core)"},
		options.Deploy(&d.worker.Deploy),
		{Value: &d.mycroftConf, Flag: "mycroft-conf", Help: "take the wake word's model and setting from a device's mycroft.conf `FILE`"},
		options.ESPHomeYAML(&d.esphomeYAML),
		options.FileChannel(&d.channel),
		options.EngineTimeout(&d.worker.Timeout),
		{Value: &d.json, Flag: "json", Help: "print a line of JSON for each file"},
	}...)
	return cmd
}

func (d *detectFlags) check(paths []string) error {
	var missing []string
	configured := d.mycroftConf != "" || d.esphomeYAML != ""
	if len(d.engines) == 0 && !configured {
		missing = append(missing, "an --engine")
	}
	if d.keyword == "" && !configured {
		missing = append(missing, "the wake word in --keyword")
	}
	if len(paths) == 0 {
		missing = append(missing, "a file or folder")
	}
	if len(missing) > 0 {
		return fmt.Errorf("detect needs %s, as in: piwwbench detect --engine template --keyword alexa clip.wav", strings.Join(missing, " and "))
	}
	if len(d.engines) > 1 {
		return errors.New("detect takes one --engine; bench compares several")
	}
	return nil
}

// choose takes what the flags leave open from a device's file.
func (d *detectFlags) choose() (c deploy.Choice, err error) {
	specs, err := options.Specs(d.engines)
	if err != nil {
		return c, err
	}
	device, err := deploy.ReadDevice(d.esphomeYAML, d.mycroftConf, false)
	if err != nil {
		return c, err
	}
	if c, err = device.Choose(deploy.Choice{Keyword: d.keyword, Specs: specs, Target: d.worker.Deploy}, ""); err != nil {
		return c, err
	}
	if len(c.Specs) > 1 {
		return c, fmt.Errorf("detect takes one model, and the device has %d for %q; bench compares several", len(c.Specs), c.Keyword)
	}
	for _, warning := range c.Warnings {
		console.New(os.Stderr).Log().Warn(warning)
	}
	return c, nil
}

func (d *detectFlags) run(ctx context.Context, paths []string) error {
	c, err := d.choose()
	if err != nil {
		return err
	}
	sets, err := options.Recordings(paths, d.channel)
	if err != nil {
		return err
	}
	d.worker.Deploy = c.Target
	choice, err := worker.Choose(ctx, c.Specs, c.Keyword, d.worker)
	if err != nil {
		return err
	}
	if len(choice.Failed) > 0 {
		return failure{fmt.Errorf("%s: %w", choice.Failed[0].Label, choice.Failed[0].Err)}
	}
	if len(choice.Ready) > 1 {
		return errors.New("detect takes one value for each knob; bench compares several")
	}
	var files, detected, unreadable int
	err = detect.Run(ctx, choice.Ready[0], sets, d.opts, func(r detect.Result) error {
		files++
		if r.Error != "" {
			unreadable++
		} else if len(r.Detections) > 0 {
			detected++
		}
		return d.print(r)
	})
	if _, failed := errors.AsType[*detect.EngineError](err); failed {
		return failure{fmt.Errorf("%s failed %w", choice.Ready[0].Label, err)}
	}
	switch {
	case err != nil:
		return err
	case files == 0:
		return fmt.Errorf("found no audio files in %s", strings.Join(paths, ", "))
	case !d.json:
		fmt.Fprintf(stderr, "Detected in %d of %d readable files.\n", detected, files-unreadable)
	}
	if unreadable > 0 {
		return fmt.Errorf("%d of %d files could not be read", unreadable, files)
	}
	return nil
}

func (d *detectFlags) print(r detect.Result) error {
	if d.json {
		return json.NewEncoder(stdout).Encode(r)
	}
	var times []string
	for _, detection := range r.Detections {
		times = append(times, fmt.Sprintf("%.3f s", detection.Seconds))
	}
	text := strings.Join(times, ", ")
	if r.Error != "" {
		text = "error: " + plain.Text(r.Error)
	} else if text == "" {
		text = "none"
	}
	if r.MaxScore != nil {
		text += fmt.Sprintf(" (highest score %.4g)", *r.MaxScore)
	}
	_, err := fmt.Fprintf(stdout, "%s: %s\n", plain.Text(r.File), text)
	return err
}
