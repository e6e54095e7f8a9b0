package deploy

import (
	"errors"
	"testing"

	"github.com/piwwbench/piwwbench/engines"
)

func TestOnlyESPHomeRunsVersion1Models(t *testing.T) {
	for _, target := range []string{ESPHome, Wyoming, LinuxVoiceAssistant} {
		info := engines.Info{Network: &engines.Network{Step: 320, Rows: 1, Window: 10}}
		if _, err := Rule(target, engines.Spec{Name: micro}, &info, nil); errors.Is(err, engines.ErrCannotRun) != (target != ESPHome) {
			t.Errorf("%s: got %v", target, err)
		}
	}
}
