package listener

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/piwwbench/piwwbench/harness/bus"
)

// The kinds of the ports.
const (
	KindDinkum  = "dinkum"
	KindSimple  = "simple"
	KindClassic = "classic"
)

// A Definition is a kind of listener.
type Definition struct {
	// Kind is in lower-case letters, digits, hyphens and underscores. Scenarios and benchmarks name the loop by it.
	// A benchmark cannot tell that a loop's code has changed, so give it a new folder when it has.
	Kind string
	// ChunkLength is the number of samples that the loop reads at a time on a device.
	ChunkLength int
	// New returns a loop that is not running yet. A benchmark calls it from several goroutines.
	New func(Config, Parts, bus.Bus) (Listener, error)
}

var (
	validKind = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

	registryMu sync.RWMutex
	registry   = []Definition{
		{KindDinkum, 2048, newDinkum},
		{KindSimple, 2048, newSimple},
		{KindClassic, 1024, newClassicService},
	}
)

// Register adds a kind of listener, which scenarios, benchmarks and listenertest
// can then run. Call it from init. It panics if d is incomplete or its kind is taken.
func Register(d Definition) {
	registryMu.Lock()
	defer registryMu.Unlock()
	if !validKind.MatchString(d.Kind) || d.ChunkLength < 1 || d.New == nil {
		panic(fmt.Sprintf("listener: %q needs a lower-case kind, a chunk length and New", d.Kind))
	}
	if slices.ContainsFunc(registry, func(other Definition) bool { return other.Kind == d.Kind }) {
		panic(fmt.Sprintf("listener: %q is registered twice", d.Kind))
	}
	registry = append(registry, d)
}

func definitions() []Definition {
	registryMu.RLock()
	defer registryMu.RUnlock()
	return registry
}

// Kinds lists the ports, and then the kinds that were registered.
func Kinds() (kinds []string) {
	for _, d := range definitions() {
		kinds = append(kinds, d.Kind)
	}
	return kinds
}

func lookup(kind string) (Definition, error) {
	for _, d := range definitions() {
		if d.Kind == kind {
			return d, nil
		}
	}
	return Definition{}, fmt.Errorf("unknown listener %q: choose from %s", kind, strings.Join(Kinds(), ", "))
}

// CheckKind refuses an unknown kind.
func CheckKind(kind string) error {
	_, err := lookup(kind)
	return err
}

// ChunkLength is the number of samples that a kind of loop reads at a time. The classic one has no setting for it.
func (c Config) ChunkLength(kind string) int {
	if c.ChunkSize > 0 && kind != KindClassic {
		return c.ChunkSize / 2
	}
	d, _ := lookup(kind)
	return d.ChunkLength
}

// PortVersion names the release that a kind of loop is a port of. It is empty for a loop that was registered.
func PortVersion(kind string) string {
	return map[string]string{
		KindDinkum:  "ovos-dinkum-listener 0.11.3a1",
		KindSimple:  "ovos-simple-listener 0.3.3a2",
		KindClassic: "mycroft-classic-listener 1.0.3a2",
	}[kind]
}

// New makes a listener of any kind.
func New(kind string, c Config, p Parts, b bus.Bus) (Listener, error) {
	d, err := lookup(kind)
	if err != nil {
		return nil, err
	}
	return d.New(c, p, b)
}
