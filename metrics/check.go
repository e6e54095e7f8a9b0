package metrics

import (
	"fmt"
	"strings"
	"time"
)

// A Check is the outcome of listener scenarios.
type Check struct {
	Format   int       `json:"format"`
	Version  string    `json:"piwwbench"`
	Finished time.Time `json:"finished"`
	// Bus is the address of the running listener's bus, and Python the interpreter of installed ones. Both are empty when the ports ran.
	Bus       string           `json:"bus,omitempty"`
	Python    string           `json:"python,omitempty"`
	Scenarios []ScenarioResult `json:"scenarios"`
}

// The outcomes of a scenario.
const (
	Passed = "passed"
	Failed = "failed"
	NotRun = "skipped"
	// Broken means that the scenario could not be judged: an engine crashed, say, or the bus was lost.
	Broken = "error"
)

// What a scenario can run on.
const (
	OnPort   = "port"
	OnPython = "python"
	// OnBus is a listener that is running on a device.
	OnBus = "installed"
)

// A ScenarioResult is one scenario on one listener with one engine.
type ScenarioResult struct {
	Name     string `json:"name"`
	File     string `json:"file"`
	Listener string `json:"listener"`
	// Implementation is OnPort, OnPython or OnBus. Checks stored before it was recorded have none.
	Implementation string `json:"implementation,omitempty"`
	// Version is the package and release that ran, or that the port follows. A bus does not tell it.
	Version string `json:"version,omitempty"`
	Engine  string `json:"engine,omitempty"`
	Outcome string `json:"outcome"`
	// Reasons explain any outcome but Passed. Notes say what else happened, such as a verifier's failure.
	Reasons  []string   `json:"reasons,omitempty"`
	Notes    []string   `json:"notes,omitempty"`
	Messages []Captured `json:"messages"`
	// STTAudio has an item for each time that STT was asked. A bus does not show it.
	STTAudio []STTAudio `json:"stt_audio,omitempty"`
	// Seconds is how long it took to run.
	Seconds float64 `json:"seconds"`
}

// Variant names the listener and the engine.
func (r ScenarioResult) Variant() string {
	listener := r.Listener
	if r.Implementation == OnPython && r.Version != "" {
		listener = r.Version
	}
	return strings.TrimSuffix(listener+", "+r.Engine, ", ")
}

// STTAudio is what a listener gave its STT, and when in the scenario's audio.
type STTAudio struct {
	Seconds float64 `json:"seconds"`
	// Length is in seconds.
	Length float64 `json:"length"`
	// CRC32 is that of the 16-bit samples.
	CRC32 uint32 `json:"crc32"`
}

// Captured is a bus message, and when in the scenario's audio it was sent.
type Captured struct {
	Seconds float64        `json:"seconds"`
	Type    string         `json:"type"`
	Data    map[string]any `json:"data"`
	Context map[string]any `json:"context"`
	// Async marks a message that has no place in the order.
	Async bool `json:"async,omitempty"`
}

// Count is the number of results with an outcome.
func (c *Check) Count(outcome string) (n int) {
	for _, r := range c.Scenarios {
		if r.Outcome == outcome {
			n++
		}
	}
	return n
}

// Failure says how many scenarios did not pass, or is nil.
func (c *Check) Failure() error {
	if n := c.Count(Failed) + c.Count(Broken); n > 0 {
		return fmt.Errorf("%d of %d scenario runs failed", n, len(c.Scenarios))
	}
	return nil
}
