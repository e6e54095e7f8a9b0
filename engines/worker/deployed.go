package worker

import (
	"context"
	"fmt"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/metrics/trigger"
)

// describeDeployed describes the engine as a target runs it, with its voice detector.
func (e *Engine) describeDeployed(ctx context.Context, opts Options) error {
	target := opts.Deploy
	config, voiceConfig, err := deploy.Configure(target, e.Spec.Name, e.config)
	if err != nil {
		return err
	}
	e.config = config
	if err := e.describe(ctx, opts.describers); err != nil {
		return err
	}
	var voiceInfo *engines.Info
	if voiceConfig != nil {
		spec := engines.Spec{Name: e.Spec.Name, Options: voiceConfig.Options}
		e.Voice = &Engine{Label: "the voice detector", Spec: spec, config: *voiceConfig, timeout: e.timeout}
		if err := e.Voice.describe(ctx, opts.describers); err != nil {
			return fmt.Errorf("its voice detector: %w", err)
		}
		voiceInfo = &e.Voice.Info
	}
	e.Rule, err = deploy.Rule(target, e.Spec, &e.Info, voiceInfo)
	return err
}

// Model returns the engine without its deployed rule. Its steps are then what that rule is applied to.
func (e *Engine) Model() *Engine {
	model := *e
	model.Rule = nil
	model.Voice = nil
	return &model
}

// Floor is the setting at which a model gives all the steps that a rule needs at another.
func (e *Engine) Floor(setting float64) float64 {
	if e.Info.Network != nil {
		return 0
	}
	return setting
}

// Debouncer turns the engine's steps into detections. Under a deployed rule they are detections already.
func (e *Engine) Debouncer() *trigger.Debouncer {
	if e.Rule != nil {
		return trigger.Rule{}.Start()
	}
	return trigger.Standard.Start()
}

// A ruling applies a deployed rule to a session's steps.
type ruling struct {
	rule     *trigger.Deployed
	detector *trigger.Detector
	// voice is nil without a voice detector, and heard is its latest scores.
	voice *Session
	heard trigger.Stream
	fed   int64
}

func (e *Engine) startRuling(ctx context.Context, setting float64) (r *ruling, err error) {
	r = &ruling{rule: e.Rule, detector: e.Rule.Start(setting)}
	if e.Voice != nil {
		r.voice, err = e.Voice.Start(ctx, e.Voice.Floor(e.Rule.Voice.Threshold))
	}
	return r, err
}

// apply leaves only the detections among the steps that the model gave for some samples.
func (r *ruling) apply(samples []int16, out *Output) error {
	if r.voice != nil {
		spoken, err := r.voice.Feed(samples)
		if err != nil {
			return fmt.Errorf("its voice detector: %w", err)
		}
		r.heard.Forget(r.fed - r.rule.Memory())
		for _, step := range spoken.Steps {
			r.heard.Add(step.End, step.Score)
		}
		out.CPU += spoken.CPU
	}
	r.fed += int64(len(samples))
	if r.rule.Window > 0 {
		out.MaxScore = 0 // it is of the outputs, and not of their means
	}
	var detections []Step
	for _, step := range out.Steps {
		if r.detector.Next(step.End, step.Score, r.heard) {
			detections = append(detections, Step{End: step.End, Score: r.detector.Score()})
		}
		out.MaxScore = max(out.MaxScore, r.detector.Score())
	}
	out.Steps = detections
	return nil
}

func (r *ruling) close() {
	if r != nil && r.voice != nil {
		r.voice.Close()
	}
}
