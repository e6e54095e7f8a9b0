package scenario

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/piwwbench/piwwbench/harness/bus"
	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/harness/listener/python"
	"github.com/piwwbench/piwwbench/metrics"
)

func (o Options) checkPython() error {
	switch {
	case o.Python == "" && (len(o.Plugins) > 0 || o.Diff != ""):
		return errors.New("plug-ins and a difference are for installed listeners: give their Python too")
	case o.Python != "" && (o.Remote != nil || o.NewListener != nil):
		return errors.New("choose a Python or a bus, not both")
	case o.Diff == metrics.OnPort && len(o.Plugins) > 0:
		return errors.New("a port cannot load the device's plug-ins: leave them out, or compare with another Python")
	case slices.Contains(o.Plugins, python.OwnWakeWord) && (len(o.Engines) > 0 || o.ESPHomeYAML != "" || o.Worker.Deploy != ""):
		return errors.New("the device's own wake-word plug-in takes the place of an engine: give one of them")
	}
	return python.CheckOwn(o.Plugins)
}

func (o Options) implementation() string {
	switch {
	case o.Remote != nil:
		return metrics.OnBus
	case o.Python != "":
		return metrics.OnPython
	}
	return metrics.OnPort
}

// own lists the parts that are the device's own plug-ins in a scenario.
func (o Options) own(s *script) []string {
	set := map[string]bool{
		python.OwnWakeWord:  s.WakeAt != nil || s.Engines != nil,
		python.OwnVAD:       s.VAD != "",
		python.OwnVerifiers: s.Verifiers != nil,
		python.OwnSTT:       s.STT != "" || s.Transcripts != nil,
	}
	return slices.DeleteFunc(slices.Clone(o.Plugins), func(part string) bool { return set[part] })
}

// open starts the interpreters that the options name. A kind of listener that was asked for must be installed, and so must one at least.
func (p *ports) open(ctx context.Context, scenarios []*Scenario) (err error) {
	if p.opts.Python == "" {
		return nil
	}
	if p.python, err = python.Open(ctx, p.opts.Python); err != nil {
		return err
	}
	p.python.Timeout = p.opts.Worker.Timeout
	if p.opts.Diff != "" && p.opts.Diff != metrics.OnPort {
		if p.other, err = python.Open(ctx, p.opts.Diff); err != nil {
			return err
		}
		p.other.Timeout = p.opts.Worker.Timeout
	}
	if err := p.installed(p.opts.Listeners...); err != nil {
		return err
	}
	for _, s := range scenarios {
		for _, kind := range p.opts.kinds(&s.script) {
			if err = p.installed(kind); err == nil {
				return nil
			}
		}
	}
	return err
}

// installed refuses kinds of listener that one of the interpreters lacks.
func (p *ports) installed(kinds ...string) error {
	for _, install := range []*python.Install{p.python, p.other} {
		if install != nil && install.Require(kinds...) != nil {
			return install.Require(kinds...)
		}
	}
	return nil
}

func versionOf(install *python.Install, kind string) string {
	if install == nil {
		return listener.PortVersion(kind)
	}
	return install.Version(kind)
}

func (r *rig) newInstalled(config listener.Config, parts listener.Parts, b bus.Bus) (listener.Listener, error) {
	s := r.scenario
	opts := python.Options{MycroftConf: r.opts.mycroftConf(s), Keys: slices.Collect(maps.Keys(s.Config)), Own: r.opts.own(s)}
	if s.WakeAt != nil {
		// A scripted word need have no sound, so no default may put a VAD before it.
		opts.Keys = append(opts.Keys, "vad_pre_wake_enabled")
	}
	if slices.Contains(opts.Own, python.OwnWakeWord) {
		parts.Hotwords = parts.Hotwords[1:]
	}
	for _, part := range opts.Own {
		if part == python.OwnVerifiers && r.kind != listener.KindDinkum || part == python.OwnVAD && r.kind == listener.KindClassic {
			r.result.Notes = append(r.result.Notes, fmt.Sprintf("the %s listener has no use for the plug-in %s, so that is not tested here", r.kind, part))
		}
	}
	l, err := r.install.New(r.kind, config, parts, b, opts)
	if err != nil {
		return nil, err
	}
	if r.settings, err = l.Config(); err != nil {
		l.Close()
		return nil, err
	}
	r.settings.ChunkSize = config.ChunkSize
	return l, nil
}
