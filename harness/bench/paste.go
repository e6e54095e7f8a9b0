package bench

import (
	"strings"

	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/metrics"
)

// describeModels records a deployed engine's files, so that lines to paste can be written from the results alone.
func describeModels(described *metrics.Engine, e *worker.Engine) {
	if e.Rule == nil {
		return
	}
	described.Model = (*metrics.Model)(deploy.ModelOf(e.Spec, e.Info, false))
	if e.Voice != nil {
		described.VoiceModel = (*metrics.Model)(deploy.ModelOf(e.Spec, e.Voice.Info, true))
	}
}

// addLines gives the advice for each deployed engine its lines to paste.
func addLines(r *metrics.Results) {
	measured := map[string]deploy.Measured{}
	for _, e := range r.Engines {
		name, _, _ := strings.Cut(e.Spec, ":")
		measured[e.Engine] = deploy.Measured{
			Engine: name, Keyword: r.Keyword, Options: e.Options, Rule: e.Rule,
			Model: (*deploy.Model)(e.Model), Voice: (*deploy.Model)(e.VoiceModel),
		}
	}
	for i, a := range r.Advice {
		if m := measured[a.Engine]; m.Rule != nil {
			r.Advice[i].Config = deploy.Lines(m, a.Setting)
			r.Advice[i].NeedsConversion = deploy.NeedsConversion(m)
		}
	}
}
