package mic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/native"
)

const (
	pulse = "pulse"
	alsa  = "alsa"
)

// isNull recognises ALSA's null plugin, and the dummy that PulseAudio makes
// when the last real device is unplugged.
func isNull(d Device) bool { return d.ID == "null" || strings.HasPrefix(d.ID, "auto_null") }

func isPlugin(d Device) bool { return !strings.HasPrefix(d.ID, "hw:") }

// isMonitor recognises PulseAudio's copy of what a speaker plays.
func isMonitor(d Device) bool { return d.Backend == pulse && strings.HasSuffix(d.ID, ".monitor") }

func kind(speaker bool) string {
	if speaker {
		return "speaker"
	}
	return "microphone"
}

// candidates keeps another device whose name or ID holds a lost one's from being taken for it.
func (r request) candidates(devices []Device) []Device {
	return slices.DeleteFunc(slices.Clone(devices), func(d Device) bool { return r.Again && d.ID != r.Options.Device })
}

// choose picks from devices of one kind, which are in the order of their backends.
func choose(devices []Device, opts Options, speaker bool) (Device, error) {
	devices = slices.DeleteFunc(slices.Clone(devices), func(d Device) bool {
		return d.Speaker != speaker || opts.Backend != "" && d.Backend != opts.Backend
	})
	want := strings.ToLower(opts.Device)
	exact := func(d Device) bool { return d.ID == opts.Device || strings.ToLower(d.Name) == want }
	partly := func(d Device) bool { return strings.Contains(strings.ToLower(d.ID+"\n"+d.Name), want) }
	tests := []func(Device) bool{exact, partly}
	if want == "" {
		tests = []func(Device) bool{func(d Device) bool { return d.Default }}
	}
	for i, test := range tests {
		found := slices.DeleteFunc(slices.Clone(devices), func(d Device) bool { return !test(d) })
		if len(found) == 0 {
			// ALSA opens names that it does not list, such as hw:1,0.
			if i == 0 && strings.Contains(want, ":") && !strings.Contains(want, " ") && opts.Backend != pulse {
				return Device{Backend: alsa, ID: opts.Device, Name: opts.Device, Speaker: speaker}, nil
			}
			continue
		}
		// A headset's name fits both its microphone and its speaker's monitor.
		if sources := slices.DeleteFunc(slices.Clone(found), isMonitor); want != "" && len(sources) > 0 {
			found = sources
		}
		// ALSA lists a card once for each plugin. The one with no conversions stands for them all.
		if direct := slices.DeleteFunc(slices.Clone(found), isPlugin); found[0].Backend == alsa && len(direct) > 0 {
			found = direct
		}
		switch {
		case isNull(found[0]):
			return Device{}, fmt.Errorf("the %s %q is a null device, not a real one", kind(speaker), found[0].ID)
		// One card appears in both backends, which is no ambiguity.
		case want != "" && len(found) > 1 && found[1].Backend == found[0].Backend:
			return Device{}, fmt.Errorf("%q fits several %ss: choose from %s", opts.Device, kind(speaker), ids(found))
		}
		return found[0], nil
	}
	switch {
	case len(devices) == 0 && want == "":
		return Device{}, fmt.Errorf("there is no %s: plug one in, and install %s or start PulseAudio", kind(speaker), native.ALSAPackage())
	case len(devices) == 0:
		return Device{}, fmt.Errorf("there is no %s %q, nor any other: plug one in, and install %s or start PulseAudio", kind(speaker), opts.Device, native.ALSAPackage())
	case want == "":
		return Device{}, fmt.Errorf("there is no default %s; found %s", kind(speaker), ids(devices))
	}
	return Device{}, fmt.Errorf("there is no %s %q; found %s", kind(speaker), opts.Device, ids(devices))
}

func ids(devices []Device) string {
	var list []string
	for _, d := range devices {
		if !isNull(d) {
			list = append(list, fmt.Sprintf("%q", d.ID))
		}
	}
	return cmp.Or(strings.Join(list, ", "), "none")
}
