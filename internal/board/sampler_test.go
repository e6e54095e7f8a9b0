package board_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/internal/board/boardtest"
)

func TestEachDipCountsOnce(t *testing.T) {
	for name, test := range map[string]struct {
		driver bool
		words  string
		want   uint64
	}{
		"none":                             {true, "0 0", 0},
		"dips that were over when read":    {true, "0 10000 0 10000 0", 2},
		"a long dip":                       {true, "0 10001 10001 10000 0", 1},
		"a dip at the start":               {true, "10000 0", 1},
		"another throttle":                 {true, "0 80008 0", 0},
		"an unreadable word within a dip":  {false, "0 1 junk 1 0", 1},
		"a sticky bit that is long set":    {false, "10000 10000", 0},
		"a sticky bit that is never wiped": {false, "0 10000 10000 10001 10000", 2},
		"a sticky bit that comes back":     {false, "10000 0 10000 0", 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := boardtest.New(t, nil)
				if test.driver {
					b = boardtest.Pi(t)
				}
				sampler := &board.Sampler{Board: b}
				go sampler.Run(t.Context())
				time.Sleep(time.Millisecond)
				boardtest.Show(t, b, strings.Fields(test.words)...)
				counts := sampler.Counts()
				if len(counts) != len(board.Throttles) || counts[board.UnderVoltage] != test.want {
					t.Errorf("got %v, want %d under-voltages", counts, test.want)
				}
			})
		})
	}
}

func TestADipOnAMainlineKernel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const alarm = "sys/class/hwmon/hwmon1/in0_lcrit_alarm"
		b := boardtest.New(t, map[string]string{"sys/class/hwmon/hwmon1/name": "rpi_volt", alarm: "0"})
		finish := b.Watch(t.Context())
		boardtest.Put(t, b, map[string]string{alarm: "1"})
		time.Sleep(2 * time.Second)
		boardtest.Put(t, b, map[string]string{alarm: "0"})
		if diff := cmp.Diff(map[string]bool{board.UnderVoltage: true}, finish()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestWatchSeesADipThatTheKernelShowsLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := boardtest.Pi(t)
		finish := b.Watch(t.Context())
		time.AfterFunc(1900*time.Millisecond, func() { boardtest.Put(t, b, map[string]string{boardtest.ThrottleFile: "10000"}) })
		if seen := finish(); !seen[board.UnderVoltage] {
			t.Errorf("got %v", seen)
		}
	})
}

func TestWatchDoesNotWaitOnOtherMachines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		finish := boardtest.New(t, nil).Watch(t.Context())
		if seen := finish(); seen != nil || time.Since(started) > 0 {
			t.Errorf("got %v after %v", seen, time.Since(started))
		}
	})
}

func TestAPi5ReportsThrottling(t *testing.T) {
	b := boardtest.New(t, map[string]string{"sys/devices/platform/soc@107c000000/soc@107c000000:firmware/get_throttled": "4"})
	if got := b.Sense().Throttled; !got["throttled"] {
		t.Errorf("got %v", got)
	}
}
