package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio/dataset/catalog"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/plain"
)

func getCommand() *cobra.Command {
	var opts catalog.Options
	cmd := &cobra.Command{
		Use:   "get NAME…",
		Short: "Download datasets from their publishers",
		Long: `Download datasets from their publishers, check them and unpack them.

"piwwbench data" lists the names. After an interruption, the same command goes on
where it stopped.`,
		Example: `  piwwbench data get alexa librispeech-test-clean demand
  piwwbench data get musan --from ~/Downloads --to /mnt/usb`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			entries := make([]catalog.Entry, len(names))
			for i, name := range names {
				if entries[i], err = catalog.Lookup(name); err != nil {
					return err
				}
			}
			if err := opts.Check(); err != nil {
				return err
			}
			screen := console.New(os.Stderr)
			defer screen.Clear()
			opts.Home, opts.Log, opts.Progress = disk.Home(), screen.Log(), screen.Progress
			return failed(catalog.Get(cmd.Context(), entries, opts, func(e catalog.Entry, c catalog.Copy) {
				screen.Aside(func() { printUse(e, c) })
			}))
		},
	}
	for _, e := range catalog.All() {
		cmd.ValidArgs = append(cmd.ValidArgs, e.Name)
	}
	f := cmd.Flags()
	f.StringVar(&opts.To, "to", "", "put each dataset in `DIR`/NAME (default: $PIWWBENCH_HOME/datasets)")
	f.StringVar(&opts.From, "from", "", "take the publishers' archives from folder `DIR`, and use no network")
	f.StringVar(&opts.Mirror, "mirror", "", "download the publishers' archives from the folder at `URL`")
	f.BoolVar(&opts.NoVerify, "no-verify", false, "accept an archive whose checksum is not the pinned one")
	return cmd
}

func printUse(e catalog.Entry, c catalog.Copy) {
	use := e.Flag + " " + shellWord(c.Dir)
	if e.Keyword != "" {
		use = "--keyword " + shellWord(e.Keyword) + " " + use
	}
	fmt.Fprintf(stdout, "%s is in %s\n  Use it with: %s\n", e.Name, placeOf(c), use)
}

func placeOf(c catalog.Copy) string {
	if !c.Verified {
		return plain.Text(c.Dir) + " (not verified)"
	}
	return plain.Text(c.Dir)
}
