package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/stats"
)

// The table and the page open with the same answer, and say the same caveats.

// best is the first of the ranking or, when all are over the target, the nearest to it.
// A model that the device cannot load gives way to a fair one that it can.
func best(ranked []metrics.Advice) metrics.Advice {
	usable := slices.IndexFunc(ranked, func(a metrics.Advice) bool { return !a.NeedsConversion && fair(a) })
	if ranked[0].NeedsConversion && usable >= 0 {
		return ranked[usable]
	}
	if !ranked[0].OverTarget {
		return ranked[0]
	}
	return slices.MinFunc(ranked, func(a, b metrics.Advice) int {
		return cmp.Compare(a.Worst().FalseAlarmsPerHour, b.Worst().FalseAlarmsPerHour)
	})
}

// deaf reports whether a setting missed every recording in every condition.
func deaf(a metrics.Advice) bool { return a.MissRate != nil && *a.MissRate == 1 }

// poor reports whether a setting missed most recordings in every condition.
func poor(a metrics.Advice) bool {
	return a.MissRate != nil && !slices.ContainsFunc(a.Conditions, func(c metrics.ConditionForecast) bool { return *c.MissRate <= 0.5 })
}

// fair reports whether a setting is worth using: it is neither over the target nor poor.
func fair(a metrics.Advice) bool { return !a.OverTarget && !poor(a) }

// unswept reports whether an engine ran at one setting, so that none was chosen.
func unswept(r *metrics.Results, engine string) bool {
	c := r.CurveOf(engine, r.Conditions[0].Name)
	return len(c.Points)+len(c.NotStarted) == 1
}

// pasted is nil unless the engine that the answer names has lines to paste.
func pasted(r *metrics.Results) *metrics.Advice {
	ranked := r.AdviceAt(r.RankedAt)
	if len(ranked) == 0 || best(ranked).Config == "" || deaf(best(ranked)) {
		return nil
	}
	return new(best(ranked))
}

// rules names the software that the engines were scored as. It is empty for piwwbench's own rule.
func rules(r *metrics.Results) string {
	var upstreams []string
	for _, e := range r.Engines {
		if e.Rule != nil && !slices.Contains(upstreams, e.Rule.Upstream) {
			upstreams = append(upstreams, e.Rule.Upstream)
		}
	}
	if len(upstreams) == 0 {
		return ""
	}
	return fmt.Sprintf("Scored by the trigger rule of %s (--deploy %s).", list(upstreams, "and"), r.Options.Deploy)
}

// answer says which engine to use and at what setting, what to expect of it, and how sure its lead is.
func answer(r *metrics.Results) []string {
	ranked := r.AdviceAt(r.RankedAt)
	if len(ranked) == 0 {
		return nil
	}
	sentences := recommendation(r, ranked)
	if first := ranked[0]; first.NeedsConversion && first.Rank > 0 && fair(first) {
		sentences = append(sentences, fmt.Sprintf("%s ranks first, with %s missed, but the device cannot load it until it is converted to .tflite.", first.Engine, percent(*first.MissRate)))
	}
	if hasSyntheticKeywords(r) {
		sentences = append(sentences, "These figures rest on synthetic voices. People's will give other miss rates, and perhaps another ranking.")
	}
	return sentences
}

func hasSyntheticKeywords(r *metrics.Results) bool {
	_, synthetic := r.Corpus.Listed(dataset.Positives)
	return synthetic > 0
}

func recommendation(r *metrics.Results, ranked []metrics.Advice) []string {
	best := best(ranked)
	checkTheWord := fmt.Sprintf("Check that the models and the recordings are both of “%s”.", r.Keyword)
	switch {
	case best.MissRate == nil && len(ranked) > 1:
		return []string{
			"The table gives each engine's setting and its false alarms.",
			"Without recordings of the word, the run cannot say which engine hears it best, or hears it at all.",
		}
	case best.OverTarget:
		return []string{
			fmt.Sprintf("No engine stays within %s. The nearest is %s at setting %s.", alarmRate(r.RankedAt), best.Engine, setting(best.Setting)),
			expectation(best),
		}
	case deaf(best):
		return []string{
			fmt.Sprintf("No engine heard any of the recordings at a setting that stays within %s.", alarmRate(r.RankedAt)),
			checkTheWord,
		}
	case poor(best):
		return []string{
			fmt.Sprintf("The best is %s at setting %s, but it hears under half of the recordings in every condition.", best.Engine, setting(best.Setting)),
			expectation(best),
			checkTheWord,
		}
	}
	sentences := []string{fmt.Sprintf("Use %s at setting %s.", best.Engine, setting(best.Setting)), expectation(best)}
	if best.MissRate == nil {
		return append(sentences, "Without recordings of the word, the run cannot say how often it is missed.")
	}
	if sentence := lead(r, ranked); sentence != "" && best.Engine == ranked[0].Engine && !hasSyntheticKeywords(r) {
		sentences = append(sentences, sentence)
	}
	return sentences
}

func expectation(a metrics.Advice) string {
	alarms := fmt.Sprintf("to wake by mistake at most %s times in an hour of sound like the background.", number(a.FalseAlarmsUpper))
	if !a.Assured && a.Worst().FalseAlarms > 0 {
		alarms = fmt.Sprintf("to wake by mistake about %s times in an hour of sound like the background, and perhaps %s.", rough(a.Worst().FalseAlarmsPerHour), number(a.FalseAlarmsUpper))
	}
	if a.MissRate == nil {
		return "Expect it " + alarms
	}
	misses := fmt.Sprintf("%s of the time (%s)", percent(*a.MissRate), percentRange(*a.MissRateInterval))
	hardest := slices.MaxFunc(a.Conditions, func(x, y metrics.ConditionForecast) int { return cmp.Compare(*x.MissRate, *y.MissRate) })
	if *hardest.MissRate > *a.MissRate {
		misses += fmt.Sprintf(", or %s in the hardest condition (%s)", percent(*hardest.MissRate), hardest.Condition)
	}
	return "Expect it to miss the word " + misses + ", and " + alarms
}

// lead is empty when there is nothing to set the first engine against.
func lead(r *metrics.Results, ranked []metrics.Advice) string {
	var level []string
	var tested int
	for _, c := range r.Contrasts {
		if c.Better == ranked[0].Engine {
			tested++
			if !c.Separated {
				level = append(level, c.Worse)
			}
		}
	}
	switch {
	case len(level) > 0:
		return fmt.Sprintf("The data cannot separate it from %s, so its lead may be chance.", some(level, "or"))
	case tested > 0:
		return "Its lead is more than chance."
	case len(ranked) > 1 && ranked[1].OverTarget:
		return "No other engine stays within the target."
	case len(ranked) > 1:
		return "Where two intervals overlap, the difference may be chance."
	}
	return ""
}

// caveats says each thing that qualifies the advice once, with the engines that it holds for.
func caveats(r *metrics.Results) (sentences []string) {
	ranked := r.AdviceAt(r.RankedAt)
	if len(ranked) == 0 {
		return nil
	}
	// say takes the text that names an engine, which is empty if the caveat is not about it.
	say := func(format string, name func(metrics.Advice) string) {
		var names []string
		for _, a := range ranked {
			if text := name(a); text != "" {
				names = append(names, text)
			}
		}
		if len(names) > 0 {
			sentences = append(sentences, fmt.Sprintf(format, some(names, "and")))
		}
	}
	those := func(holds func(metrics.Advice) bool) func(metrics.Advice) string {
		return func(a metrics.Advice) string {
			if holds(a) {
				return a.Engine
			}
			return ""
		}
	}
	if sentence := shortBackground(r); sentence != "" {
		sentences = append(sentences, sentence)
	}
	say("Only one setting was measured for %s, so another may do better.",
		those(func(a metrics.Advice) bool { return unswept(r, a.Engine) }))
	say("No setting assures the target for %s. The one with the fewest false alarms is shown.",
		those(func(a metrics.Advice) bool { return !a.Assured && a.Worst().FalseAlarms > 0 && !unswept(r, a.Engine) }))
	say("This targeted sweep did not run the setting for %s on all its background, so some false alarms are a more sensitive setting's. Run its bench command again.",
		those(func(a metrics.Advice) bool {
			return slices.ContainsFunc(a.Conditions, func(c metrics.ConditionForecast) bool { return c.Inferred })
		}))
	say("Too many false alarms put %s last, whatever the misses.",
		those(func(a metrics.Advice) bool { return a.OverTarget && !ranked[0].OverTarget && a.Rank > 0 }))
	say("The sweep ends at the setting for %s: a more sensitive one may miss less.",
		those(func(a metrics.Advice) bool {
			return a.EndOfSweep == metrics.MostSensitive && a.Worst().FalseAlarmsPerHour <= a.Target
		}))
	say("The sweep ends at the setting for %s: a less sensitive one may have fewer false alarms.",
		those(func(a metrics.Advice) bool {
			return a.EndOfSweep == metrics.LeastSensitive || a.EndOfSweep != "" && a.Worst().FalseAlarmsPerHour > a.Target
		}))
	say("A less sensitive setting missed no more of these recordings for %s. It may miss more of others.", func(a metrics.Advice) string {
		if a.AsGood == nil {
			return ""
		}
		return fmt.Sprintf("%s (%s)", a.Engine, setting(*a.AsGood))
	})
	say("The default setting was not measured for %s: add it to setting= to see what it gives.", func(a metrics.Advice) string {
		if usual := r.EngineOf(a.Engine).DefaultSetting; usual != nil && a.Default == nil {
			return fmt.Sprintf("%s (%s)", a.Engine, setting(*usual))
		}
		return ""
	})
	for _, a := range ranked {
		if need := tooSlow(r, a.Engine); need > 0 {
			sentences = append(sentences, fmt.Sprintf("%s cannot keep up: it needs %.2f s for each second of audio, so on a microphone it answers later and later.", a.Engine, need))
		}
	}
	if sentence := noRoomNote(r); sentence != "" {
		sentences = append(sentences, sentence)
	}
	return sentences
}

// shortBackground explains the targets that no setting could assure.
func shortBackground(r *metrics.Results) string {
	var targets, hours []string
	for _, a := range r.Advice {
		if a.Engine == r.Advice[0].Engine && a.HoursNeeded > 0 {
			targets = append(targets, fmt.Sprint(a.Target))
			hours = append(hours, rough(a.HoursNeeded))
		}
	}
	if targets == nil {
		return ""
	}
	best := stats.Alarms{Hours: r.Corpus.BackgroundSeconds / 3600}
	return fmt.Sprintf("%s of background cannot assure a target of %s per hour: that takes %s hours. "+
		"A setting with no false alarm in it assures %s per hour.",
		length(r.Corpus.BackgroundSeconds), list(targets, "or"), list(hours, "or"), number(best.Upper()))
}

// tooSlow is the most seconds that an engine needed for one of audio, or 0 if it keeps up with a microphone.
func tooSlow(r *metrics.Results, engine string) (need float64) {
	for _, c := range r.Curves {
		if c.Engine == engine && c.Detail != nil {
			need = max(need, c.Detail.TooSlow)
		}
	}
	return need
}

// assurance says in a word or two how far a setting's false alarms can be trusted.
func assurance(a metrics.Advice) string {
	switch {
	case a.Assured:
		return "assured"
	case a.OverTarget:
		return "over the target"
	}
	return "not assured"
}

var specField = regexp.MustCompile(`(?s)(?:\\.|[^,])+`)

// engineFlag is the flag that runs an engine at one setting, quoted for a shell.
func engineFlag(spec string, at float64) string {
	name, rest, _ := strings.Cut(spec, ":")
	fields := slices.DeleteFunc(specField.FindAllString(rest, -1), func(field string) bool { return strings.HasPrefix(field, "setting=") })
	return "--engine " + plain.Word(name+":"+strings.Join(append(fields, "setting="+setting(at)), ","))
}
