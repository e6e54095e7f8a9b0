package doctor

import (
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/internal/board"
)

func TestPowerAndDisk(t *testing.T) {
	type set = map[string]bool
	for name, test := range map[string]struct {
		got          Finding
		status, mend string
	}{
		"no sensors":    {checkPower(board.Sensors{}), OK, ""},
		"well":          {checkPower(board.Sensors{Throttled: set{"throttled": false}, Celsius: new(50.0)}), OK, ""},
		"weak supply":   {checkPower(board.Sensors{Throttled: set{"under_voltage": true}}), Fail, "5.1 V"},
		"weak earlier":  {checkPower(board.Sensors{ThrottledSinceBoot: set{"under_voltage": true}}), Warn, "5.1 V"},
		"too hot":       {checkPower(board.Sensors{Throttled: set{"throttled": true}}), Fail, "heat sink"},
		"hot":           {checkPower(board.Sensors{Celsius: new(78.0)}), Warn, "heat sink"},
		"future folder": {checkDisk(&config.Config{StateDir: t.TempDir() + "/a/b", MaxRunsSize: 1e6}), OK, ""},
		"small disk":    {checkDisk(&config.Config{StateDir: t.TempDir(), MaxRunsSize: 1e18}), Warn, "max_runs_size"},
	} {
		if f := test.got; f.Status != test.status || !strings.Contains(f.Mend, test.mend) {
			t.Errorf("%s: got %+v", name, f)
		}
	}
}
