package main

import "github.com/grafana/grafana-foundation-sdk/go/common"

const estimated = " Prometheus estimates the counts from its samples, so they may be slightly off."

func device() page {
	const s = oneDevice
	return page{
		uid: deviceUID, title: "piwwbench device", about: "One device's engines, listeners, microphone, jobs and board.", scope: s,
		sections: []section{
			{"Now", []panel{s.devices(4), s.alerts()}},
			{"Engines on the watch", watchPanels(s)},
			{"In this room", roomPanels(s)},
			{"Benchmarks", benchPanels(s)},
			{"Listeners", listenerPanels(s)},
			{"Input", inputPanels(s)},
			{"Jobs", []panel{s.jobs(), {
				title: "Progress", width: 24, height: 6, about: "Of the job that is running. The watch pauses meanwhile.",
				body: chart("percentunit", line{
					s.metric("job_progress_ratio") + " and on (device, job_name) " + s.metric("job_state", `state="running"`) + " == 1", "{{job_name}}",
				}).Min(0).Max(1),
			}}},
			{"Board", boardPanels(s)},
		},
	}
}

func watchPanels(s scope) []panel {
	running := " and min_over_time(" + s.engines("engine_up") + "[$__rate_interval]) == 1"
	return []panel{s.realTimeFactor(8), {
		title: "CPU", width: 8, height: 8,
		about: "Share of one core that is spent inside the engine. There is a gap where the watch was paused, or the engine or its input was down.",
		body:  chart("percentunit", s.cost(s.listening(rate(s.engines("engine_cpu_seconds_total"))+running))).Min(0),
	}, {
		title: "Resident memory", width: 8, height: 8, about: "Of the engine's whole worker process. A profile gives the engine's own part.",
		body: chart("decbytes", s.cost(s.engines("engine_resident_memory_bytes", watched))).Min(0),
	}, {
		title: "Counts in the time range", width: 24, height: 6,
		about: "Detections in a replay are not those of a room. Frames are dropped when an engine is behind or restarting." + estimated,
		body: s.grid([]string{"engine", "runtime", "source"},
			column{title: "Audio heard", expr: total(s.engines("engine_audio_seconds_total")), unit: "s"},
			column{title: "Detections", expr: total(s.engines("engine_detections_total"))},
			column{title: "Dropped frames", expr: total(s.engines("engine_dropped_frames_total"))},
			column{title: "Restarts", expr: total(s.engines("engine_restarts_total"))},
			column{title: "Worker", states: states{{"down", "red"}, {"up", "green"}, {"paused", "blue"}},
				expr: "(" + s.engines("engine_up") + " * 0 + 2 and on (device) " + s.metric("watch_paused") + " == 1) or " + s.engines("engine_up")},
		),
	}}
}

func roomPanels(s scope) []panel {
	events := func(title, verdict string) column {
		return column{title: title, expr: s.engines("room_events", `verdict="`+verdict+`"`)}
	}
	return []panel{{
		title: "False alarms", width: 16, height: 7,
		about: "By the labels from piwwbench review, over all the hours in which captures were saved. " +
			"The interval's upper end takes every unknown event for a false alarm. It needs save_detections.",
		body: s.grid([]string{"engine", "setting", "source"},
			column{title: "Listened", expr: s.engines("room_listened_seconds"), unit: "s"},
			column{title: "Per hour", expr: s.engines("room_false_alarms_per_hour")},
			column{title: "95% from", expr: s.engines("room_false_alarms_per_hour_lower")},
			column{title: "95% to", expr: s.engines("room_false_alarms_per_hour_upper")},
			events("False alarms", "false_alarm"), events("Real wakes", "wake"), events("Unknown", "unknown"), events("Missed", "missed")),
	}, {
		title: "At a stricter setting", width: 8, height: 7, about: "What a stricter setting would have made of the labelled events.",
		body: s.grid([]string{"engine", "setting", "source", "stricter"},
			column{title: "False alarms spared", expr: s.engines("room_false_alarms_spared")},
			column{title: "Real wakes lost", expr: s.engines("room_wakes_lost")}),
	}}
}

func benchPanels(s scope) []panel {
	misses := noted(s.engines("bench_miss_rate"), "synthetic", ", SYNTHETIC", "device, job_name", s.metric("bench_synthetic")+" == 1")
	misses = noted(misses, "flagged", ", BACKGROUND TOO SHORT", "device, job_name, engine, runtime, condition, target", s.engines("bench_target_flagged")+" == 1")
	return []panel{s.advice(), s.accuracy(), s.profiles(), {
		title: "Miss rate over time", width: 14, height: 9, about: "Each benchmark's figure holds until the next. A target that was not reached has no line.",
		body: chart("percentunit", line{misses, "{{engine}} ({{runtime}}): {{job_name}}, {{condition}}, {{target}} FA/h{{synthetic}}{{flagged}}"}).
			Min(0).LineInterpolation(common.LineInterpolationStepAfter),
	}, {
		title: "Against the baseline", width: 10, height: 9,
		about: "Each figure that was compared, and each that the baseline has and the last benchmark lacks.",
		body: s.grid([]string{"job_name", "engine", "condition", "figure"},
			column{title: "Verdict", expr: s.engines("baseline_regression"), states: states{{"not shown worse", "green"}, {"WORSE", "red"}}}),
	}}
}

func listenerPanels(s scope) []panel {
	const name = "{{listener}} ({{source}})"
	messages := func(title, kind string) column {
		return column{title: title, expr: total(s.metric("bus_messages_total", `type="recognizer_loop:`+kind+`"`))}
	}
	mean := func(histogram, legend string) line {
		return line{rate(s.metric(histogram+"_sum")) + " / (" + rate(s.metric(histogram+"_count")) + " > 0)", name + ": " + legend}
	}
	return []panel{{
		title: "Bus sequence in the time range", width: 12, height: 8,
		about: "A wake word should lead to one record begin, one record end and, if anything was said, one utterance." + estimated,
		body: s.grid([]string{"listener", "source"},
			messages("Wake word", "wakeword"), messages("Record begin", "record_begin"), messages("Record end", "record_end"), messages("Utterance", "utterance")),
	}, {
		title: "Scenarios", width: 12, height: 8, about: "From each check job's last run, whichever engines are chosen above. A scenario that was not run has no row.",
		body: s.grid([]string{"job_name", "scenario", "listener", "implementation", "engine"},
			column{title: "Result", expr: s.metric("scenario_passed"), states: verdicts}),
	}, {
		title: "Bus messages a minute", width: 12, height: 8, about: "By type, while the listener was running or the tap was connected.",
		body: chart("none", line{
			"60 * " + rate(s.metric("bus_messages_total")) + " and ignoring (type) min_over_time(" + s.metric("listener_up") + "[$__rate_interval]) == 1",
			name + ": {{type}}",
		}).Min(0),
	}, {
		title: "Listener latency", width: 12, height: 8, about: "Mean wall-clock time. That to the utterance includes speaking, waiting and transcribing.",
		body: chart("s", mean("listener_wake_to_record_seconds", "wake word to record begin"), mean("listener_record_to_utterance_seconds", "record begin to utterance")).
			Min(0).DrawStyle(common.GraphDrawStylePoints).ShowPoints(common.VisibilityModeAlways),
	}, {
		title: "Installed listener's CPU", width: 12, height: 6, about: "Share of one core, for all its processes. It needs a tap with a unit or a process.",
		body: chart("percentunit", line{rate(s.metric("listener_cpu_seconds_total")), name}).Min(0),
	}, {
		title: "Installed listener's memory", width: 12, height: 6, about: "Resident, for all its processes. It needs a tap with a unit or a process.",
		body: chart("decbytes", line{s.metric("listener_resident_memory_bytes"), name}).Min(0),
	}}
}

func inputPanels(s scope) []panel {
	return []panel{{
		title: "Watch", width: 24, height: 4, about: "Whether audio arrived from the microphone or the replay. Silent means digital silence, not a quiet room.",
		body: timeline(line{"max by (device, source) (" + s.watchState() + ")", "{{source}}"}, watchStates),
	}, {
		title: "Level", width: 14, height: 7, about: "Relative to full scale, over the second before each scrape.",
		body: chart("suffix: dBFS", line{s.metric("input_level_dbfs"), "{{source}}: RMS"}, line{s.metric("input_peak_dbfs"), "{{source}}: peak"}).Max(0),
	}, {
		title: "Faults in the time range", width: 10, height: 7, about: "Lower the gain when samples clip. An overrun loses audio for every engine." + estimated,
		body: s.grid([]string{"source"},
			column{title: "Losses", expr: total(s.metric("input_losses_total"))},
			column{title: "Overruns", expr: total(s.metric("input_gaps_total"))},
			column{title: "Clipped samples", expr: total(s.metric("input_clipped_samples_total"))}),
	}}
}

func boardPanels(s scope) []panel {
	return []panel{s.temperature(8), {
		title: "Clock", width: 8, height: 8, about: "Of the first core, as the kernel has it. The firmware may hold the core lower.",
		body: chart("hertz", line{s.metric("board_clock_hertz"), "{{device}}"}).Min(0),
	}, {
		title: "Throttling", width: 8, height: 8, about: "Why the firmware held the board back. Cost figures from those times are too high.",
		body: timeline(line{s.throttled("$__rate_interval"), "{{reason}}"}, throttling),
	}}
}
