package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/review"
)

const reviewAddress = "127.0.0.1:9875"

func reviewCommand() *cobra.Command {
	var address, export string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "review PATH",
		Short: "Label what woke the device, in a browser",
		Long: `Label what woke the device, in a browser.

PATH is a folder of captures, from "listen --captures" or from serve's save_detections. Once it is
labelled, it works as --positives and as --negatives. The address that is printed holds a secret.`,
		Example: `  piwwbench review captures/
  sudo piwwbench review /var/lib/piwwbench/detections --address :9875
  piwwbench review captures/ --export training/`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder := capture.Folder(args[0])
			summary, err := openCaptures(folder)
			switch {
			case err != nil:
				return err
			case export != "":
				return exportCaptures(folder, export)
			case asJSON:
				return printJSON(summary)
			}
			return serveReview(cmd.Context(), folder, address)
		},
	}
	f := cmd.Flags()
	f.StringVar(&address, "address", "", "serve the page on `HOST:PORT` (default "+reviewAddress+", or a free port if that is taken)")
	f.StringVar(&export, "export", "", "write the labelled clips into positive/ and negative/ under the new folder `DIR`, and exit")
	f.BoolVar(&asJSON, "json", false, "print the events and the rates as JSON, and exit")
	cmd.MarkFlagsMutuallyExclusive("address", "export", "json")
	return cmd
}

// openCaptures explains a folder that cannot be read, or that lies above the one that was meant.
func openCaptures(folder capture.Folder) (review.Summary, error) {
	_, err := os.ReadDir(string(folder))
	if errors.Is(err, fs.ErrPermission) {
		return review.Summary{}, fmt.Errorf("%w: captures are for their owner alone, so use sudo for the service's", err)
	}
	if err != nil {
		return review.Summary{}, fmt.Errorf("%w: give a folder of captures", err)
	}
	summary, err := review.Summarise(folder)
	if err != nil || len(summary.Events)+len(summary.Rates) > 0 {
		return summary, err
	}
	if below, _ := fs.Glob(os.DirFS(string(folder)), "*/captures*.jsonl"); len(below) > 0 {
		return summary, fmt.Errorf("%s has no captures of its own: give a folder below it, such as %s", folder, filepath.Join(string(folder), filepath.Dir(below[0])))
	}
	return summary, nil
}

func exportCaptures(folder capture.Folder, dir string) error {
	counts, err := folder.Export(dir)
	if err != nil {
		return err
	}
	for _, name := range []string{capture.Positive, capture.Negative} {
		fmt.Fprintf(stdout, "%d in %s\n", counts[name], filepath.Join(dir, name))
	}
	return nil
}

func listenForReview(address string) (net.Listener, error) {
	if address == "" {
		if listener, err := net.Listen("tcp", reviewAddress); err == nil {
			return listener, nil
		}
		address = "127.0.0.1:0"
	}
	if config.CheckAddress(address) != nil {
		return nil, fmt.Errorf("%q is not an address such as %s or :9875", address, reviewAddress)
	}
	return net.Listen("tcp", address)
}

func serveReview(ctx context.Context, folder capture.Folder, address string) error {
	listener, err := listenForReview(address)
	if err != nil {
		return err
	}
	bound := listener.Addr().(*net.TCPAddr).AddrPort()
	gate := review.NewGate(address[:max(0, strings.LastIndex(address, ":"))])
	server := &http.Server{Handler: review.Handler(folder, gate), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()

	fmt.Fprintln(stderr, "Open this address in a browser. Each label is saved at once, and Ctrl-C ends the review.")
	if !bound.Addr().IsLoopback() {
		fmt.Fprintln(stderr, "It is not encrypted, so use it only on a network that you trust.")
	}
	fmt.Fprintln(stdout, gate.URL(bound))
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return failed(err)
	}
	return nil
}
