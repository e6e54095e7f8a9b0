package bench_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics/report"
)

func TestRemoveTakesAnAcousticRunsRecordings(t *testing.T) {
	opts := inCellar(t)
	run(t, opts, -1)
	mine := filepath.Join(opts.Out, "clips", "0123456789abcdef.wav")
	must.OK(t, os.WriteFile(mine, []byte("mine"), 0o600))
	must.OK(t, report.Remove(opts.Out))
	top, _ := filepath.Glob(filepath.Join(opts.Out, "*"))
	below, _ := filepath.Glob(filepath.Join(opts.Out, "*", "*"))
	if left := slices.Concat(top, below); !slices.Equal(left, []string{filepath.Dir(mine), mine}) {
		t.Errorf("left %q", left)
	}
}
