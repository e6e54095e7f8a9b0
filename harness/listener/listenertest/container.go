package listenertest

import (
	"maps"
	"slices"

	"github.com/piwwbench/piwwbench/harness/listener"
)

// Engines are wake-word engines by key phrase. They are polled in alphabetical order.
type Engines map[string]listener.WakeWordEngine

// A HotwordContainer makes every engine a listen word, resets an engine as soon
// as it hits, and holds a verifier chain. A test can also force a hit.
type HotwordContainer struct {
	// Verifiers may be changed between feeds.
	Verifiers []listener.Verifier
	words     []listener.Hotword
}

// NewHotwordContainer holds the engines, or a default HotwordEngine when there are none.
func NewHotwordContainer(engines Engines, verifiers ...listener.Verifier) *HotwordContainer {
	if len(engines) == 0 {
		mock := &HotwordEngine{}
		engines = Engines{mock.Name(): mock}
	}
	c := &HotwordContainer{Verifiers: verifiers}
	for _, name := range slices.Sorted(maps.Keys(engines)) {
		c.words = append(c.words, listener.Hotword{Name: name, Module: name, Role: listener.RoleListen, Engine: &contained{WakeWordEngine: engines[name]}})
	}
	return c
}

type contained struct {
	listener.WakeWordEngine
	forced bool
}

func (e *contained) Found() bool {
	found := e.WakeWordEngine.Found() || e.forced
	e.forced = false
	if found {
		e.Reset()
	}
	return found
}

// Hotwords returns the words, for listener.Parts.
func (c *HotwordContainer) Hotwords() []listener.Hotword { return c.words }

// Trigger makes a word hit at its next poll, and reports whether there is such a word.
func (c *HotwordContainer) Trigger(name string) bool {
	i := slices.IndexFunc(c.words, func(h listener.Hotword) bool { return h.Name == name })
	if i >= 0 {
		c.words[i].Engine.(*contained).forced = true
	}
	return i >= 0
}

// Update feeds a chunk to every engine.
func (c *HotwordContainer) Update(chunk []int16) {
	for _, h := range c.words {
		h.Engine.Update(chunk)
	}
}

// Found returns the first word that has been heard, or "".
func (c *HotwordContainer) Found() string {
	for _, h := range c.words {
		if h.Engine.Found() {
			return h.Name
		}
	}
	return ""
}

// Reset resets every engine.
func (c *HotwordContainer) Reset() {
	for _, h := range c.words {
		h.Engine.Reset()
	}
}

// Verify runs the chain, which fails open. It makes the container a listener.Verifier.
func (c *HotwordContainer) Verify(samples []int16) (bool, error) {
	return listener.Verify(c.Verifiers, samples), nil
}
