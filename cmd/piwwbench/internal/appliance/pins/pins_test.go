package pins

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/gpio/gpioreg"
	"periph.io/x/conn/v3/gpio/gpiotest"
	"periph.io/x/host/v3"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

const ms = time.Millisecond

// TestMain starts the drivers outside any bubble of fake time.
func TestMain(m *testing.M) {
	_, _ = host.Init()
	m.Run()
}

func register(t *testing.T) *gpiotest.Pin {
	pin := &gpiotest.Pin{N: "TEST", EdgesChan: make(chan gpio.Level, 16)}
	must.OK(t, gpioreg.Register(pin))
	t.Cleanup(func() { must.OK(t, gpioreg.Unregister(pin.N)) })
	return pin
}

func run(t *testing.T, c config.GPIO, light Light, pressed func(time.Time)) (p *Pins, stop func()) {
	p, err := Find(c)
	must.OK(t, err)
	must.OK(t, p.Claim())
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() { p.Run(ctx, func() Light { return light }, pressed); close(done) }()
	return p, func() { cancel(); <-done }
}

// trace draws the pin's level in the middle of each of n steps.
func trace(pin gpio.PinIO, n int, step time.Duration) (drawing string) {
	for range n {
		time.Sleep(step / 2)
		drawing += map[gpio.Level]string{gpio.Low: "_", gpio.High: "#"}[pin.Read()]
		time.Sleep(step / 2)
	}
	return drawing
}

func TestLED(t *testing.T) {
	for light, want := range map[Light]string{Ready: "####################", Measuring: "########________####", Fault: "#_#_#_#_#_#_#_#_#_#_"} {
		synctest.Test(t, func(t *testing.T) {
			pin := register(t)
			_, stop := run(t, config.GPIO{LED: pin.N}, light, nil)
			got := trace(pin, len(want), 125*ms)
			if stop(); got != want || pin.Read() != gpio.Low {
				t.Errorf("got %s and then %v, want %s", got, pin.Read(), want)
			}
		})
	}
}

func TestEachDetectionIsAPulse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pin := register(t)
		p, stop := run(t, config.GPIO{Detection: pin.N}, Ready, nil)
		p.Pulse()
		p.Pulse()
		if got := trace(pin, 6, 10*ms); got != "#_#___" {
			t.Errorf("got %s", got)
		}
		stop()
		for range 100 {
			p.Pulse() // would deadlock the bubble if it waited
		}
	})
}

func TestButtonIsDebounced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pin, started := register(t), time.Now()
		var presses []time.Duration
		_, stop := run(t, config.GPIO{Button: pin.N}, Ready, func(at time.Time) { presses = append(presses, at.Sub(started)) })
		// The level flips at each: a bouncing press and release, a spike, and a long clean press.
		level := gpio.High
		for _, at := range []time.Duration{1001, 1003, 1008, 1010, 1020, 1200, 1204, 1209, 2000, 2001, 3000, 6000} {
			time.Sleep(at*ms - time.Since(started))
			level = !level
			pin.EdgesChan <- level
		}
		time.Sleep(time.Second)
		stop()
		if diff := cmp.Diff([]time.Duration{1001 * ms, 3000 * ms}, presses); diff != "" || pin.P != gpio.PullUp {
			t.Error(pin.P, diff)
		}
	})
}

func TestBadPinsAreClearErrors(t *testing.T) {
	refuse := func(c config.GPIO, want string) {
		t.Helper()
		p, err := Find(c)
		if err == nil {
			err = p.Claim()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if len(gpioreg.All()) == 0 {
		refuse(config.GPIO{LED: "NONE"}, "gpio led: there is no pin NONE: this machine has no GPIO")
	}
	pin := register(t)
	refuse(config.GPIO{Button: "NONE"}, "gpio button: there is no pin NONE: use a name such as GPIO17")
	must.OK(t, gpioreg.RegisterAlias("OTHER", pin.N))
	defer func() { must.OK(t, gpioreg.Unregister("OTHER")) }()
	refuse(config.GPIO{LED: pin.N, Button: "OTHER"}, "OTHER is the led pin already")
	pin.EdgesChan = nil
	refuse(config.GPIO{Button: pin.N}, "setting up TEST")
}
