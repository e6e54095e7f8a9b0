//go:build acceptance

package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestAcceptanceCompare(t *testing.T) {
	testenv.Engines(t, "porcupine", "snowboy")
	runs := map[string]string{}
	for _, spec := range []string{"porcupine:setting=0.3", "porcupine:setting=0.7", "snowboy:setting=0.6", "snowboy:setting=0.8"} {
		runs[spec] = t.TempDir()
		output(t, "bench", "--keyword", "alexa", "--positives", testenv.Data(t, "data/keywords/alexa"),
			"--background", testenv.Data(t, "data/speech"), "--engine", spec, "--out", runs[spec])
	}
	for _, tt := range [][3]string{
		{"porcupine:setting=0.3", "porcupine:setting=0.3", ""},
		{"porcupine:setting=0.3", "porcupine:setting=0.7", ""},
		{"porcupine:setting=0.7", "porcupine:setting=0.3", "regression: porcupine misses more (clean)"},
		{"snowboy:setting=0.6", "snowboy:setting=0.8", "regression: snowboy has more false alarms (clean)"},
	} {
		cmd := exec.CommandContext(t.Context(), "piwwbench", "compare", "--json", runs[tt[0]], runs[tt[1]])
		out, _ := cmd.Output()
		var c metrics.Comparison
		must.OK(t, json.Unmarshal(out, &c))
		p := c.Pairs[0]
		t.Logf("%s to %s: misses %d to %d, false alarms %d to %d", tt[0], tt[1], p.Old.Misses, p.New.Misses, p.Old.FalseAlarms, p.New.FalseAlarms)
		if got := strings.TrimPrefix(fmt.Sprint(c.Failure()), "<nil>"); got != tt[2] || cmd.ProcessState.ExitCode() != min(1, len(tt[2])) {
			t.Errorf("%s to %s: %v and %q, want %q", tt[0], tt[1], cmd.ProcessState, got, tt[2])
		}
	}
}
