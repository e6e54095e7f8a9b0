package engines

// Info describes a configured engine. The fields up to DefaultSetting are needed.
//
// Stored results are reused only while the version, runtime, frame length,
// options and files stay the same, so those must cover everything that can
// change a detection, and hold no secret.
type Info struct {
	// Version is the engine's release.
	Version string
	// Runtime names the code that does the arithmetic, whose cost is what gets measured.
	Runtime string
	// FrameLength is in samples, and at most one second.
	FrameLength int
	// Scores is true when Process returns a graded score, not a decision.
	Scores bool
	// Nested is set by an engine that only decides, if its setting is a threshold and nothing else.
	// Where it never fires at one setting, it then fires at no less sensitive one, and a targeted sweep need not try.
	Nested bool
	// Memory is set by an engine that starts on a made-up past, and may then take any speech for
	// its word. It is the number of samples, in whole frames, after which that past is forgotten.
	Memory int
	// Sweep is the default list of settings, from least to most sensitive.
	Sweep []float64
	// DefaultSetting is used where only one setting runs.
	DefaultSetting float64

	// Options holds the values in effect, defaults included.
	Options map[string]string
	// Files maps the role of each library and model to its SHA-256.
	Files map[string]string
	// Paths are the files and folders that Open loads. A benchmark fails the engine if one changes while it runs.
	Paths []string
	// Unidentified is true when something that can change a detection cannot be known, as a Service's
	// flags never can. Stored results then serve only to finish a command that was interrupted.
	Unidentified bool
	// Enrolled holds the SHA-256 of the decoded, little-endian samples of each
	// clip that the model was made from. A benchmark refuses to score those.
	Enrolled []string
	// Note is shown beside the engine's figures, after its label and "is".
	Note string

	// Shares names work that several configurations of an engine that scores can do once
	// for all, such as an embedding. Those that give the same name go to Definition.OpenTogether.
	Shares string

	// Network is there when Process gives a network's 8-bit outputs in place of scores, and [NoOutput] for the frames between them.
	Network *Network

	// NoSetting says why the engine has no knob. Its Sweep is then one value, and any other is refused.
	NoSetting string
	// Measured is left at MeasuredWorker by an engine that does its work inside Process.
	Measured Measured
	// Service is the address that a Remote talks to. Benchmarks send it one stream at a time.
	Service string
	// RealTime is true when the engine must get audio no faster than a microphone gives it.
	RealTime bool
}

// A Network says how an engine's outputs become scores.
type Network struct {
	// Step is the number of samples from one output to the next, and Rows that of feature rows.
	Step int64
	Rows int
	// Window is how many outputs the model's makers average, and Scale the probability that an output of 1 stands for.
	Window int
	Scale  float64
	// Floats is true if some of its operators give float32.
	Floats bool
}

// NoOutput is below every output of a network.
const NoOutput = -1
