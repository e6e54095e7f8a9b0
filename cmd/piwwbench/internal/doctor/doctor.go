// Package doctor checks that a machine is fit to measure, and says how to mend what is not.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shirou/gopsutil/v3/disk"
	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/mic"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/config"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/appliance/pins"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/watch"
	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/internal/native"
)

// A finding is OK, a warning about something that may not be wanted, or a failure.
const (
	OK   = "ok"
	Warn = "warn"
	Fail = "fail"
)

// A Finding is the outcome of one check. All but OK come with a way to mend it.
type Finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Mend   string `json:"mend,omitempty"`
}

// Examine checks the machine, and the configuration file unless its path is empty.
func Examine(ctx context.Context, path string) []Finding {
	power := watchPower(ctx, board.This)
	c, configuration := checkConfig(ctx, path)
	findings := []Finding{configuration}
	for _, name := range engines.Names() {
		findings = append(findings, checkEngine(ctx, name))
	}
	findings = append(findings, checkMicrophone(ctx, c), checkGPIO(c.GPIO), checkDisk(c))
	return append(findings, power(), checkMemoryLimit(board.This))
}

func checkConfig(ctx context.Context, path string) (*config.Config, Finding) {
	const check = "configuration"
	c, err := config.Load(path)
	if err != nil {
		return config.Default(), Finding{check, Fail, err.Error(), "correct the file; docs/serve.md lists its keys"}
	}
	if path == "" {
		// The service has a file, a user and engines of its own, so the other checks say little about it.
		if _, err := os.Stat(config.Installed); err == nil {
			return c, Finding{check, Warn, "none given, so this is not what the installed service sees",
				"run: sudo -u piwwbench PIWWBENCH_HOME=/var/lib/piwwbench piwwbench doctor --config " + config.Installed}
		}
		return c, Finding{check, OK, "none given: serve would replay the sample", ""}
	}
	rest := *c
	rest.GPIO = config.GPIO{} // has a check of its own
	if err := appliance.Check(ctx, &rest); err != nil {
		return c, Finding{check, Fail, err.Error(), "provide what is missing, or take it out of " + path}
	}
	return c, Finding{check, OK, path + " is valid", ""}
}

// checkEngine runs the engine on a second of silence.
func checkEngine(ctx context.Context, name string) Finding {
	check := "engine " + name
	inventory, err := worker.Inventory(ctx, name, worker.Options{})
	if errors.Is(err, engines.ErrNotInstalled) {
		return Finding{check, Warn, "not installed", strings.TrimPrefix(err.Error(), "not installed: ")}
	}
	var info engines.Info
	if err == nil {
		var e *worker.Engine
		if e, err = worker.Prepare(ctx, engines.Spec{Name: name}, "alexa", worker.Options{}); err == nil {
			info = e.Info
			_, err = e.Run(ctx, info.DefaultSetting, audio.Silence(time.Second))
		}
	}
	if err != nil && !errors.Is(err, engines.ErrNoModel) {
		return Finding{check, Fail, err.Error(), "run: piwwbench engines install " + name}
	}
	if err != nil && len(inventory.Keywords) == 0 {
		return Finding{check, OK, "not tried: " + strings.TrimPrefix(err.Error(), "no model: "), ""}
	}
	return checkRuntime(check, inventory.Version, info)
}

// checkRuntime judges an engine that works by the libraries that it runs on.
func checkRuntime(check, version string, info engines.Info) Finding {
	detail := "version " + version + " runs"
	if strings.HasSuffix(info.Runtime, "+reference-blas") {
		return Finding{check, Warn, detail + " on the reference BLAS, which makes it up to five times slower", native.InstallAdvice(native.BLASPackage())}
	}
	return Finding{check, OK, detail, ""}
}

func checkMicrophone(ctx context.Context, c *config.Config) Finding {
	const check = "microphone"
	// Benchmarks on files need none.
	var opts mic.Options
	bad := Warn
	if c.Watch != nil && len(c.Watch.Replay) == 0 {
		opts = c.Watch.Microphone
		bad = Fail
	}
	name, level, err := sample(ctx, opts)
	switch {
	case err != nil:
		return Finding{check, bad, err.Error(), `plug one in and choose it from "piwwbench listen --devices"; a running serve may be holding it`}
	case level.Flat():
		return Finding{check, bad, name + " gives digital silence", "unmute it in alsamixer, or choose another channel"}
	case level.Clipping():
		return Finding{check, Warn, name + " is clipping", "lower its gain in alsamixer"}
	}
	return Finding{check, OK, fmt.Sprintf("%s is at %.0f dBFS", name, level.RMS()), ""}
}

// sample listens for two seconds.
func sample(ctx context.Context, opts mic.Options) (name string, level watch.Level, err error) {
	stream, err := (&watch.Microphone{Options: opts}).Open(ctx)
	if err != nil {
		return "", level, err
	}
	defer stream.Close()
	for level.Samples < 2*audio.SampleRate {
		b, err := stream.Next()
		if err != nil {
			return "", level, err
		}
		level.Add(b.Samples)
	}
	return stream.Name(), level, nil
}

func checkGPIO(c config.GPIO) Finding {
	if c == (config.GPIO{}) {
		return Finding{"gpio", OK, "no pins are configured", ""}
	}
	if _, err := pins.Find(c); err != nil {
		return Finding{"gpio", Fail, err.Error(), "correct the name, or run: sudo usermod -aG gpio USER"}
	}
	return Finding{"gpio", OK, "the configured pins exist", ""}
}

func checkDisk(c *config.Config) Finding {
	const check = "disk"
	// The state folder is made on first use.
	dir := c.StateDir
	for _, err := os.Stat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	usage, err := disk.Usage(dir)
	if err == nil {
		err = unix.Access(dir, unix.W_OK)
	}
	if err != nil {
		return Finding{check, Fail, fmt.Sprintf("cannot write to %s: %v", dir, err), "run as the service's user, or set state_dir to a folder that this user owns"}
	}
	detail := fmt.Sprintf("%s is free for %s", humanize.Bytes(usage.Free), c.StateDir)
	switch {
	case usage.Free < 50e6:
		return Finding{check, Fail, detail, "delete something, or move state_dir"}
	case usage.Free < uint64(c.MaxRunsSize):
		return Finding{check, Warn, detail, "lower max_runs_size, which is " + humanize.Bytes(uint64(c.MaxRunsSize))}
	}
	return Finding{check, OK, detail, ""}
}

// watchPower watches the board until finish is called. A weak supply shows under load, so the other checks run meanwhile.
func watchPower(ctx context.Context, b board.Board) (finish func() Finding) {
	throttled := b.Watch(ctx)
	return func() Finding {
		seen := throttled()
		s := b.Sense()
		s.Throttled = seen
		if seen != nil && b.LoggedUnderVoltage() {
			if s.ThrottledSinceBoot == nil {
				s.ThrottledSinceBoot = map[string]bool{}
			}
			s.ThrottledSinceBoot[board.UnderVoltage] = true
		}
		return checkPower(s)
	}
}

func checkPower(s board.Sensors) Finding {
	const check = "power"
	mend := "cool the board with a heat sink or an open case"
	if s.Throttled[board.UnderVoltage] || s.ThrottledSinceBoot[board.UnderVoltage] {
		mend = "use a 5.1 V supply of at least 2.5 A with a short, thick cable"
	}
	now, earlier := board.Active(s.Throttled), board.Active(s.ThrottledSinceBoot)
	switch {
	case len(now) > 0:
		return Finding{check, Fail, "the board is throttled: " + strings.Join(now, ", "), mend}
	case len(earlier) > 0:
		return Finding{check, Warn, "the board has been throttled since it started: " + strings.Join(earlier, ", "), mend}
	case s.Celsius != nil && *s.Celsius >= 75:
		return Finding{check, Warn, fmt.Sprintf("the processor is at %.0f °C", *s.Celsius), mend}
	case s.Throttled == nil:
		return Finding{check, OK, "this machine does not report throttling", ""}
	}
	return Finding{check, OK, "no under-voltage or throttling", ""}
}

func checkMemoryLimit(b board.Board) Finding {
	const check = "memory limit"
	if b.MemoryLimitsOff() {
		return Finding{check, Warn, "the kernel's memory controller is off, so the service's MemoryMax has no effect",
			"add cgroup_enable=memory to the end of the one line in /boot/firmware/cmdline.txt, and reboot"}
	}
	return Finding{check, OK, "the kernel's memory controller is not turned off", ""}
}
