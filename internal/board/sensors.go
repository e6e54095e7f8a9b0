package board

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
)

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

// UnderVoltage is the one of Throttles that a weak power supply causes.
const UnderVoltage = "under_voltage"

// Throttles names the bits of the Raspberry Pi firmware's throttling word, from the lowest.
var Throttles = []string{UnderVoltage, "frequency_capped", "throttled", "soft_temperature_limit"}

// throttling reads the two maps of [Sensors].
//
// The firmware has a bit for each throttle that applies, and a sticky bit for each that has applied. The kernel's
// raspberrypi-hwmon driver copies them and clears the sticky ones every [refresh], and sysfs shows only that copy.
func (b Board) throttling() (now, sticky map[string]bool) {
	if word, ok := b.throttlingWord(); ok {
		now = map[string]bool{}
		sticky = map[string]bool{}
		for bit, name := range Throttles {
			now[name] = word>>bit&1 != 0
			sticky[name] = word>>(16+bit)&1 != 0
		}
	}
	driver, loaded := b.voltageDriver()
	if !loaded {
		return now, sticky
	}
	if now == nil {
		// Mainline kernels report under-voltage alone.
		now = map[string]bool{}
	}
	now[UnderVoltage] = now[UnderVoltage] || b.read(driver+"/in0_lcrit_alarm") == "1"
	// Under this driver a sticky bit is as fresh as the others, and is the only trace of a brief dip.
	for name, set := range sticky {
		now[name] = now[name] || set
	}
	return now, sticky
}

func (b Board) throttlingWord() (word uint64, ok bool) {
	// On a Pi 5 the folders' names hold an address.
	files := b.glob("sys/devices/platform/soc*/soc*:firmware/get_throttled")
	if len(files) == 0 {
		return 0, false
	}
	word, err := strconv.ParseUint(strings.TrimPrefix(b.read(files[0]), "0x"), 16, 32)
	return word, err == nil
}

// voltageDriver finds the folder of raspberrypi-hwmon.
func (b Board) voltageDriver() (dir string, loaded bool) {
	for _, name := range b.glob("sys/class/hwmon/*/name") {
		if b.read(name) == "rpi_volt" {
			return path.Dir(name), true
		}
	}
	return "", false
}

func (b Board) glob(pattern string) []string {
	// Glob fails only on a malformed pattern.
	names, _ := fs.Glob(os.DirFS(b.Root), pattern)
	return names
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
