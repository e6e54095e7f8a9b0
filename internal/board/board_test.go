package board

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/internal/proc"
)

func TestFixtureBoards(t *testing.T) {
	const tree = "sys/firmware/devicetree/base/"
	for name, test := range map[string]struct {
		files    map[string]string
		model    string
		emulated bool
		sensors  Sensors
	}{
		"nothing": {},
		"real Pi": {
			files: map[string]string{
				tree + "model":                                         "Raspberry Pi 3 Model B Rev 1.2\x00",
				tree + "serial-number":                                 "00000000a1b2c3d4\x00",
				"sys/class/thermal/thermal_zone0/temp":                 "48500\n",
				"sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq": "1200000\n",
				"sys/devices/system/cpu/cpu0/cpufreq/scaling_governor": "ondemand\n",
				"sys/devices/platform/soc/soc:firmware/get_throttled":  "a0002\n",
			},
			model: "Raspberry Pi 3 Model B Rev 1.2",
			sensors: Sensors{
				Celsius: new(48.5), ClockHz: new(1.2e9), Governor: "ondemand",
				Throttled:          map[string]bool{"under_voltage": false, "frequency_capped": true, "throttled": false, "soft_temperature_limit": false},
				ThrottledSinceBoot: map[string]bool{"under_voltage": false, "frequency_capped": true, "throttled": false, "soft_temperature_limit": true},
			},
		},
		"mainline kernel": {
			files:   map[string]string{"sys/class/hwmon/hwmon0/name": "cpu_thermal\n", "sys/class/hwmon/hwmon1/name": "rpi_volt\n", "sys/class/hwmon/hwmon1/in0_lcrit_alarm": "1\n"},
			sensors: Sensors{Throttled: map[string]bool{"under_voltage": true}},
		},
		"QEMU's Pi": {files: map[string]string{tree + "model": "Raspberry Pi 3 Model B\x00"}, model: "Raspberry Pi 3 Model B", emulated: true},
		"QEMU's PC": {files: map[string]string{"proc/cpuinfo": "model\t: 6\nmodel name\t: QEMU TCG CPU version 2.5+\n"}, model: "QEMU TCG CPU version 2.5+", emulated: true},
	} {
		t.Run(name, func(t *testing.T) {
			b, files := Board{t.TempDir()}, fstest.MapFS{}
			for path, text := range test.files {
				files[path] = &fstest.MapFile{Data: []byte(text)}
			}
			if err := os.CopyFS(b.Root, files); err != nil {
				t.Fatal(err)
			}
			if id := b.Identify(); id.Model != test.model || id.Emulated != (test.emulated || proc.Emulated()) {
				t.Errorf("got %+v", id)
			}
			if diff := cmp.Diff(test.sensors, b.Sense()); diff != "" {
				t.Error(diff)
			}
		})
	}
}
