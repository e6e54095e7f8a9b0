package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
)

// curveOf, targetAt and pointAt return a zero value for what is not there.
func curveOf(r *metrics.Results, engine, condition string) metrics.Curve {
	return find(r.Curves, func(c metrics.Curve) bool { return c.Engine == engine && c.Condition == condition })
}

func targetAt(c metrics.Curve, target float64) metrics.Target {
	return find(c.Targets, func(t metrics.Target) bool { return t.Target == target })
}

func pointAt(c metrics.Curve, setting float64) metrics.Point {
	return find(c.Points, func(p metrics.Point) bool { return p.Setting == setting })
}

func find[T any](values []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(values, match); i >= 0 {
		found = values[i]
	}
	return found
}

// contenders are the curves of a condition that reach the ranked target, best first.
func contenders(r *metrics.Results, condition string) []metrics.Curve {
	return slices.DeleteFunc(r.CurvesIn(condition), func(c metrics.Curve) bool { return !targetAt(c, r.RankedAt).Reached() })
}

// leader names the engines that miss least in a condition.
func leader(r *metrics.Results, condition string) string {
	curves := contenders(r, condition)
	if len(curves) == 0 {
		return fmt.Sprintf("No engine stays within %s at any setting that was measured.", alarmRate(r.RankedAt))
	}
	t := targetAt(curves[0], r.RankedAt)
	var tied []string
	for _, c := range curves {
		if c.Rank == curves[0].Rank {
			tied = append(tied, c.Engine)
		}
	}
	switch {
	case len(tied) > 1:
		return fmt.Sprintf("%s miss least: %s each.", list(tied, "and"), percent(*t.MissRate))
	case len(curves) > 1:
		return fmt.Sprintf("%s misses least: %s at setting %s.", tied[0], percent(*t.MissRate), setting(*t.Setting))
	case len(r.CurvesIn(condition)) > 1:
		return fmt.Sprintf("Only %s stays within the target. It misses %s at setting %s.", tied[0], percent(*t.MissRate), setting(*t.Setting))
	}
	return fmt.Sprintf("%s misses %s at setting %s.", tied[0], percent(*t.MissRate), setting(*t.Setting))
}

// separation says which differences may be chance: between the leader and any
// other engine, and between neighbours in rank. It says nothing of pairs that were not tested.
func separation(r *metrics.Results, condition string, show func(label string) string) []string {
	curves := contenders(r, condition)
	contrast := func(better, worse int) (tested, separated bool) {
		i := slices.IndexFunc(r.Contrasts, func(c metrics.Contrast) bool {
			return c.Condition == condition && c.Better == curves[better].Engine && c.Worse == curves[worse].Engine
		})
		return i >= 0, i >= 0 && r.Contrasts[i].Separated
	}
	var level, neighbours, sentences []string
	behind, lastBehind := 0, false
	for i := 1; i < len(curves); i++ {
		tested, separated := contrast(0, i)
		if separated {
			behind++
		} else if tested {
			level = append(level, show(curves[i].Engine))
		}
		// Two engines that are both level with the leader have been named already.
		if compared, apart := contrast(i-1, i); i > 1 && compared && !apart && (separated || lastBehind) {
			neighbours = append(neighbours, show(curves[i-1].Engine)+" from "+show(curves[i].Engine))
		}
		lastBehind = separated
	}
	if len(level) > 0 {
		sentences = append(sentences, fmt.Sprintf("The data cannot separate %s from %s: the difference may be chance.", show(curves[0].Engine), list(level, "or")))
	} else if behind > 0 && behind == len(curves)-1 {
		sentences = append(sentences, fmt.Sprintf("The lead of %s is more than chance.", show(curves[0].Engine)))
	}
	if len(neighbours) > 0 {
		sentences = append(sentences, fmt.Sprintf("Further down, the data cannot separate %s.", strings.Join(neighbours, ", nor ")))
	}
	return sentences
}

// elsewhere warns of a curve's setting that was found to break the target in another condition, since a device has one setting for all.
func elsewhere(r *metrics.Results, c metrics.Curve) string {
	t := targetAt(c, r.RankedAt)
	if !t.Reached() {
		return ""
	}
	var over []string
	for _, other := range r.Conditions {
		if p := pointAt(curveOf(r, c.Engine, other.Name), *t.Setting); p.FalseAlarmsPerHour > r.RankedAt {
			over = append(over, fmt.Sprintf("%s (%s per hour)", other.Name, number(p.FalseAlarmsPerHour)))
		}
	}
	if len(over) == 0 {
		return ""
	}
	return fmt.Sprintf("At setting %s, %s has too many false alarms in %s.", setting(*t.Setting), c.Engine, list(over, "and"))
}

var specField = regexp.MustCompile(`(?s)(?:\\.|[^,])+`)

// engineFlag is the flag that runs an engine at one setting, quoted for a shell.
func engineFlag(spec string, at float64) string {
	name, rest, _ := strings.Cut(spec, ":")
	fields := slices.DeleteFunc(specField.FindAllString(rest, -1), func(field string) bool { return strings.HasPrefix(field, "setting=") })
	return "--engine " + plain.Word(name+":"+strings.Join(append(fields, "setting="+setting(at)), ","))
}

// tooSlow is empty for an engine that keeps up with a microphone.
func tooSlow(c metrics.Curve) string {
	if c.Detail == nil || c.Detail.TooSlow == 0 {
		return ""
	}
	return fmt.Sprintf("%s cannot keep up: it needs %.2f s for each second of audio, so on a microphone it answers later and later.", c.Engine, c.Detail.TooSlow)
}
