// Package wyoming measures a running Wyoming wake service, such as those that
// Home Assistant uses. Importing it registers the engine.
package wyoming

import (
	"cmp"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/engines"
)

const noSetting = "the threshold is a flag of the service, so each point needs a service and a label of its own"

func init() {
	engines.Register(engines.Definition{
		Name:    "wyoming",
		Licence: "that of the service and its model",
		Setting: engines.Setting{Help: "none: " + noSetting, Min: 0, Max: 1},
		Options: []engines.Option{
			{Name: "uri", Help: "tcp://HOST:PORT or unix://PATH", Required: true},
			{Name: "name", Help: "the service's model; by default the one for the keyword"},
			{Name: "pace", Help: "false to send audio as fast as the service takes it, if it has no wall-clock refractory period"},
			{Name: "pid", Help: "the service's process, to measure its CPU and memory", Incidental: true},
			{Name: "pidfile", Help: "a file that holds that process's ID", Path: true, Incidental: true},
			{Name: "unit", Help: "the service's systemd unit, in place of pid", Incidental: true},
		},
		Describe: describe,
		Open:     open,
		Inventory: func(string) (engines.Inventory, error) {
			return engines.Inventory{Version: "1", AnyKeyword: "those of the service at uri="}, nil
		},
		RelativeTo: func(options map[string]string, dir string) {
			if path, ok := strings.CutPrefix(options["uri"], "unix://"); ok && path != "" && !filepath.IsAbs(path) {
				options["uri"] = "unix://" + filepath.Join(dir, path)
			}
		},
	})
}

func describe(c engines.Config) (engines.Info, error) {
	s, err := connect(c)
	if err != nil {
		return engines.Info{}, err
	}
	defer s.Close()
	info := engines.Info{
		Version:     s.program.Version.String(),
		Runtime:     "wyoming " + cmp.Or(s.program.Name, "service"),
		FrameLength: frameLength,
		Sweep:       []float64{0},
		NoSetting:   noSetting,
		Options:     map[string]string{"name": s.model.Name, "model_version": s.model.Version.String(), "pace": fmt.Sprint(s.paced)},
		Note:        "a service at its own threshold, fed in real time",
		Measured:    engines.MeasuredNothing,
		Service:     s.conn.RemoteAddr().String(),
		RealTime:    s.paced,
	}
	if !s.paced {
		info.Note = "a service at its own threshold, fed faster than real time: a wall-clock refractory period would hide detections"
	}
	if len(s.pids) > 0 {
		info.Measured = engines.MeasuredService
	}
	return info, nil
}

func open(c engines.Config, _ float64) (engines.Engine, error) {
	s, err := connect(c)
	if err != nil {
		return nil, err
	}
	if err := s.start(); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// connect checks the options, and asks the service what it has.
func connect(c engines.Config) (*stream, error) {
	uri := c.Options["uri"]
	if uri == "" {
		return nil, fmt.Errorf("%w: give a running service, as in wyoming:uri=tcp://127.0.0.1:10400", engines.ErrNoModel)
	}
	network, address, _ := strings.Cut(uri, "://")
	if network == "tcp" {
		address = strings.TrimSuffix(address, "/")
	}
	if _, port, _ := net.SplitHostPort(address); (network != "tcp" || port == "") && (network != "unix" || address == "") {
		return nil, fmt.Errorf("%w: uri=%s: use tcp://HOST:PORT or unix://PATH", engines.ErrOption, uri)
	}
	paced, err := c.Bool("pace", true)
	if err != nil {
		return nil, err
	}
	pids, err := processes(c.Options)
	if err != nil {
		return nil, err
	}
	conn, err := net.DialTimeout(network, address, 5*time.Second)
	if err != nil {
		return nil, fmt.Errorf("no service at %s: %w", uri, err)
	}
	s := newStream(conn, paced, pids)
	if err = s.sync(); err == nil {
		s.program, s.model, err = s.info.choose(c.Keyword, c.Options["name"])
	}
	if err == nil && !paced && s.program.dropsAudio() {
		err = fmt.Errorf("%w: pace=false: wyoming-openwakeword 1.x loses audio that comes faster than real time", engines.ErrOption)
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}
