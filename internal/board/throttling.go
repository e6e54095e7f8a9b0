package board

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
)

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
