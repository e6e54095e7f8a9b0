package board

import "strconv"

// Sensors is what changes while the machine runs. A figure that cannot be read is nil or empty.
type Sensors struct {
	Celsius  *float64
	ClockHz  *float64
	Governor string
	// Throttled says for each of Throttles that the board reports whether it applies now, and ThrottledSinceBoot
	// whether the firmware remembers it. The kernel usually wipes that memory, so it takes a [Sampler] to see every dip.
	Throttled, ThrottledSinceBoot map[string]bool
}

// Sense reads the sensors.
func (b Board) Sense() Sensors {
	const cpufreq = "sys/devices/system/cpu/cpu0/cpufreq/"
	s := Sensors{
		Celsius:  b.number("sys/class/thermal/thermal_zone0/temp", 1e-3),
		ClockHz:  b.number(cpufreq+"scaling_cur_freq", 1e3),
		Governor: b.read(cpufreq + "scaling_governor"),
	}
	s.Throttled, s.ThrottledSinceBoot = b.throttling()
	return s
}

func (b Board) number(path string, scale float64) *float64 {
	v, err := strconv.ParseFloat(b.read(path), 64)
	if err != nil {
		return nil
	}
	return new(v * scale)
}
