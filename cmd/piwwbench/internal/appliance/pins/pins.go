// Package pins drives the appliance's optional GPIO: an LED, a pin that pulses
// on each detection, and a button.
package pins

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/gpio/gpioreg"
	"periph.io/x/host/v3"

	"github.com/piwwbench/piwwbench/audio/pace"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
)

// A Light is what the LED shows.
type Light int

// The LED is steady, blinks slowly, or blinks fast.
const (
	Ready Light = iota
	Measuring
	Fault
)

const (
	tick       = 125 * time.Millisecond
	pulseWidth = 10 * time.Millisecond
	// settle is how long the button's contacts must be still to count.
	settle = 30 * time.Millisecond
)

// Pins are the configured pins. Those that are not configured are nil.
type Pins struct {
	led, detection, button gpio.PinIO
	pulses                 chan struct{}
}

// Find looks the pins up without touching them.
func Find(c config.GPIO) (*Pins, error) {
	p := &Pins{pulses: make(chan struct{}, 16)}
	if c == (config.GPIO{}) {
		return p, nil
	}
	if _, err := host.Init(); err != nil {
		return nil, fmt.Errorf("starting GPIO: %w", err)
	}
	uses := map[string]string{}
	for _, want := range []struct {
		use, name string
		pin       *gpio.PinIO
	}{{"led", c.LED, &p.led}, {"detection", c.Detection, &p.detection}, {"button", c.Button, &p.button}} {
		if want.name == "" {
			continue
		}
		pin := gpioreg.ByName(want.name)
		// Init succeeds with no pins on another kind of machine, and when access is denied.
		if pin == nil && len(gpioreg.All()) == 0 {
			return nil, fmt.Errorf("gpio %s: there is no pin %s: this machine has no GPIO, or this user is not in the gpio group", want.use, want.name)
		}
		if pin == nil {
			return nil, fmt.Errorf("gpio %s: there is no pin %s: use a name such as GPIO17", want.use, want.name)
		}
		if alias, ok := pin.(gpio.RealPin); ok {
			pin = alias.Real()
		}
		if other := uses[pin.Name()]; other != "" {
			return nil, fmt.Errorf("gpio %s: %s is the %s pin already", want.use, want.name, other)
		}
		*want.pin, uses[pin.Name()] = pin, want.use
	}
	return p, nil
}

// Claim sets the outputs low, and the button to an input that is pulled up.
func (p *Pins) Claim() error {
	var errs []error
	for _, pin := range []gpio.PinIO{p.led, p.detection, p.button} {
		var err error
		switch pin {
		case nil:
		case p.button:
			err = pin.In(gpio.PullUp, gpio.BothEdges)
		default:
			err = pin.Out(gpio.Low)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("setting up %s: %w", pin.Name(), err))
		}
	}
	return errors.Join(errs...)
}

// Pulse asks for one pulse on the detection pin. It never waits.
func (p *Pins) Pulse() {
	select {
	case p.pulses <- struct{}{}:
	default:
	}
}

// Run drives the pins until ctx ends, and leaves the outputs low.
func (p *Pins) Run(ctx context.Context, light func() Light, pressed func(time.Time)) {
	var running sync.WaitGroup
	if p.led != nil {
		running.Go(func() { p.shine(ctx, light) })
	}
	if p.detection != nil {
		running.Go(func() { p.pulse(ctx) })
	}
	if p.button != nil {
		running.Go(func() { p.awaitPresses(ctx, pressed) })
	}
	running.Wait()
}

func (p *Pins) shine(ctx context.Context, light func() Light) {
	defer func() { _ = p.led.Out(gpio.Low) }()
	for n, lit := 0, false; ctx.Err() == nil; n++ {
		on := true
		switch light() {
		case Measuring:
			on = n%16 < 8
		case Fault:
			on = n%2 == 0
		}
		if on != lit {
			lit = on
			_ = p.led.Out(gpio.Level(on))
		}
		_ = pace.Sleep(ctx, tick)
	}
}

func (p *Pins) pulse(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.pulses:
			_ = p.detection.Out(gpio.High)
			time.Sleep(pulseWidth)
			_ = p.detection.Out(gpio.Low)
			time.Sleep(pulseWidth)
		}
	}
}

// awaitPresses reports each time that the button, which connects its pin to ground, goes down and stays there.
func (p *Pins) awaitPresses(ctx context.Context, pressed func(time.Time)) {
	for down := p.button.Read() == gpio.Low; ctx.Err() == nil; {
		// A driver whose waiting is broken returns at once, and must not make this spin.
		if started := time.Now(); !p.button.WaitForEdge(4 * tick) {
			_ = pace.Sleep(ctx, tick-time.Since(started))
			continue
		}
		at := time.Now()
		for bouncing := true; bouncing && ctx.Err() == nil; {
			bouncing = p.button.WaitForEdge(settle)
		}
		was := down
		down = p.button.Read() == gpio.Low
		if down && !was {
			pressed(at)
		}
	}
}
