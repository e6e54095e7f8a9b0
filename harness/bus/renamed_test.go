package bus_test

import (
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/harness/bus"
)

func TestEachEventIsSeenOnce(t *testing.T) {
	for renamed, old := range map[string]string{
		"ovos.listener.wakeword": bus.WakeWord, "ovos.listener.record.started": bus.RecordBegin, "ovos.listener.record.ended": bus.RecordEnd,
		"ovos.utterance.handle": bus.Utterance, "ovos.listener.awoken": bus.Awoken, "ovos.mic.listen": bus.Listen, "ovos.listener.sleep": bus.Sleep,
	} {
		for _, sent := range [][]string{{old, old}, {renamed, renamed}, {old, renamed, renamed, old}, {renamed, renamed, old, old}} {
			var u bus.Unifier
			var seen []string
			for _, name := range sent {
				if name, fresh := u.Unify(name); fresh {
					seen = append(seen, name)
				}
			}
			if !slices.Equal(seen, []string{old, old}) {
				t.Errorf("%v were seen as %v", sent, seen)
			}
		}
	}
}
