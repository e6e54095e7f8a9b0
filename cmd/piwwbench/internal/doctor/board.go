package doctor

import (
	"context"
	"fmt"
	"strings"

	"github.com/piwwbench/piwwbench/internal/board"
)

// watchPower watches the board until finish is called. A weak supply shows under load, so the other checks run meanwhile.
func watchPower(ctx context.Context, b board.Board) (finish func() Finding) {
	throttled := b.Watch(ctx)
	return func() Finding {
		seen := throttled()
		s := b.Sense()
		s.Throttled = seen
		if seen != nil && b.LoggedUnderVoltage() {
			if s.ThrottledSinceBoot == nil {
				s.ThrottledSinceBoot = map[string]bool{}
			}
			s.ThrottledSinceBoot[board.UnderVoltage] = true
		}
		return checkPower(s)
	}
}

func checkPower(s board.Sensors) Finding {
	const check = "power"
	mend := "cool the board with a heat sink or an open case"
	if s.Throttled[board.UnderVoltage] || s.ThrottledSinceBoot[board.UnderVoltage] {
		mend = "use a 5.1 V supply of at least 2.5 A with a short, thick cable"
	}
	now, earlier := board.Active(s.Throttled), board.Active(s.ThrottledSinceBoot)
	switch {
	case len(now) > 0:
		return Finding{check, Fail, "the board is throttled: " + strings.Join(now, ", "), mend}
	case len(earlier) > 0:
		return Finding{check, Warn, "the board has been throttled since it started: " + strings.Join(earlier, ", "), mend}
	case s.Celsius != nil && *s.Celsius >= 75:
		return Finding{check, Warn, fmt.Sprintf("the processor is at %.0f °C", *s.Celsius), mend}
	case s.Throttled == nil:
		return Finding{check, OK, "this machine does not report throttling", ""}
	}
	return Finding{check, OK, "no under-voltage or throttling", ""}
}

func checkMemoryLimit(b board.Board) Finding {
	const check = "memory limit"
	if b.MemoryLimitsOff() {
		return Finding{check, Warn, "the kernel's memory controller is off, so the service's MemoryMax has no effect",
			"add cgroup_enable=memory to the end of the one line in /boot/firmware/cmdline.txt, and reboot"}
	}
	return Finding{check, OK, "the kernel's memory controller is not turned off", ""}
}
