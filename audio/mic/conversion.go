package mic

import (
	"fmt"
	"strings"
	"sync"
)

// A format is one side of miniaudio's converter.
type format struct{ rate, channels int }

// A conversion is what miniaudio does between a device and this program. malgo has
// no call that tells, so it is read from the lines that are logged as a device opens.
type conversion struct {
	mu       sync.Mutex
	from, to format // in the direction of the audio
}

// note takes any line of the log, from any thread.
func (c *conversion) note(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line = strings.TrimSpace(line)
	_, _ = fmt.Sscanf(line, "Sample Rate: %d -> %d", &c.from.rate, &c.to.rate)
	_, _ = fmt.Sscanf(line, "Channels: %d -> %d", &c.from.channels, &c.to.channels)
}

// sides returns the program's format and the device's own.
func (c *conversion) sides(speaker bool) (client, native format) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if speaker {
		return c.from, c.to
	}
	return c.to, c.from
}
