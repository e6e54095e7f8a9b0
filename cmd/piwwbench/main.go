// Piwwbench measures wake-word engines on the device that will run them.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	_ "github.com/piwwbench/piwwbench/engines/all"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/internal/version"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// Exit statuses, beside 0.
const (
	exitFailed      = 1 // an engine, scenario or comparison failed
	exitUsage       = 2 // wrong usage or unusable input
	exitInterrupted = 130
)

// A failure is an error that is not the user's doing. All others exit with exitUsage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks an error, which may be nil, as a failure.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

func main() {
	worker.Main()
	os.Exit(run(os.Args[1:]))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "piwwbench",
		Short: "Measure wake-word engines on the device that will run them",
		Long: `Measure wake-word engines on the device that will run them.

Results go to standard output, and progress to standard error. The exit status is 1 when an engine,
a scenario or a comparison failed, and 2 for wrong usage or unusable input.`,
		Example: `  piwwbench engines
  piwwbench bench --max-settings 3
  piwwbench bench --keyword alexa --positives alexa/ --background speech/ --out run/`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Measure", benchCommand(), profileCommand(), detectCommand(), listenCommand(), reviewCommand(), checkCommand())
	addGroup(root, "Work with finished runs", reportCommand(), compareCommand(), mergeCommand())
	addGroup(root, "Run the appliance", serveCommand(), jobsCommand())
	addGroup(root, "Set up", enginesCommand(), dataCommand(), doctorCommand())
	setUpHelp(root)
	for _, cmd := range descendants(root) {
		cmd.Flags().VisitAll(options.ReadAsKey)
	}
	return root
}

func execute(ctx context.Context, args []string) error {
	root := rootCommand()
	args, err := spreadLists(root, args)
	if err != nil {
		return err
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	return root.ExecuteContext(ctx)
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	err := execute(ctx, args)
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "piwwbench: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(stderr, "piwwbench:", err)
	if _, failed := errors.AsType[failure](err); failed {
		return exitFailed
	}
	return exitUsage
}

// Commands write to these, and not to the files behind them, so that no path, label or
// message of an engine can act on a terminal. Only a console draws on standard error itself.
var (
	stdout = plain.NewWriter(os.Stdout)
	stderr = plain.NewWriter(os.Stderr)
)

func printJSON(v any) error { return store.Encode(stdout, v) }

// printResult prints v as JSON, or else as a table for people.
func printResult[T any](v T, asJSON bool, table func(io.Writer, T) error) error {
	if asJSON {
		return printJSON(v)
	}
	return table(stdout, v)
}
