package exporter

import "github.com/piwwbench/piwwbench/metrics"

func collectTraffic(out sink, t metrics.Traffic) {
	out = out.with("listener", t.Listener, "source", t.Source)
	out.flag("listener_up", "Whether the listener on the watch is running, or the tap is connected and its listener is not dead.", t.Up)
	for msgType, n := range t.Messages {
		out.with("type", msgType).counter("bus_messages_total", "Bus messages, with renamed types under their old names.", float64(n))
	}
	out.counter("bus_skipped_frames_total", "Frames that a tap found oversized, or not to be messages.", float64(t.SkippedFrames))
	out.histogram("listener_wake_to_record_seconds", "Time from the wake word's message to the record begin.", t.WakeToRecord)
	out.histogram("listener_record_to_utterance_seconds", "Time from the record begin to the utterance: speaking, waiting and transcribing.", t.RecordToUtterance)
	if u := t.Usage; u != nil {
		out.gauge("listener_processes", "Processes of the installed listener that were found.", float64(u.Processes))
		if u.Processes > 0 {
			out.counter("listener_cpu_seconds_total", "CPU time of the installed listener.", u.CPUSeconds)
			out.gauge("listener_resident_memory_bytes", "Resident memory of the installed listener.", float64(u.ResidentBytes))
		}
	}
}

func collectCheck(out sink, c *metrics.Check) {
	target := metrics.OnPort
	switch {
	case c.Bus != "":
		target = metrics.OnBus
	case c.Python != "":
		target = metrics.OnPython
	}
	for _, r := range c.Scenarios {
		if r.Outcome != metrics.NotRun {
			out.with("scenario", r.Name, "listener", r.Listener, "engine", r.Engine, "implementation", target, "version", r.Version).
				flag("scenario_passed", "Whether the scenario passed in the job's last run.", r.Outcome == metrics.Passed)
		}
	}
}
