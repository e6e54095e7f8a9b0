package main

import (
	"encoding/json"
	"os"

	"github.com/piwwbench/piwwbench/internal/plain"
)

// Commands write to these, and not to the files behind them, so that no path, label or
// message of an engine can act on a terminal. Only a console draws on standard error itself.
var (
	stdout = plain.NewWriter(os.Stdout)
	stderr = plain.NewWriter(os.Stderr)
)

func printJSON(v any) error {
	enc := json.NewEncoder(stdout)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}
