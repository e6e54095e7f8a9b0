package config

import (
	"path/filepath"

	"github.com/piwwbench/piwwbench/cmd/piwwbench/internal/options"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// resolve makes paths independent of the working folder, so that the service and a shell read a file alike.
func (c *Config) resolve(dir string) {
	b := base(dir)
	c.StateDir, c.Web.ConfigFile = b.path(c.StateDir), b.path(c.Web.ConfigFile)
	if w := c.Watch; w != nil {
		each(b.recording, w.Replay)
		each(b.spec, w.Engines)
		if l := w.Listener; l != nil {
			l.Engine, l.MycroftConf = b.spec(l.Engine), b.path(l.MycroftConf)
			each(b.spec, l.Verifiers)
		}
	}
	for _, j := range c.Jobs {
		each(b.spec, j.engines())
		if o := j.Bench; o != nil {
			each(b.path, o.Positives, o.Background, o.Noise, o.Negatives)
			o.MycroftConf = b.path(o.MycroftConf)
		}
		if o := j.Baseline; o != nil {
			o.Run = b.path(o.Run)
		}
		if o := j.Check; o != nil {
			each(b.path, o.Scenarios)
			o.WakeAudio, o.MycroftConf, o.MicFolder = b.path(o.WakeAudio), b.path(o.MycroftConf), b.path(o.MicFolder)
		}
		if o := j.Profile; o != nil {
			each(b.path, o.Audio)
		}
	}
}

// each replaces the items of the lists.
func each(change func(string) string, lists ...[]string) {
	for _, list := range lists {
		for i := range list {
			list[i] = change(list[i])
		}
	}
}

// A base is the folder that relative paths start at.
type base string

func (b base) path(p string) string {
	p = disk.ExpandHome(p)
	if p == "" || filepath.IsAbs(p) {
		return p
	}
	return filepath.Join(string(b), p)
}

func (b base) recording(p string) string {
	if p == options.Sample {
		return p
	}
	return b.path(p)
}

func (b base) spec(text string) string {
	spec, err := engines.ParseSpec(text)
	if err != nil {
		return text
	}
	return spec.RelativeTo(string(b)).String()
}
