package mic

import (
	"bytes"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gen2brain/malgo"

	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/native"
)

// This file, capture.go and playback.go run in the child process. No device that
// has been started is ever released: that can hang, and the process is about to end.

const role = "audio"

func init() { child.Register(role, serve) }

type action int

const (
	actionList action = iota + 1
	actionCapture
	actionPlay
)

type request struct {
	Action  action
	Options Options
	// Again means that Options.Device is an ID that was opened before.
	Again bool
}

// The first message from the child describes devices; all later ones, in both
// directions, are about audio.
type message struct {
	Failure        string
	Devices        []Device
	Rate, Channels int
	PCM            []byte
	Gaps           int
}

func serve(parent *child.Parent) error {
	var r request
	if err := parent.Decode(&r); err != nil {
		return err
	}
	s := connect(r.Options.Backend)
	var err error
	switch r.Action {
	case actionList:
		err = parent.Encode(message{Devices: slices.DeleteFunc(slices.Clone(s.devices), s.isNothing)})
	case actionCapture:
		err = s.capture(parent, r)
	case actionPlay:
		err = s.play(parent, r.Options)
	}
	if err != nil {
		return parent.Encode(message{Failure: err.Error()})
	}
	return nil
}

// A system is the backends that work, and their devices.
type system struct {
	contexts map[string]*malgo.AllocatedContext
	devices  []Device
	// gaps counts audio that was lost and has not been reported yet.
	gaps atomic.Int32
	// converts is what miniaudio last logged of the two sides of a device that it opened.
	converts conversion
}

func connect(only string) *system {
	s := &system{contexts: map[string]*malgo.AllocatedContext{}}
	// The log is the only sign of an ALSA overrun. It is not printed, since a lost card floods it.
	log := func(line string) {
		if strings.HasPrefix(line, "EPIPE") {
			s.gaps.Add(1)
		}
		s.converts.note(line)
	}
	for _, b := range []struct {
		name string
		id   malgo.Backend
	}{{pulse, malgo.BackendPulseaudio}, {alsa, malgo.BackendAlsa}} {
		if only != "" && only != b.name {
			continue
		}
		// Verbose names hold the card's name. Its number changes when it is plugged in again.
		config := malgo.ContextConfig{Alsa: malgo.AlsaContextConfig{UseVerboseDeviceEnumeration: 1}}
		if context, err := malgo.InitContext([]malgo.Backend{b.id}, config, log); err == nil {
			s.contexts[b.name] = context
			s.devices = slices.Concat(s.devices, s.list(b.name, malgo.Capture), s.list(b.name, malgo.Playback))
		}
	}
	return s
}

func (s *system) list(backend string, deviceType malgo.DeviceType) (devices []Device) {
	found, _ := s.contexts[backend].Devices(deviceType) // a backend that cannot list has none to show
	for _, info := range found {
		id, _, _ := bytes.Cut(info.ID[:], []byte{0})
		name := strings.Join(strings.Fields(info.Name()), " ")
		devices = append(devices, Device{Backend: backend, ID: string(id), Name: name, Speaker: deviceType == malgo.Playback, Default: info.IsDefault != 0})
	}
	// ALSA's default need not be listed.
	if backend == alsa && !slices.ContainsFunc(devices, func(d Device) bool { return d.Default }) {
		devices = append(devices, Device{Backend: alsa, ID: "default", Name: "ALSA's default", Speaker: deviceType == malgo.Playback, Default: true})
	}
	return devices
}

// isNothing recognises a null device, and an ALSA default with nothing behind
// it. One that stands alone may still be a plugin, which only opening it shows.
func (s *system) isNothing(d Device) bool {
	sibling := func(o Device) bool { return o != d && o.Backend == alsa && o.Speaker == d.Speaker && !isNull(o) }
	if d.Backend != alsa || d.ID != "default" || slices.ContainsFunc(s.devices, sibling) {
		return isNull(d)
	}
	_, err := s.open(d, 0, 0, nil)
	return err != nil
}

// open opens a device for float samples, and does not start it. It has the rate and the channels
// that are nearest to those asked for, where 0 asks for the device's own.
//
// miniaudio would make up any difference, but its resampler is linear, and aliases, and
// it blends channels. So a device that it would convert is opened again as it really is.
func (s *system) open(d Device, rate, channels int, data malgo.DataProc) (*malgo.Device, error) {
	for range 2 {
		device, err := s.openAs(d, rate, channels, data)
		if err != nil {
			return nil, err
		}
		client, native := s.converts.sides(d.Speaker)
		if client == native {
			return device, nil
		}
		device.Uninit()
		rate = native.rate
		channels = native.channels
	}
	return nil, fmt.Errorf("the %s %q changes its format each time it is opened", kind(d.Speaker), d.ID)
}

func (s *system) openAs(d Device, rate, channels int, data malgo.DataProc) (*malgo.Device, error) {
	context := s.contexts[d.Backend]
	if context == nil {
		return nil, fmt.Errorf("opening %q needs ALSA: install %s", d.ID, native.ALSAPackage())
	}
	config := malgo.DefaultDeviceConfig(malgo.Capture)
	side := &config.Capture
	config.PeriodSizeInMilliseconds, config.Periods = periodMilliseconds, capturePeriods
	if d.Speaker {
		config.DeviceType, side = malgo.Playback, &config.Playback
		// PulseAudio buffers only one period of playback, and fills in silence, unreported, when that runs out.
		config.PeriodSizeInMilliseconds, config.Periods = 500, 2
	}
	// With an ID, even the default's, PulseAudio may not move the stream to another device when this one goes.
	side.DeviceID, side.Format, side.Channels = deviceID(d).Pointer(), malgo.FormatF32, uint32(channels)
	config.SampleRate = uint32(rate)
	// Memory mapping fails on ALSA's plugins, and saves nothing at these rates.
	config.Alsa.NoMMap = 1
	// A plug device then shows the card behind it, in place of converting to anything.
	config.Alsa.NoAutoResample = 1
	if d.Backend == alsa && !d.Speaker {
		config.Alsa.NoAutoChannels = 1
		// A blank layout stands for the device's. With none, miniaudio blends an array's microphones to fit its own.
		blank := new([maxChannels]byte)
		var pinner runtime.Pinner
		pinner.Pin(blank)
		defer pinner.Unpin()
		side.ChannelMap = unsafe.Pointer(blank)
	}
	device, err := malgo.InitDevice(context.Context, config, malgo.DeviceCallbacks{Data: data})
	if err != nil {
		return nil, fmt.Errorf("opening the %s %q (%s): %w; is it plugged in, free, and is this user in the audio group?", kind(d.Speaker), d.ID, d.Backend, err)
	}
	return device, nil
}

func deviceID(d Device) *malgo.DeviceID {
	var id malgo.DeviceID
	copy(id[:len(id)-1], d.ID)
	return &id
}

// A format is one side of miniaudio's converter.
type format struct{ rate, channels int }

// A conversion is what miniaudio does between a device and this program. malgo has
// no call that tells, so it is read from the lines that are logged as a device opens.
type conversion struct {
	mu       sync.Mutex
	from, to format // in the direction of the audio
}

// note takes any line of the log, from any thread.
func (c *conversion) note(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line = strings.TrimSpace(line)
	_, _ = fmt.Sscanf(line, "Sample Rate: %d -> %d", &c.from.rate, &c.to.rate)
	_, _ = fmt.Sscanf(line, "Channels: %d -> %d", &c.from.channels, &c.to.channels)
}

// sides returns the program's format and the device's own.
func (c *conversion) sides(speaker bool) (client, native format) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if speaker {
		return c.from, c.to
	}
	return c.to, c.from
}
