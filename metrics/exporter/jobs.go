package exporter

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/piwwbench/piwwbench/metrics"
)

func collectJobs(out sink, jobs []metrics.Job) {
	var profiles []*metrics.Profile
	for _, j := range jobs {
		// Prometheus keeps the label "job" for itself.
		out := out.with("job_name", j.Name)
		collectJob(out, j)
		if j.Bench != nil {
			collectBench(out, j.Bench)
		}
		if j.Comparison != nil {
			collectComparison(out, j.Comparison)
		}
		if j.Check != nil {
			collectCheck(out, j.Check)
		}
		if j.Profile != nil {
			profiles = append(profiles, j.Profile)
		}
	}
	collectProfiles(out, profiles)
}

func collectJob(out sink, j metrics.Job) {
	for _, state := range []string{metrics.JobIdle, metrics.JobQueued, metrics.JobRunning} {
		out.with("state", state).flag("job_state", "1 for the state that the job is in.", j.State == state)
	}
	out.gauge("job_progress_ratio", "Share of the running job that is done.", j.Progress)
	out.timestamp("job_next_run_timestamp_seconds", "When the job is next due.", j.Next)
	out.timestamp("job_last_success_timestamp_seconds", "When the job last finished without a failure.", j.LastSuccess)
	if !j.Finished.IsZero() {
		out.flag("job_last_run_success", "Whether the job's last run finished without a failure.", j.Error == "")
		out.gauge("job_last_run_duration_seconds", "How long the job's last run took.", j.Seconds)
	}
}

func collectBench(out sink, r *metrics.Results) {
	out.gauge("bench_keywords", "Keyword clips in the last benchmark.", float64(r.Corpus.Keywords))
	out.gauge("bench_background_seconds", "Background audio in the last benchmark.", r.Corpus.BackgroundSeconds)
	out.flag("bench_synthetic", "Whether the last benchmark had synthetic speech in it.", r.Corpus.Synthetic)
	runtimes := map[string]string{}
	for _, e := range r.Engines {
		runtimes[e.Engine] = e.Runtime
	}
	for _, a := range r.Advice {
		collectAdvice(out.with("engine", a.Engine, "runtime", runtimes[a.Engine], "target", strconv.FormatFloat(a.Target, 'f', -1, 64)), a)
	}
	if r.Corpus.Keywords == 0 {
		return // a curve's target is a miss rate
	}
	for _, c := range r.Curves {
		for _, t := range c.Targets {
			out := out.with("engine", c.Engine, "runtime", runtimes[c.Engine], "condition", c.Condition, "target", strconv.FormatFloat(t.Target, 'f', -1, 64))
			out.flag("bench_target_reached", "Whether any setting stayed within the target of false alarms per hour.", t.Reached())
			out.flag("bench_target_flagged", "Whether the background was too short to show the target.", t.Flagged)
			if t.Reached() {
				out.gauge("bench_miss_rate", "Lowest miss rate within the target of false alarms per hour.", *t.MissRate)
				out.gauge("bench_false_alarms_per_hour", "False alarms per hour at the setting for the target.", *t.FalseAlarmsPerHour)
				out.gauge("bench_setting", "The setting that gave the miss rate.", *t.Setting)
			}
			if i := t.MissRateInterval; i != nil {
				out.gauge("bench_miss_rate_lower", "Lower end of the miss rate's 95% interval.", i.Low)
				out.gauge("bench_miss_rate_upper", "Upper end of the miss rate's 95% interval.", i.High)
			}
			if v := t.FalseAlarmsUpper; v != nil {
				out.gauge("bench_false_alarms_per_hour_upper", "Upper end of the 95% interval of false alarms per hour.", *v)
			}
		}
	}
}

func collectAdvice(out sink, a metrics.Advice) {
	out.gauge("advice_setting", "The one setting to use in all conditions, for the target of false alarms per hour.", a.Setting)
	out.flag("advice_assured", "Whether the background assures the target at the advised setting.", a.Assured)
	out.gauge("advice_false_alarms_per_hour_upper", "One-sided 90% bound on false alarms per hour at the advised setting, in the worst condition.", a.FalseAlarmsUpper)
	if a.MissRate != nil {
		out.gauge("advice_rank", "The engine's place for the target, from 1.", float64(a.Rank))
		out.gauge("advice_miss_rate", "Mean miss rate over the conditions at the advised setting.", *a.MissRate)
		out.gauge("advice_miss_rate_lower", "Lower end of that miss rate's 95% interval.", a.MissRateInterval.Low)
		out.gauge("advice_miss_rate_upper", "Upper end of that miss rate's 95% interval.", a.MissRateInterval.High)
	}
	for _, c := range a.Conditions {
		out := out.with("condition", c.Condition)
		out.gauge("advice_condition_false_alarms_per_hour", "False alarms per hour at the advised setting, in one condition.", c.FalseAlarmsPerHour)
		if c.MissRate != nil {
			out.gauge("advice_condition_miss_rate", "Miss rate at the advised setting, in one condition.", *c.MissRate)
		}
	}
}

func collectComparison(out sink, c *metrics.Comparison) {
	const name, help = "baseline_regression", "Whether a figure of the last benchmark is worse than the baseline's."
	out.flag("baseline_passed", "Whether the last benchmark was no worse than the job's baseline.", c.Passed)
	for _, p := range c.Pairs {
		out := out.with("engine", p.Label(), "condition", p.Condition)
		out.with("figure", "misses").flag(name, help, p.Misses.Regressed)
		out.with("figure", "false_alarms").flag(name, help, p.FalseAlarms.Regressed)
		out.with("figure", "target").flag(name, help, p.TargetLost)
		if p.Negatives != nil {
			out.with("figure", "negatives").flag(name, help, p.Negatives.Regressed)
		}
	}
	for _, m := range c.Missing {
		// A comparison that names no figure lacks a whole engine.
		out.with("engine", m.Engine, "condition", m.Condition, "figure", "missing_"+cmp.Or(m.Figure, metrics.FigureCurve)).flag(name, help, true)
	}
	for _, cost := range c.Costs {
		out.with("engine", cost.Engine, "condition", "", "figure", cost.Figure).flag(name, help, cost.Regressed)
	}
}

// collectProfiles exports each engine's latest cost, whichever job measured it.
func collectProfiles(out sink, profiles []*metrics.Profile) {
	slices.SortStableFunc(profiles, func(a, b *metrics.Profile) int { return b.Finished.Compare(a.Finished) })
	seen := map[[2]string]bool{}
	for _, p := range profiles {
		for _, c := range p.Engines {
			key := [2]string{c.Engine.Engine, c.Runtime}
			if seen[key] {
				continue
			}
			seen[key] = true
			if !c.Measured.HasCost() {
				continue
			}
			out := out.with("engine", c.Engine.Engine, "runtime", c.Runtime, "source", "profile")
			out.with("audio", p.Audio, "paced", strconv.FormatBool(p.Paced), "emulated", strconv.FormatBool(p.Board.Emulated)).
				gauge("engine_profile_info", "Always 1, labelled with how the engine's latest profile was taken.", 1)
			out.gauge(factorName, factorHelp, c.RealTimeFactor)
			out.gauge(residentName, residentHelp, float64(c.PeakRSSBytes))
			out.gauge("engine_memory_bytes", "Peak C heap, live Go heap and mapped model files of the engine itself.", float64(c.EngineMemoryBytes))
			if c.Measured.HasTimes() {
				out.gauge("engine_load_seconds", "Time that the engine takes to load.", c.LoadSeconds)
			}
			out.gauge("engine_profile_warnings", "Number of things that spoiled the profile, such as throttling or other load.", float64(len(c.Warnings)))
		}
	}
}
