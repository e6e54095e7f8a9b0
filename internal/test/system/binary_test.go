//go:build system || acceptance

package system

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// A binary is a command line that starts piwwbench.
type binary []string

func built(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(testenv.Root(), path)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "needs %s, which \"make test-system\" makes", path)
	}
	return path
}

func native(t testing.TB) binary { return binary{built(t, "bin/piwwbench")} }

func (b binary) command(t testing.TB, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), b[0], append(b[1:len(b):len(b)], args...)...)
}

// run returns the standard output of a command that must succeed.
func (b binary) run(t testing.TB, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := b.command(t, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	return out
}

// decode reads one or more JSON values.
func decode[T any](t testing.TB, text []byte) []T {
	t.Helper()
	var values []T
	for dec := json.NewDecoder(bytes.NewReader(text)); ; {
		var v T
		if err := dec.Decode(&v); errors.Is(err, io.EOF) {
			return values
		} else if err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		values = append(values, v)
	}
}
