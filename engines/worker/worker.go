// Package worker runs engines in processes of their own, called workers.
//
// Native libraries abort, hang, print and keep global state, so every stream
// gets a fresh process, which also makes CPU and memory attributable. That
// process is this same program started again, and so knows the engines that
// it registers from init. [Prepare] finds out whether an engine can run, and a
// [Session] is one stream of audio through one worker.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// Main must come first in main or TestMain of a program that runs engines. In
// a worker it serves and exits; in any other process it returns at once.
func Main() { child.Main() }

// Options apply to all the workers of a run. The zero value has the defaults.
type Options struct {
	// Home is the folder that engines are installed under: by default
	// $PIWWBENCH_HOME, or else piwwbench in the XDG data folder.
	Home string
	// Timeout is how long an engine may take to load, or over one second of
	// audio, before it is killed: by default 30 s.
	Timeout time.Duration
	// Deploy names the software whose trigger rule applies, in place of piwwbench's own. See package deploy.
	Deploy string

	// describers is nil unless a choice among many is being made.
	describers describers
}

// DefaultTimeout is how long an engine may take to load, or over one second of audio.
const DefaultTimeout = 30 * time.Second

// An Engine is a spec and a keyword that have been found to have a model.
// It is safe for concurrent use.
type Engine struct {
	// Label is the engine's name in results.
	Label string
	Spec  engines.Spec
	Info  engines.Info
	// Rule is nil unless the engine is deployed. Its sessions' steps are then that rule's detections. Voice is the rule's voice detector, if any.
	Rule  *trigger.Deployed
	Voice *Engine

	config  engines.Config
	timeout time.Duration
	secrets []string
	live    bool
	// primed is set by Primed.
	primed bool
}

func newEngine(spec engines.Spec, keyword string, opts Options) *Engine {
	config := engines.Config{Keyword: engines.NormalKeyword(keyword), Home: cmp.Or(opts.Home, disk.Home()), Options: spec.Options}
	return &Engine{Label: cmp.Or(spec.Label, spec.Name), Spec: spec, config: config, timeout: cmp.Or(opts.Timeout, DefaultTimeout)}
}

// Prepare describes an engine, in a worker. Each of its knobs may have one value.
func Prepare(ctx context.Context, spec engines.Spec, keyword string, opts Options) (*Engine, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	if err := deploy.Check(opts.Deploy); err != nil {
		return nil, err
	}
	variants, err := deploy.Variants(opts.Deploy, spec)
	if err != nil {
		return nil, err
	}
	if len(variants) > 1 {
		return nil, fmt.Errorf("%w: here each knob takes one value", engines.ErrOption)
	}
	e := newEngine(variants[0].Spec, keyword, opts)
	if d, _ := engines.Lookup(spec.Name); d.Secrets != nil {
		e.secrets = d.Secrets(e.config)
	}
	if opts.Deploy == "" {
		err = e.describe(ctx, opts.describers)
	} else {
		err = e.describeDeployed(ctx, opts)
	}
	if err != nil {
		return nil, err
	}
	if e.Info.NoSetting != "" && len(spec.Settings) > 0 && !slices.Equal(spec.Settings, e.Info.Sweep) {
		return nil, fmt.Errorf("%w: it takes no setting: %s", engines.ErrOption, e.Info.NoSetting)
	}
	return e, nil
}

// Keyword is the word that it listens for.
func (e *Engine) Keyword() string { return e.config.Keyword }

// Live returns the engine for audio that already comes in real time. Its sessions
// never hold audio back, which would turn a backlog or a fast sound card into lasting lag.
func (e *Engine) Live() *Engine {
	live := *e
	live.live = true
	return &live
}

// Primed returns the engine for audio that has no lead of its own. If it has a Memory, it starts on that much silence.
func (e *Engine) Primed() *Engine {
	primed := *e
	primed.primed = true
	return &primed
}

// Inventory asks an engine what it has installed, in a worker.
func Inventory(ctx context.Context, name string, opts Options) (engines.Inventory, error) {
	p, reply, err := newEngine(engines.Spec{Name: name}, "", opts).begin(ctx, opening{Action: actionInventory})
	if err == nil {
		p.Stop()
	}
	return reply.Inventory, err
}

func (e *Engine) begin(ctx context.Context, request opening) (*child.Process, opened, error) {
	var reply opened
	p, err := child.Start(ctx, role)
	if err != nil {
		return nil, reply, err
	}
	request.Engine, request.Config = e.Spec.Name, e.config
	err = e.exchange(p, request, &reply, &reply.Failure)
	if err == nil && request.MeasureMemory {
		err = e.exchange(p, block{PCM: make([]byte, 2*audio.SampleRate)}, &reply, &reply.Failure)
	}
	if err != nil {
		return nil, reply, err
	}
	return p, reply, nil
}

// exchange makes one round trip. After an error the worker has been stopped.
func (e *Engine) exchange(p *child.Process, request, reply any, reported **failure) error {
	err := p.Send(request, e.timeout)
	if err == nil {
		err = p.Receive(reply, e.timeout)
	}
	if err == nil && *reported == nil {
		return nil
	}
	p.Stop()
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return explain(err, *reported, p.Printed(), e.secrets)
}

// PrepareText is [Prepare] for a test, which gives the spec as text with at most one setting.
func PrepareText(ctx context.Context, text, keyword string) (*Engine, float64, error) {
	spec, err := engines.ParseSpec(text)
	if err != nil {
		return nil, 0, err
	}
	e, err := Prepare(ctx, spec, keyword, Options{})
	if err != nil {
		return nil, 0, fmt.Errorf("preparing %s: %w", text, err)
	}
	setting, err := e.Setting()
	return e, setting, err
}

// Setting is the one setting to use where there is no sweep.
func (e *Engine) Setting() (float64, error) {
	switch len(e.Spec.Settings) {
	case 0:
		return e.Info.DefaultSetting, nil
	case 1:
		return e.Spec.Settings[0], nil
	}
	return 0, fmt.Errorf("%s: this command takes one setting, not %d", e.Label, len(e.Spec.Settings))
}
