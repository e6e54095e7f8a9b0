//go:build system

package system

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// The disk fills first under the firings and then under the report. It is a small tmpfs in a mount namespace.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	const script = `
		mount -t tmpfs -o size=12k tmpfs "$1"
		for size in 64k 64m; do
			"$0" bench --no-profile --engine template --out "$1/run" 2>>"$2" && exit 1
			echo "status $?" >>"$2"
			mount -o remount,size=$size "$1"
		done
		"$0" bench --no-profile --engine template --out "$1/run" --json`
	log := t.TempDir() + "/log"
	out := binary{testenv.Program(t, "unshare")}.nicely().run(t, "-Urm", "sh", "-c", script, native(t)[0], t.TempDir(), log)
	said := string(must.Read(t, log))
	if strings.Count(said, "no space left on device\nThe disk is full") != 2 || strings.Count(said, "status 2") != 2 || !strings.Contains(said, "saving firings") {
		t.Errorf("got %s", said)
	}
	resumed := decode[metrics.Results](t, out)[0]
	fresh := decode[metrics.Results](t, native(t).nicely().run(t, "bench", "--no-profile", "--engine", "template", "--out", t.TempDir(), "--json"))[0]
	if diff := cmp.Diff(fresh.Curves, resumed.Curves); diff != "" || resumed.Work.PassesReused == 0 {
		t.Errorf("%+v: %s", resumed.Work, diff)
	}
}
