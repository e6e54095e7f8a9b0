package engines

import (
	"errors"
	"time"
)

// An Engine listens to one stream of audio.
type Engine interface {
	// Process takes the next Info.FrameLength samples, which it must not keep,
	// and returns their score. An engine that only decides returns 1 when it
	// fires and otherwise 0.
	Process(frame []int16) (score float64, err error)
	Close() error
}

// A Batch scores one stream for several configurations, where no answer is needed frame by frame.
// Each gets exactly the scores that its Engine would give, however the stream is cut into calls.
type Batch interface {
	// Process takes one or more whole frames. It fills scores, which has a row for each configuration and a column for each frame.
	Process(frames []int16, scores [][]float64) error
	Close() error
}

// A Definition is one kind of engine.
type Definition struct {
	// Name is lower-case letters, digits and hyphens.
	Name string
	// Licence is shown to whoever lists or installs the engine, and covers its models.
	Licence string
	// Setting describes the engine's own knob.
	Setting Setting
	// Options are the keys that a Spec may hold, beside setting and label.
	Options []Option

	// Describe says what Open would run. It is called in a worker, so it may
	// load libraries. Its errors wrap ErrNotInstalled, ErrNoModel or ErrOption
	// where those apply.
	Describe func(Config) (Info, error)
	// Open returns a fresh engine. An engine that scores ignores the setting.
	Open func(c Config, setting float64) (Engine, error)

	// OpenTogether opens configurations that have the same Info.Shares. It is optional.
	OpenTogether func([]Config) (Batch, error)

	// ModelTypes are the extensions, in lower case, of the files that its option "model" takes.
	// They are optional, and let the engine be tried on a folder of models.
	ModelTypes []string

	// Inventory says what is installed under home. It is optional, and is called in a worker.
	Inventory func(home string) (Inventory, error)
	// Secrets returns strings to blank out of whatever the engine prints. It is optional.
	Secrets func(Config) []string
	// Hide takes secrets out of options, before they are shown or stored. It is optional.
	Hide func(options map[string]string)
	// RelativeTo changes options so that paths inside their values start at dir.
	// It is optional, and is for what Option.Path cannot say.
	RelativeTo func(options map[string]string, dir string)
}

// Setting is the meaning and the inclusive range of an engine's knob.
type Setting struct {
	Help     string
	Min, Max float64
}

// An Option is one key of a Spec.
type Option struct {
	Name, Help string
	// Path marks a value that names a file or a folder.
	Path bool
	// Required marks an option without which the engine can never run, so that a run
	// of all the engines passes over it. Describe still says what is missing.
	Required bool
	// Incidental marks a value that changes no stored firing, so stored results outlive it.
	Incidental bool
}

// Inventory is what an installed engine offers without options.
type Inventory struct {
	Version string
	// Keywords have a model. AnyKeyword says how the engine takes other words.
	Keywords   []string
	AnyKeyword string
}

// Reasons that an engine cannot run, for Describe to wrap with what to do next.
// A run of all the engines leaves out one that is not installed or has no model
// for the keyword. A bad option ends the run as wrong usage.
// One that the deployed software cannot run is left out even if it was named.
var (
	ErrNotInstalled = errors.New("not installed")
	ErrNoModel      = errors.New("no model")
	ErrOption       = errors.New("bad option")
	ErrCannotRun    = errors.New("it cannot be deployed there")
)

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
