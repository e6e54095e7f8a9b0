package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics"
)

// NoListener leaves out the curves of listeners when it is the only one of [CompareOptions.Listeners].
const NoListener = "none"

// A curveKey tells a run's curves apart. listener is empty for an engine by itself.
type curveKey struct{ engine, listener, condition string }

func (k curveKey) label() string { return metrics.CurveLabel(k.engine, k.listener) }

func (k curveKey) String() string { return fmt.Sprintf("%s (%s)", k.label(), k.condition) }

// curves lists those of the engines by themselves, and then those through listeners.
func (f *comparedRun) curves() (keys []curveKey) {
	for _, c := range f.Curves {
		keys = append(keys, curveKey{c.Engine, "", c.Condition})
	}
	for _, o := range f.Openings {
		if k := (curveKey{o.Engine, o.Listener, o.Condition}); !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return keys
}

// allows reports whether a name is among those chosen. Choosing none allows all.
func allows(chosen []string, name string) bool {
	return len(chosen) == 0 || slices.Contains(chosen, name)
}

// expand reads the names of conditions as bench does. One that it cannot read is left for choose to refuse.
func (f *comparedRun) expand(specs []string) (names []string) {
	hasNoise := slices.ContainsFunc(f.Corpus.Datasets, func(d metrics.Dataset) bool { return d.Role == string(dataset.Noise) })
	conditions, _, err := effect.Expand(specs, hasNoise)
	if err != nil {
		return specs
	}
	for _, c := range conditions {
		names = append(names, c.String())
	}
	return names
}

// choose returns the curves that the options name, and the label that each of their engines has in the new run.
func (f *comparedRun) choose(opts CompareOptions) (keys []curveKey, partners map[string]string, err error) {
	keys = f.curves()
	if len(keys) == 0 {
		return nil, nil, fmt.Errorf("%s has no curve to compare with, because all its engines failed", f.Dir)
	}
	var labels, conditions []string
	listeners := []string{NoListener}
	for _, k := range keys {
		labels = append(labels, k.engine)
		conditions = append(conditions, k.condition)
		if k.listener != "" {
			listeners = append(listeners, k.listener)
		}
	}
	if err := f.checkNames("condition", opts.Conditions, conditions); err != nil {
		return nil, nil, err
	}
	if err := f.checkNames("listener", opts.Listeners, listeners); err != nil {
		return nil, nil, err
	}
	if partners, err = f.partners(opts.Engines, labels); err != nil {
		return nil, nil, err
	}
	keys = slices.DeleteFunc(keys, func(k curveKey) bool {
		_, named := partners[k.engine]
		return !named || !allows(opts.Conditions, k.condition) || k.listener != "" && !allows(opts.Listeners, k.listener)
	})
	return keys, partners, nil
}

func (f *comparedRun) checkNames(kind string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no curve of the %s %q: choose from %s", f.Dir, kind, name, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
		}
	}
	return nil
}

// partners maps the labels that are named, or else all, to those of the new run.
func (f *comparedRun) partners(names, labels []string) (map[string]string, error) {
	if len(names) == 0 {
		names = labels
	}
	partners := map[string]string{}
	for _, name := range names {
		label, partner := splitPair(name, labels)
		if err := f.checkNames("engine", []string{label}, labels); err != nil {
			return nil, err
		}
		if earlier, named := partners[label]; named && earlier != partner {
			return nil, fmt.Errorf("%s is paired with both %s and %s: compare one at a time", label, earlier, partner)
		}
		partners[label] = partner
	}
	return partners, nil
}

// splitPair reads LABEL or OLD=NEW. A label may hold "=" itself, so the longest one that fits is taken.
func splitPair(name string, labels []string) (label, partner string) {
	if slices.Contains(labels, name) {
		return name, name
	}
	for i := strings.LastIndex(name, "="); i > 0; i = strings.LastIndex(name[:i], "=") {
		if slices.Contains(labels, name[:i]) {
			return name[:i], name[i+1:]
		}
	}
	return name, name
}

// A match is a curve of the old run and its counterpart in the new one.
type match struct{ before, after curveKey }

// matchCurves finds the counterpart of each chosen curve. It lists those that have none as missing.
func (c comparer) matchCurves() ([]match, error) {
	chosen, partners, err := c.before.choose(c.opts)
	if err != nil {
		return nil, err
	}
	if err := c.checkPartners(partners); err != nil {
		return nil, err
	}
	var matches []match
	available := c.after.curves()
	for _, k := range chosen {
		m := match{k, curveKey{partners[k.engine], k.listener, k.condition}}
		if slices.Contains(available, m.after) {
			matches = append(matches, m)
		} else {
			c.lack(c.whyMissing(m))
		}
	}
	if len(c.opts.Engines)+len(c.opts.Conditions)+len(c.opts.Listeners) > 0 {
		if all := len(c.before.curves()); all > len(chosen) {
			note(c.Comparison, "Only %d of the old run's %d curves were named.", len(chosen), all)
		}
		return matches, nil
	}
	for _, k := range available {
		if !slices.Contains(chosen, k) {
			note(c.Comparison, "%s is only in the new run.", k)
		}
	}
	return matches, nil
}

// checkPartners tells a mistake in the labels from an engine that has gone missing.
func (c comparer) checkPartners(partners map[string]string) error {
	var tried []string
	for _, e := range c.after.Engines {
		tried = append(tried, e.Engine)
	}
	for _, p := range slices.Concat(c.after.Failed, c.after.Absent) {
		tried = append(tried, p.Engine)
	}
	var common bool
	for label, partner := range partners {
		if partner != label {
			if err := c.after.checkNames("engine", []string{partner}, tried); err != nil {
				return err
			}
		}
		common = common || slices.Contains(tried, partner)
	}
	if !common && len(c.opts.Engines) == 0 {
		return fmt.Errorf("%s and %s have no engine label in common: give the two models one name with label=, or name the engines to compare as OLD=NEW", c.Old, c.New)
	}
	return nil
}

// whyMissing names the largest thing that the new run lacks: the engine, the listener or the condition.
func (c comparer) whyMissing(m match) metrics.Missing {
	for _, listener := range []string{"", m.before.listener} {
		missing := metrics.Missing{Engine: metrics.CurveLabel(m.before.engine, listener), Figure: metrics.FigureCurve}
		label := metrics.CurveLabel(m.after.engine, listener)
		for _, p := range slices.Concat(c.after.Failed, c.after.Absent) {
			if p.Engine == label {
				missing.Reason = p.Reason
				return missing
			}
		}
		if !slices.ContainsFunc(c.after.curves(), func(k curveKey) bool { return k.label() == label }) {
			missing.Reason = "it is only in the old run; if that is meant, name the curves to compare"
			return missing
		}
	}
	return metrics.Missing{
		Engine: m.before.label(), Condition: m.before.condition, Figure: metrics.FigureCurve,
		Reason: "the condition is only in the old run; if that is meant, name the conditions to compare",
	}
}
