//go:build upstream

package upstream

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

func made(t testing.TB, path string) string {
	t.Helper()
	path = filepath.Join(testenv.Root(), path)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, "needs %s, which \"make test-upstream\" makes", path)
	}
	return path
}

// serve starts a Python module of a virtual environment as a service on loopback, until the test ends.
func serve(t *testing.T, environment, module string, args ...string) (uri string) {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must.OK(t, err)
	address := free.Addr().String()
	must.OK(t, free.Close())
	uri = "tcp://" + address

	var log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), made(t, "build/upstream/"+environment+"/bin/python"), append([]string{"-m", module, "--uri", uri}, args...)...)
	cmd.Stdout, cmd.Stderr = &log, &log
	must.OK(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() {
			t.Logf("%v\n%s", cmd.Args, &log)
		}
	})
	must.Await(t, module+" to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return uri
}

// benchmark runs bench, which must succeed.
func benchmark(t *testing.T, args ...string) *metrics.Results {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), made(t, "bin/piwwbench"), append([]string{"bench", "--json", "--no-profile", "--out", t.TempDir()}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, &stderr)
	}
	results, err := metrics.Decode[metrics.Results](out)
	must.OK(t, err)
	return results
}
