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
	// Bus is the address of the installed listener's bus. It is empty when the ports ran.
	Bus       string           `json:"bus,omitempty"`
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

// A ScenarioResult is one scenario on one listener with one engine.
type ScenarioResult struct {
	Name     string `json:"name"`
	File     string `json:"file"`
	Listener string `json:"listener"`
	Engine   string `json:"engine,omitempty"`
	Outcome  string `json:"outcome"`
	// Reasons explain any outcome but Passed. Notes say what else happened, such as a verifier's failure.
	Reasons  []string   `json:"reasons,omitempty"`
	Notes    []string   `json:"notes,omitempty"`
	Messages []Captured `json:"messages"`
	// Seconds is how long it took to run.
	Seconds float64 `json:"seconds"`
}

// Variant names the listener and the engine.
func (r ScenarioResult) Variant() string { return strings.TrimSuffix(r.Listener+", "+r.Engine, ", ") }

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
