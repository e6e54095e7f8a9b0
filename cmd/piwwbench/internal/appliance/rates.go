package appliance

import (
	"sync"

	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/metrics"
)

// roomRates reads a folder of captures again only when it has changed.
type roomRates struct {
	mu      sync.Mutex
	version string
	rates   []metrics.RoomRate
}

// of is nil for a folder that cannot be read. Saving into it then fails too, and is logged.
func (r *roomRates) of(folder capture.Folder) []metrics.RoomRate {
	r.mu.Lock()
	defer r.mu.Unlock()
	if version := folder.Version(); version != r.version {
		contents, err := folder.Read()
		if err != nil {
			return nil
		}
		r.version = version
		r.rates = metrics.RoomRates(contents)
	}
	return r.rates
}
