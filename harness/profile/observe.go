package profile

import (
	"cmp"
	"slices"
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
	earlier          []string // throttles that had occurred before it started
}

func observe(b board.Board) *observer {
	return &observer{board: b, started: time.Now(), others: othersCPU(), earlier: board.Active(b.Sense().ThrottledSinceBoot)}
}

// sample reads the sensors, at most four times a second.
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
	o.noteThrottles(s)
}

func (o *observer) noteThrottles(s board.Sensors) {
	e := &o.seen
	if s.Throttled != nil && e.Throttled == nil {
		e.Throttled = []string{}
	}
	// The firmware's memory catches throttling that came and went between samples.
	since := slices.DeleteFunc(board.Active(s.ThrottledSinceBoot), func(name string) bool { return slices.Contains(o.earlier, name) })
	for _, name := range append(board.Active(s.Throttled), since...) {
		if !slices.Contains(e.Throttled, name) {
			e.Throttled = append(e.Throttled, name)
		}
	}
}

func (o *observer) finish() metrics.Environment {
	// The clock is not read again: with the worker gone, it is an idle board's.
	o.noteThrottles(o.board.Sense())
	// The kernel counts in ticks of 10 ms, whose rounding must not pass for load in a short measurement.
	const rounding = 0.03
	o.seen.OtherCores = max(0, othersCPU()-o.others-rounding) / time.Since(o.started).Seconds()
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
