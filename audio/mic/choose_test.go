package mic

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	desk := []Device{
		{Backend: pulse, ID: "alsa_input.usb-Seeed", Name: "ReSpeaker Array"},
		{Backend: pulse, ID: "alsa_input.usb-Seeed.2", Name: "Second Array"},
		{Backend: pulse, ID: "alsa_input.usb-Cam", Name: "Webcam", Default: true},
		{Backend: pulse, ID: "alsa_output.jack", Name: "Headphones", Speaker: true, Default: true},
		{Backend: alsa, ID: "null", Name: "Discard all samples"},
		{Backend: alsa, ID: "default", Name: "Default", Default: true},
		{Backend: alsa, ID: "hw:CARD=Cam,DEV=0", Name: "Webcam, USB Audio"},
		{Backend: alsa, ID: "plughw:CARD=Cam,DEV=0", Name: "Webcam, USB Audio"},
	}
	headset := []Device{
		{Backend: pulse, ID: "alsa_output.usb-Jabra.monitor", Name: "Monitor of Jabra"},
		{Backend: pulse, ID: "alsa_input.usb-Jabra", Name: "Jabra Mono"},
	}
	hat := []Device{
		{Backend: alsa, ID: "hw:CARD=seeed2micvoicec,DEV=0", Name: "seeed-2mic-voicecard, bcm2835-i2s-wm8960-hifi"},
		{Backend: alsa, ID: "plughw:CARD=seeed2micvoicec,DEV=0", Name: "seeed-2mic-voicecard, bcm2835-i2s-wm8960-hifi"},
	}
	dummy := []Device{{Backend: pulse, ID: "auto_null.monitor", Name: "Monitor of Dummy Output", Default: true}}
	for _, c := range []struct {
		name           string
		devices        []Device
		opts           Options
		speaker, again bool
		id, failure    string
	}{
		{name: "default", devices: desk, id: "alsa_input.usb-Cam"},
		{name: "default speaker", devices: desk, speaker: true, id: "alsa_output.jack"},
		{name: "default of a backend", devices: desk, opts: Options{Backend: alsa}, id: "default"},
		{name: "part of a name", devices: desk, opts: Options{Device: "respeaker"}, id: "alsa_input.usb-Seeed"},
		{name: "an ID that is part of another", devices: desk, opts: Options{Device: "alsa_input.usb-Seeed"}, id: "alsa_input.usb-Seeed"},
		{name: "one card in both backends", devices: desk, opts: Options{Device: "cam"}, id: "alsa_input.usb-Cam"},
		{name: "the same through ALSA", devices: desk, opts: Options{Device: "cam", Backend: alsa}, id: "hw:CARD=Cam,DEV=0"},
		{name: "a source before its monitor", devices: headset, opts: Options{Device: "usb"}, id: "alsa_input.usb-Jabra"},
		{name: "a monitor by name", devices: headset, opts: Options{Device: "monitor"}, id: "alsa_output.usb-Jabra.monitor"},
		{name: "the manual's HAT", devices: hat, opts: Options{Device: "seeed"}, id: "hw:CARD=seeed2micvoicec,DEV=0"},
		{name: "a plugin by name", devices: desk, opts: Options{Device: "plughw"}, id: "plughw:CARD=Cam,DEV=0"},
		{name: "unlisted ALSA name", devices: desk, opts: Options{Device: "hw:1,0"}, id: "hw:1,0"},
		{name: "unlisted ALSA name again", devices: desk, opts: Options{Device: "hw:1,0"}, again: true, id: "hw:1,0"},
		{name: "again", devices: desk, opts: Options{Device: "alsa_input.usb-Seeed"}, again: true, id: "alsa_input.usb-Seeed"},

		{name: "again, with only its twin left", devices: desk[1:], opts: Options{Device: "alsa_input.usb-Seeed"}, again: true, failure: "no microphone"},
		{name: "ALSA name with PulseAudio", devices: desk, opts: Options{Device: "hw:1,0", Backend: pulse}, failure: `no microphone "hw:1,0"`},
		{name: "ambiguous", devices: desk, opts: Options{Device: "array"}, failure: `choose from "alsa_input.usb-Seeed", "alsa_input.usb-Seeed.2"`},
		{name: "a speaker is no microphone", devices: desk, opts: Options{Device: "headphones", Backend: alsa}, failure: `found "default", "hw:CARD=Cam,DEV=0"`},
		{name: "null", devices: desk, opts: Options{Device: "null"}, failure: "null device"},
		{name: "dummy as the default", devices: dummy, failure: "null device"},
		{name: "no default", devices: desk[:2], failure: "no default microphone"},
		{name: "nothing", failure: "there is no microphone: plug one in"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, err := choose(request{Options: c.opts, Again: c.again}.candidates(c.devices), c.opts, c.speaker)
			if d.ID != c.id || (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) {
				t.Errorf("got %q, %v; want %q, %q", d.ID, err, c.id, c.failure)
			}
		})
	}
}
