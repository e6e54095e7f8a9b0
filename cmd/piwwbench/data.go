package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio/dataset/catalog"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/console"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/plain"
)

func dataCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "data",
		Short: "List, download, record, synthesise and inspect datasets",
		Long:  "List the datasets that can be downloaded, and where they are installed.",
		Example: `  piwwbench data
  piwwbench data get alexa librispeech-test-clean demand
  piwwbench data record --keyword "hey pi" --out hey-pi/
  piwwbench data synth --keyword "hey pi" --out synthetic/
  piwwbench data room --out kitchen/
  piwwbench data inspect --keyword alexa speech/`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if asJSON {
				return printDatasetsJSON()
			}
			return printDatasets()
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON, with the publishers' addresses")
	cmd.AddCommand(getCommand(), recordCommand(), synthCommand(), roomCommand(), inspectCommand())
	return cmd
}

func printDatasets() error {
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tDOWNLOAD\tON DISK\tLICENCE\tCREDIT\tINSTALLED")
	for _, e := range catalog.All() {
		var places []string
		for _, c := range e.Copies(disk.Home()) {
			places = append(places, placeOf(c))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", e.Name, humanize.Bytes(uint64(e.Download())), humanize.Bytes(uint64(e.Unpacked)),
			e.Licence, e.Credit, cmp.Or(strings.Join(places, ", "), "no"))
	}
	fmt.Fprintln(table, "\nSizes are approximate. Get one with \"piwwbench data get NAME\"; keywords got together share one download.")
	return table.Flush()
}

func printDatasetsJSON() error {
	var list []map[string]any
	for _, e := range catalog.All() {
		installed := []map[string]any{}
		for _, c := range e.Copies(disk.Home()) {
			installed = append(installed, map[string]any{"path": c.Dir, "verified": c.Verified})
		}
		list = append(list, map[string]any{"name": e.Name, "download_bytes": e.Download(), "disk_bytes": e.Unpacked,
			"licence": e.Licence, "credit": e.Credit, "urls": e.Addresses(), "installed": installed})
	}
	return printJSON(map[string]any{"datasets": list})
}

func shellWord(s string) string { return plain.Word(plain.Text(s)) }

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
