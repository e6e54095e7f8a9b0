package engines

import "time"

// A Remote is an Engine that sends its audio to a service, whose detections come
// back later. Its Process returns 0, and its Info names the Service.
type Remote interface {
	Engine
	// Collect returns the detections that have come since its last call, in order.
	// With last, it ends the stream and waits for them all.
	Collect(last bool) ([]Detection, error)
	// PIDs are the service's processes, for MeasuredService.
	PIDs() []int
}

// A Detection is a service's answer.
type Detection struct {
	// End is the number of samples up to the end of the detecting frame.
	End     int64
	Arrived time.Time
}

// Measured says whose CPU and memory are an engine's cost.
type Measured string

// The processes that can be measured. Their descendants count with them.
const (
	MeasuredWorker  Measured = ""        // the engine's calls in its worker
	MeasuredPlugin  Measured = "plug-in" // the processes that the engine starts
	MeasuredService Measured = "service" // those that a Remote names
	MeasuredNothing Measured = "nothing" // the work is done out of sight, so no cost is reported
)
