package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// A checker notes a file's mistakes, and resolves the paths in each section that it passes.
type checker struct {
	strictyaml.Faults
	dir string
}

// section takes the keys and indexes that lead to s.
func (k *checker) section(s options.Section, path ...any) {
	options.Resolve(s, k.dir, func(err error, key string, index int) { k.Note(err, append(slices.Clip(path), key, index)...) })
}

// CheckValue implements strictyaml.Checker.
func (*Config) CheckValue(key string, value any) error { return options.CheckKey(key, value) }

// resolve checks the file, and makes its paths start at dir, so that the service and a shell read it alike.
func (c *Config) resolve(doc strictyaml.Document, dir string) error {
	if c.Watch == nil && len(c.Jobs) == 0 && c.Tap == nil {
		return errors.New("there is nothing to do: add a watch, jobs or a tap")
	}
	k := checker{strictyaml.Faults{Doc: doc}, dir}
	c.StateDir = options.ResolvePath(c.StateDir, dir)
	c.Web.ConfigFile = options.ResolvePath(c.Web.ConfigFile, dir)
	if c.Format < 0 || c.Format > format {
		k.Note(fmt.Errorf("there is no format %d; this piwwbench reads up to format %d", c.Format, format), "format")
	}
	if address := c.Web.ListenAddress; address != "" {
		k.Note(CheckAddress(address), "web", "listen_address")
	}
	if c.Watch != nil {
		k.watch(c.Watch)
	} else if c.GPIO.Detection != "" || c.GPIO.Button != "" {
		k.Note(errors.New("a detection pin or a button needs a watch"), "gpio")
	}
	if t := c.Tap; t != nil {
		k.Note(bus.CheckURL(cmp.Or(t.Bus, bus.DefaultURL)), "tap", "bus")
		if t.Process != "" && t.Unit != "" {
			k.Note(errors.New("name the listener's process or its unit, not both"), "tap")
		}
	}
	k.jobs(c.Jobs)
	return k.Err()
}

func (k *checker) watch(w *Watch) {
	k.section(w, "watch")
	if n := w.SaveDetections; n < 0 || n > capture.MostKept {
		k.Note(fmt.Errorf("save_detections of %d is outside 0 to %d", n, capture.MostKept), "watch", "save_detections")
	}
	if w.CloseCalls && w.SaveDetections == 0 {
		k.Note(errors.New("close_calls needs save_detections"), "watch", "close_calls")
	}
	if w.Listener != nil {
		k.section(w.Listener, "watch", "listener")
	}
}

var jobName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

func (k *checker) jobs(jobs []Job) {
	names := map[string]bool{}
	for i, j := range jobs {
		switch {
		case !jobName.MatchString(j.Name):
			k.Note(fmt.Errorf("a job needs a name of up to 64 letters, digits, dots, hyphens and underscores, not %q", j.Name), "jobs", i, "name")
		case names[j.Name]:
			k.Note(fmt.Errorf("two jobs are named %q", j.Name), "jobs", i, "name")
		case j.Kind() == "":
			k.Note(fmt.Errorf("job %q needs either bench or profile or check", j.Name), "jobs", i)
		case j.Baseline != nil && (j.Bench == nil || j.Baseline.Run == ""):
			k.Note(errors.New("a baseline goes with bench, and needs run: the folder of a finished run"), "jobs", i, "baseline")
		default:
			measurements := map[string]options.Section{"bench": j.Bench, "profile": j.Profile, "check": j.Check}
			k.section(measurements[j.Kind()], "jobs", i, j.Kind())
		}
		if j.Baseline != nil {
			k.section(j.Baseline, "jobs", i, "baseline")
		}
		names[j.Name] = true
	}
}

// CheckAddress refuses what is not HOST:PORT.
func CheckAddress(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not an address such as %s or :9874", address, DefaultAddress)
	}
	return nil
}
