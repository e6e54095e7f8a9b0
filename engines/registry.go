package engines

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	registryMu sync.RWMutex
	registry   = map[string]Definition{}
	validName  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
)

// Register adds an engine. Call it from init, so that worker processes know
// the engine too. It panics on a malformed definition or a name that is taken.
func Register(d Definition) {
	registryMu.Lock()
	defer registryMu.Unlock()
	if !validName.MatchString(d.Name) || d.Describe == nil || d.Open == nil || d.Setting.Min > d.Setting.Max {
		panic(fmt.Sprintf("engines: %q needs a lower-case name, a setting range, Describe and Open", d.Name))
	}
	if _, taken := registry[d.Name]; taken {
		panic(fmt.Sprintf("engines: %q is registered twice", d.Name))
	}
	registry[d.Name] = d
}

// Names lists the registered engines in alphabetical order.
func Names() []string {
	registryMu.RLock()
	defer registryMu.RUnlock()
	return slices.Sorted(maps.Keys(registry))
}

// Lookup finds a registered engine.
func Lookup(name string) (Definition, error) {
	registryMu.RLock()
	d, ok := registry[name]
	registryMu.RUnlock()
	if !ok {
		return d, fmt.Errorf("unknown engine %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return d, nil
}
