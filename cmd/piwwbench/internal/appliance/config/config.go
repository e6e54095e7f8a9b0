// Package config reads the appliance's one YAML file.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/robfig/cron/v3"
	"go.yaml.in/yaml/v3"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// format is the newest version of the file that this release reads.
const format = 1

// DefaultAddress is on loopback, so that nothing is exposed unless it is asked for.
const DefaultAddress = "127.0.0.1:9874"

// Installed is the file that the package's service reads.
const Installed = "/etc/piwwbench/piwwbench.yml"

// Config is the whole file. Everything in it is optional.
type Config struct {
	Format      int    `yaml:"format"`
	StateDir    string `yaml:"state_dir"`
	MaxRunsSize Size   `yaml:"max_runs_size"`
	Web         Web    `yaml:"web"`
	Watch       *Watch `yaml:"watch"`
	Tap         *Tap   `yaml:"tap"`
	Jobs        []Job  `yaml:"jobs"`
	GPIO        GPIO   `yaml:"gpio"`
}

// Web says where HTTP is served. ConfigFile is exporter-toolkit's, for TLS and basic auth.
type Web struct {
	ListenAddress string `yaml:"listen_address"`
	ConfigFile    string `yaml:"config_file"`
}

// Watch is the continuous listening.
type Watch struct {
	options.Watch `yaml:",inline"`
	Listener      *options.Listener `yaml:"listener"`
	// SaveDetections is how many captures without a label to keep.
	SaveDetections int  `yaml:"save_detections"`
	CloseCalls     bool `yaml:"close_calls"`
}

// Tap watches a real bus, and the installed listener's process or unit if one is named.
type Tap struct {
	Bus     string `yaml:"bus"`
	Process string `yaml:"process"`
	Unit    string `yaml:"unit"`
}

// A Job has one of Bench, Profile and Check. With no schedule it runs only when asked to.
type Job struct {
	Name     string           `yaml:"name"`
	Schedule Schedule         `yaml:"schedule"`
	Bench    *options.Bench   `yaml:"bench"`
	Profile  *options.Profile `yaml:"profile"`
	Check    *options.Check   `yaml:"check"`
	Baseline *Baseline        `yaml:"baseline"`
}

// A Baseline is the run that a benchmark is compared with. A regression fails the job.
type Baseline struct {
	Run             string `yaml:"run"`
	options.Compare `yaml:",inline"`
}

// Declare implements options.Section.
func (b *Baseline) Declare() []options.Option {
	return append(b.Compare.Declare(), options.Option{Value: &b.Run, Help: "the folder `DIR` of a finished run"})
}

// Kind is "bench", "profile" or "check", or empty unless the job has exactly one of them.
func (j Job) Kind() string {
	switch [3]bool{j.Bench != nil, j.Profile != nil, j.Check != nil} {
	case [3]bool{true, false, false}:
		return "bench"
	case [3]bool{false, true, false}:
		return "profile"
	case [3]bool{false, false, true}:
		return "check"
	}
	return ""
}

// GPIO names pins as periph does, such as GPIO17.
type GPIO struct {
	LED       string `yaml:"led"`
	Detection string `yaml:"detection"`
	Button    string `yaml:"button"`
}

// Default replays the sample, and offers a benchmark and a profile of it, and the starter scenarios.
func Default() *Config {
	c := &Config{
		Watch: &Watch{Watch: options.Watch{Replay: []string{options.Sample}}},
		Jobs:  []Job{{Name: "bench", Bench: &options.Bench{}}, {Name: "profile", Profile: &options.Profile{}}, {Name: "check", Check: &options.Check{}}},
	}
	c.fillDefaults()
	return c
}

func (c *Config) fillDefaults() {
	// systemd sets STATE_DIRECTORY, to a list.
	fromSystemd, _, _ := strings.Cut(os.Getenv("STATE_DIRECTORY"), ":")
	c.StateDir = cmp.Or(c.StateDir, fromSystemd, filepath.Join(disk.Home(), "state"))
	if c.Tap != nil {
		c.Tap.Bus = cmp.Or(c.Tap.Bus, bus.DefaultURL)
	}
	c.MaxRunsSize = cmp.Or(c.MaxRunsSize, 500e6)
	c.Web.ListenAddress = cmp.Or(c.Web.ListenAddress, DefaultAddress)
}

// A Size is in bytes, and is written as "500MB" or "2 GiB".
type Size uint64

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Size) UnmarshalYAML(node *yaml.Node) error {
	n, err := humanize.ParseBytes(node.Value)
	// The library drops commas, and would read 1,5GB as 15 GB.
	if err != nil || n < 1e6 || n > math.MaxInt64 || strings.Contains(node.Value, ",") {
		return fmt.Errorf("line %d: %q is not a size of at least 1MB, such as 500MB or 1.5GB", node.Line, node.Value)
	}
	*s = Size(n)
	return nil
}

// A Schedule is a cron expression. The zero value never comes due.
type Schedule struct{ cron.Schedule }

// UnmarshalYAML implements yaml.Unmarshaler.
func (s *Schedule) UnmarshalYAML(node *yaml.Node) (err error) {
	defer func() {
		// The parser panics on a time zone with nothing after it.
		if p := recover(); p != nil || err != nil {
			err = fmt.Errorf(`line %d: %q is not a schedule such as "30 3 * * *", "@daily" or "@every 6h": %v`, node.Line, node.Value, cmp.Or[any](err, p))
		}
	}()
	if s.Schedule, err = cron.ParseStandard(node.Value); err != nil {
		return err
	}
	// The parser takes both 31 February and "@every -1h", which it would run every second.
	if s.Next(time.Now()).IsZero() {
		return errors.New("there is no such day")
	}
	if _, every, ok := strings.Cut(node.Value, "@every "); ok {
		if d, _ := time.ParseDuration(every); d < time.Second {
			return errors.New("the interval is under a second")
		}
	}
	return nil
}

// Load reads a file, or gives the default for an empty path. It checks what
// can be checked without looking at engines, datasets or devices.
func Load(path string) (*Config, error) {
	if path == "" {
		return Default(), nil
	}
	text, err := strictyaml.ReadFile(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	c, err := Parse(text, dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse reads a configuration whose relative paths start at dir.
func Parse(text []byte, dir string) (*Config, error) {
	if err := strictyaml.CheckFormat(text, format); err != nil {
		return nil, err
	}
	c := &Config{}
	doc, err := strictyaml.Decode(text, c)
	if err != nil {
		return nil, err
	}
	if err := c.resolve(doc, dir); err != nil {
		return nil, err
	}
	c.fillDefaults()
	return c, nil
}
