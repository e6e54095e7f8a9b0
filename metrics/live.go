package metrics

import "time"

// Live is the state of a watch: the same audio going to several engines as it arrives.
type Live struct {
	// Source is "microphone" or "replay".
	Source  string       `json:"source"`
	Input   Input        `json:"input"`
	Engines []LiveEngine `json:"engines"`
}

// Failure names the engines whose workers have failed, or is nil.
func (l Live) Failure() error {
	var failed []Problem
	for _, e := range l.Engines {
		if e.Problem != "" || e.Restarts > 0 {
			failed = append(failed, Problem{e.Engine, e.Problem})
		}
	}
	return failure(failed)
}

// Input is the state of a watch's audio.
type Input struct {
	Name string `json:"name"`
	// Up is true while audio arrives. Problem says why it does not, unless it is only starting or paused.
	Up      bool    `json:"up"`
	Problem string  `json:"problem,omitempty"`
	Seconds float64 `json:"seconds"`
	// LevelDB and PeakDB are over the last second, relative to full scale.
	LevelDB        float64 `json:"level_dbfs"`
	PeakDB         float64 `json:"peak_dbfs"`
	ClippedSamples int64   `json:"clipped_samples"`
	// Muted means five seconds of digital silence from a microphone.
	Muted bool `json:"muted"`
	// Gaps counts overruns, and Losses the times that the input went away.
	Gaps   int64 `json:"gaps"`
	Losses int64 `json:"losses"`
}

// LiveEngine is the state of one engine on a watch. Counts run from the watch's start.
type LiveEngine struct {
	Engine  string  `json:"engine"`
	Runtime string  `json:"runtime"`
	Setting float64 `json:"setting"`
	// PID is the worker's, or 0 when there is none. Problem says why it ended, until it works again.
	PID     int    `json:"-"`
	Problem string `json:"problem,omitempty"`

	// Measured says whose cost this is. ResidentBytes is there for a plug-in or a measured service.
	Measured      Measured `json:"measured,omitempty"`
	ResidentBytes int64    `json:"-"`

	CPUSeconds   float64 `json:"cpu_seconds"`
	AudioSeconds float64 `json:"audio_seconds"`
	// RealTimeFactor is over about the last minute of audio.
	RealTimeFactor float64 `json:"real_time_factor"`
	Frames         uint64  `json:"frames"`
	// FrameTimes are by the wall clock.
	FrameTimes Histogram `json:"-"`

	Detections    int64     `json:"detections"`
	LastDetection time.Time `json:"last_detection,omitzero"`
	DroppedFrames int64     `json:"dropped_frames"`
	Restarts      int64     `json:"restarts"`
}

// Confirmations compare an engine's detections with a person's word for when the wake word was said.
type Confirmations struct {
	Hits, Misses, Unconfirmed int64
}
