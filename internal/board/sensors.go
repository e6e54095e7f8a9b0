package board

import (
	"path/filepath"
	"strconv"
	"strings"
)

// Throttles names the bits of the Raspberry Pi firmware's throttling word, from the lowest.
var Throttles = []string{"under_voltage", "frequency_capped", "throttled", "soft_temperature_limit"}

// Sensors is what changes while the machine runs. A figure that cannot be read is nil or empty.
type Sensors struct {
	Celsius  *float64
	ClockHz  *float64
	Governor string
	// Throttled says for each of Throttles that the board reports whether it
	// applies now, and ThrottledSinceBoot whether it has.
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
	if word, err := strconv.ParseUint(strings.TrimPrefix(b.read("sys/devices/platform/soc/soc:firmware/get_throttled"), "0x"), 16, 32); err == nil {
		s.Throttled, s.ThrottledSinceBoot = map[string]bool{}, map[string]bool{}
		for bit, name := range Throttles {
			s.Throttled[name], s.ThrottledSinceBoot[name] = word>>bit&1 != 0, word>>(16+bit)&1 != 0
		}
		return s
	}
	// Kernels without that file report under-voltage alone, through hwmon.
	monitors, _ := filepath.Glob(filepath.Join(b.Root, "sys/class/hwmon/*"))
	for _, dir := range monitors {
		if monitor := (Board{dir}); monitor.read("name") == "rpi_volt" {
			s.Throttled = map[string]bool{Throttles[0]: monitor.read("in0_lcrit_alarm") == "1"}
		}
	}
	return s
}

func (b Board) number(path string, scale float64) *float64 {
	v, err := strconv.ParseFloat(b.read(path), 64)
	if err != nil {
		return nil
	}
	return new(v * scale)
}

// Active lists the throttles that are set, in words.
func Active(throttles map[string]bool) []string {
	var names []string
	for _, name := range Throttles {
		if throttles[name] {
			names = append(names, strings.ReplaceAll(name, "_", " "))
		}
	}
	return names
}
