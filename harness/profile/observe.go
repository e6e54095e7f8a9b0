package profile

import (
	"cmp"
	"context"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v3/cpu"

	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/metrics"
)

// An observer watches the board while an engine is measured.
type observer struct {
	board            board.Board
	seen             metrics.Environment
	started, sampled time.Time
	others           float64
	throttled        func() map[string]bool
}

// observe starts an observer, which runs until finish is called or ctx ends.
func observe(ctx context.Context, b board.Board) *observer {
	return &observer{board: b, started: time.Now(), others: othersCPU(), throttled: b.Watch(ctx)}
}

// sample reads the clock and the temperature, at most four times a second. It is called while the engine works,
// because an idle board has a lower clock.
func (o *observer) sample() {
	if time.Since(o.sampled) < 250*time.Millisecond {
		return
	}
	o.sampled = time.Now()
	s, e := o.board.Sense(), &o.seen
	e.Governor = s.Governor
	if s.ClockHz != nil {
		e.ClockLowHz, e.ClockHighHz = min(cmp.Or(e.ClockLowHz, *s.ClockHz), *s.ClockHz), max(e.ClockHighHz, *s.ClockHz)
	}
	if s.Celsius != nil && (e.PeakCelsius == nil || *s.Celsius > *e.PeakCelsius) {
		e.PeakCelsius = s.Celsius
	}
}

func (o *observer) finish() metrics.Environment {
	// The kernel counts in ticks of 10 ms, whose rounding must not pass for load in a short measurement.
	const rounding = 0.03
	o.seen.OtherCores = max(0, othersCPU()-o.others-rounding) / time.Since(o.started).Seconds()
	if throttled := o.throttled(); throttled != nil {
		// An empty list says that there was none, and nil that the board does not report it.
		o.seen.Throttled = append([]string{}, board.Active(throttled)...)
	}
	return o.seen
}

// othersCPU is the machine's busy time less that of this process and its ended workers, in seconds.
func othersCPU() float64 {
	times, err := cpu.Times(false)
	if err != nil || len(times) == 0 {
		return 0
	}
	t := times[0]
	busy := t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		_ = syscall.Getrusage(who, &usage)
		busy -= time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	return busy
}
