package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/record"
	"github.com/piwwbench/piwwbench/internal/plain"
)

func recordCommand() *cobra.Command {
	var (
		opts    record.Options
		device  mic.Options
		columns []string
	)
	cmd := &cobra.Command{
		Use:   "record --keyword WORD --out DIR",
		Short: "Record takes of a wake word from the microphone",
		Long: `Record takes of a wake word from the microphone.

Enter starts a take. One that is silent, very quiet, clipped or cut off is asked
for again. Takes are added to the folder and to its manifest.csv.`,
		Example: `  piwwbench data record --keyword "hey pi" --out hey-pi/
  piwwbench data record --keyword "hey pi" --out hey-pi/ --takes 10 --person B --column distance=3m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := device.Check(); err != nil {
				return err
			}
			for _, column := range columns {
				key, value, ok := strings.Cut(column, "=")
				if !ok {
					return fmt.Errorf("--column %q is not KEY=VALUE, such as distance=3m", column)
				}
				opts.Columns = append(opts.Columns, record.Column{Key: key, Value: value})
			}
			opts.Attended = term.IsTerminal(int(os.Stdin.Fd()))
			return recordTakes(cmd, opts, device)
		},
	}
	f := cmd.Flags()
	f.StringVar(&opts.Keyword, "keyword", "", "the wake `WORD`")
	f.StringVar(&opts.Dir, "out", "", "add the takes to folder `DIR`")
	f.IntVar(&opts.Takes, "takes", 20, "record `N` takes")
	f.StringVar(&opts.Person, "person", "", "the `NAME` of who speaks, for the manifest's speaker column")
	f.StringArrayVar(&columns, "column", nil, "note `KEY=VALUE` in the manifest for each take (repeatable)")
	options.Bind(cmd, options.Option{Value: &opts.Length, Flag: "length", Default: 3 * time.Second, Check: options.AboveZero("must be at least 1s"),
		Help: "the `DURATION` of a take, from 1s to 30s"})
	options.Bind(cmd, options.Microphone(&device)...)
	return cmd
}

func recordTakes(cmd *cobra.Command, opts record.Options, device mic.Options) error {
	r, err := record.New(opts, stderr)
	if err != nil {
		return err
	}
	defer r.Close()
	capture, err := mic.Open(cmd.Context(), device)
	if err != nil {
		return err
	}
	defer capture.Close()
	fmt.Fprintf(stderr, "Recording from %s.\n", plain.Text(capture.Device.Name))
	err = r.Run(cmd.Context(), capture, os.Stdin)
	if len(r.Saved) > 0 {
		fmt.Fprintf(stdout, "Added %d of %d takes to %s\n  Use them with: --keyword %s --positives %s\n",
			len(r.Saved), opts.Takes, plain.Text(opts.Dir), shellWord(opts.Keyword), shellWord(opts.Dir))
	} else if err == nil {
		err = errors.New("no take was saved")
	}
	return failed(err)
}
