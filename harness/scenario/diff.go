package scenario

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/piwwbench/piwwbench/metrics"
)

// compare plays the scenario on another rig, and fails r's result if that goes otherwise.
func (r *rig) compare(ctx context.Context, other *rig) error {
	name := versionOf(other.install, r.kind) + " of " + r.opts.Diff
	if other.install == nil {
		name = "the port"
		// A port has no defaults of a release, so only its behaviour is compared.
		other.borrowed = &r.settings
	}
	var reference metrics.ScenarioResult
	if err := other.play(ctx, &reference); err != nil {
		return fmt.Errorf("there is nothing to compare with, since %s failed: %w", name, err)
	}
	diff := udiff.Unified(name, r.result.Version+" of "+r.opts.Python, transcript(reference), transcript(*r.result))
	if diff == "" {
		return nil
	}
	r.result.Reasons = append(r.result.Reasons, "it differs from "+name+":\n"+strings.TrimSpace(diff))
	for _, text := range other.settings.Differences(r.settings) {
		r.result.Notes = append(r.result.Notes, "their settings differ: here "+text)
	}
	return nil
}

// transcript has a line for each message and each call of STT, in the order of their times. It leaves
// out what is not behaviour: the session, and the name of the wake-word plug-in's class.
func transcript(r metrics.ScenarioResult) string {
	type line struct {
		seconds float64
		text    string
	}
	var lines []line
	for _, a := range r.STTAudio {
		lines = append(lines, line{a.Seconds, fmt.Sprintf("STT gets %.4f s of audio, with the CRC %08x", a.Length, a.CRC32)})
	}
	for _, m := range r.Messages {
		data, context := maps.Clone(m.Data), maps.Clone(m.Context)
		delete(data, "engine")
		delete(context, "session")
		lines = append(lines, line{m.Seconds, m.Type + " " + compact(data)})
		if len(context) > 0 {
			lines = append(lines, line{m.Seconds, "  context " + compact(context)})
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(a.seconds, b.seconds) })
	var b strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&b, "%7.3f s  %s\n", l.seconds, l.text)
	}
	return b.String()
}
