package main

// These panels are on both dashboards.

func (s scope) devices(height uint32) panel {
	return panel{
		title: "Status", width: 24, height: height,
		about: "A dash is a figure that the device does not report. Throttling is that of the last 10 minutes. " +
			"Cost figures of an emulated board say nothing about a real one.",
		body: s.grid(nil,
			column{title: "Scrape", expr: `up{job="piwwbench", ` + string(s) + `}`, states: upDown},
			column{title: "Board", labels: []string{"model", "arch"}, states: states{{"not emulated", "text"}, {"EMULATED", "orange"}},
				expr: s.metric("board_info", `emulated="true"`) + " or " + s.metric("board_info") + " * 0"},
			column{title: "Watch", labels: []string{"source"}, expr: s.watchState(), states: watchStates},
			column{title: "Last jobs", expr: "min by (device) (" + s.metric("job_last_run_success") + ")", states: verdicts},
			column{title: "Temperature", expr: s.metric("board_temperature_celsius"), unit: "celsius"},
			column{title: "Throttling", expr: s.throttled("10m"), states: throttling},
			column{title: "Running for", labels: []string{"version"}, unit: "s",
				expr: s.metric("build_info") + ` * on (device) group_left () (time() - process_start_time_seconds{job="piwwbench", ` + string(s) + `})`},
		),
	}
}

func (s scope) alerts() panel {
	return panel{
		title: "Alerts", width: 24, height: 5,
		about: "Alerts that are firing. This is also empty when Prometheus has not loaded rules.yml.",
		body: s.grid([]string{"alertname", "severity"}, column{
			title: "Firing", expr: `count by (device, alertname, severity) (ALERTS{alertname=~"Piwwbench.+", alertstate="firing", ` + string(s) + `})`,
		}),
	}
}

func (s scope) realTimeFactor(width uint32) panel {
	return panel{
		title: "Real-time factor", width: width, height: 8,
		about: "CPU time inside the engine over the length of the audio, for about the last minute. 1 is a whole core. " +
			"The watch's engines run side by side; a profile measures each alone.",
		body: chart("none", s.cost(s.engines("engine_real_time_factor", watched))).Min(0),
	}
}

func (s scope) temperature(width uint32) panel {
	return panel{
		title: "Temperature", width: width, height: 8, about: "Of the processor.",
		body: chart("celsius", line{s.metric("board_temperature_celsius"), "{{device}}"}),
	}
}

func (s scope) profiles() panel {
	of := func(name string) string { return s.engines(name, profiled) }
	return panel{
		title: "Cost in the latest profile", width: 24, height: 8,
		about: "Each engine running alone. Compare only rows with the same board, audio and pacing. " +
			"A warning means that throttling or other load spoiled the figures.",
		body: s.grid([]string{"engine", "runtime"},
			column{title: "Warnings", labels: []string{"audio", "paced", "emulated"},
				expr: of("engine_profile_warnings") + " * on (device, engine, runtime) group_left (audio, paced, emulated) " + of("engine_profile_info")},
			column{title: "Real-time factor", expr: of("engine_real_time_factor")},
			column{title: "Engine memory", expr: of("engine_memory_bytes"), unit: "decbytes"},
			column{title: "Peak RSS", expr: of("engine_resident_memory_bytes"), unit: "decbytes"},
			column{title: "Load time", expr: of("engine_load_seconds"), unit: "s"},
		),
	}
}

func (s scope) advice() panel {
	setting := s.engines("advice_setting")
	return panel{
		title: "Advice from the last benchmark", width: 24, height: 8,
		about: "The one setting for all conditions at each target of false alarms per hour (FA/h), and its mean miss rate with a 95% interval. " +
			"A target is assured when the 90% bound is within it. Compare only within a job and a target.",
		body: s.grid([]string{"job_name", "target", "engine", "runtime"},
			column{title: "Rank", expr: s.engines("advice_rank")},
			column{title: "Setting", expr: setting},
			column{title: "Miss rate", expr: s.engines("advice_miss_rate"), unit: "percentunit"},
			column{title: "At least", expr: s.engines("advice_miss_rate_lower"), unit: "percentunit"},
			column{title: "At most", expr: s.engines("advice_miss_rate_upper"), unit: "percentunit"},
			column{title: "FA/h at most", expr: s.engines("advice_false_alarms_per_hour_upper")},
			column{title: "Assured", expr: s.engines("advice_assured"), states: states{{"no", "orange"}, {"yes", "text"}}},
			column{title: "Speech", expr: setting + " * 0 + on (device, job_name) group_left () " + s.metric("bench_synthetic"),
				states: states{{"own data", "text"}, {"SYNTHETIC", "orange"}}},
		),
	}
}

func (s scope) accuracy() panel {
	reached := s.engines("bench_target_reached")
	ofJob := func(name string) string {
		return reached + " * 0 + on (device, job_name) group_left () " + s.metric(name)
	}
	return panel{
		title: "Accuracy in the last benchmark", width: 24, height: 10,
		about: "The lowest miss rate within each target of false alarms per hour (FA/h), with 95% intervals. Compare only within a job, " +
			"condition and target. Synthetic speech says nothing about people's, and a background that is too short cannot show the target.",
		body: s.grid([]string{"job_name", "condition", "target", "engine", "runtime"},
			column{title: "Reached", expr: reached, states: states{{"not reached", "red"}, {"yes", "text"}}},
			column{title: "Speech", expr: ofJob("bench_synthetic"), states: states{{"own data", "text"}, {"SYNTHETIC", "orange"}}},
			column{title: "Background", expr: s.engines("bench_target_flagged"), states: states{{"enough", "text"}, {"TOO SHORT", "orange"}}},
			column{title: "Miss rate", expr: s.engines("bench_miss_rate"), unit: "percentunit"},
			column{title: "At least", expr: s.engines("bench_miss_rate_lower"), unit: "percentunit"},
			column{title: "At most", expr: s.engines("bench_miss_rate_upper"), unit: "percentunit"},
			column{title: "FA/h", expr: s.engines("bench_false_alarms_per_hour")},
			column{title: "FA/h at most", expr: s.engines("bench_false_alarms_per_hour_upper")},
			column{title: "Keywords", expr: ofJob("bench_keywords")},
		),
	}
}

func (s scope) jobs() panel {
	state := func(name string) string { return s.metric("job_state", `state="`+name+`"`) }
	return panel{
		title: "Jobs", width: 24, height: 7,
		about: "A job that has not run has no verdict, and one without a schedule has no next run. " +
			"A pass against the baseline means that no regression was shown, not that there is none.",
		body: s.grid([]string{"job_name"},
			column{title: "State", expr: state("queued") + " + ignoring (state) 2 * " + state("running"),
				states: states{{"idle", "text"}, {"queued", "yellow"}, {"running", "blue"}}},
			column{title: "Last run", expr: s.metric("job_last_run_success"), states: verdicts},
			column{title: "Baseline", expr: s.metric("baseline_passed"), states: verdicts},
			column{title: "Scenarios", expr: "min by (device, job_name) (" + s.metric("scenario_passed") + ")", states: verdicts},
			column{title: "Took", expr: s.metric("job_last_run_duration_seconds"), unit: "s"},
			column{title: "Last success", expr: s.metric("job_last_success_timestamp_seconds") + " * 1000", unit: "dateTimeFromNow"},
			column{title: "Next run", expr: s.metric("job_next_run_timestamp_seconds") + " * 1000", unit: "dateTimeFromNow"},
		),
	}
}
