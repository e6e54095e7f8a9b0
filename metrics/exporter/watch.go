package exporter

import "github.com/piwwbench/piwwbench/metrics"

// Watches and profiles share these two names, and differ in source.
const (
	factorName, factorHelp     = "engine_real_time_factor", "CPU time inside the engine over the length of the audio: for a watch, over about the last minute."
	residentName, residentHelp = "engine_resident_memory_bytes", "Resident memory of the engine's worker: for a profile, its peak."
)

func collectWatch(out sink, s metrics.Status) {
	if s.Watch == nil {
		return
	}
	out.flag("watch_paused", "Whether the watch is paused because a job is measuring.", s.Paused)
	collectInput(out.with("source", s.Watch.Source), s.Watch.Input)
	for _, e := range s.Watch.Engines {
		out := out.with("engine", e.Engine, "runtime", e.Runtime, "source", s.Watch.Source)
		collectEngine(out, e)
		// The last factor of an engine that hears nothing would pass for a current one.
		if e.PID != 0 && e.Frames > 0 && s.Watch.Input.Up && e.Measured.HasCost() {
			out.gauge(factorName, factorHelp, e.RealTimeFactor)
		}
		if resident, ok := s.ResidentBytes[e.Engine]; ok {
			out.gauge(residentName, residentHelp, float64(resident))
		}
		if s.Confirmations != nil {
			c := s.Confirmations[e.Engine]
			out.counter("engine_confirmed_hits_total", "Presses of the button that the engine had a detection for.", float64(c.Hits))
			out.counter("engine_confirmed_misses_total", "Presses of the button that the engine had no detection for.", float64(c.Misses))
			out.counter("engine_unconfirmed_detections_total", "Detections with no press of the button.", float64(c.Unconfirmed))
		}
	}
}

func collectInput(out sink, in metrics.Input) {
	out.flag("input_up", "Whether audio is arriving.", in.Up)
	out.counter("input_audio_seconds_total", "Audio that has arrived.", in.Seconds)
	out.counter("input_clipped_samples_total", "Samples at full scale.", float64(in.ClippedSamples))
	out.counter("input_gaps_total", "Times that the capture buffer overran.", float64(in.Gaps))
	out.counter("input_losses_total", "Times that the input went away.", float64(in.Losses))
	if in.Up {
		out.gauge("input_level_dbfs", "RMS level of the last second, relative to full scale.", in.LevelDB)
		out.gauge("input_peak_dbfs", "Peak level of the last second, relative to full scale.", in.PeakDB)
		out.flag("input_muted", "Whether the microphone has given digital silence for five seconds.", in.Muted)
	}
}

func collectEngine(out sink, e metrics.LiveEngine) {
	out.flag("engine_up", "Whether the engine's worker is running.", e.PID != 0)
	if e.Measured.HasCost() {
		out.counter("engine_cpu_seconds_total", "CPU time inside the engine's calls, on all threads.", e.CPUSeconds)
	}
	out.counter("engine_audio_seconds_total", "Audio that the engine has processed.", e.AudioSeconds)
	out.counter("engine_detections_total", "Detections of the wake word.", float64(e.Detections))
	out.counter("engine_dropped_frames_total", "Frames lost because the engine was behind or restarting.", float64(e.DroppedFrames))
	out.counter("engine_restarts_total", "Restarts of the worker after a failure.", float64(e.Restarts))
	if e.Measured.HasTimes() {
		out.histogram("engine_frame_duration_seconds", "Wall-clock time that the engine took over one frame.", e.FrameTimes)
	}
}
