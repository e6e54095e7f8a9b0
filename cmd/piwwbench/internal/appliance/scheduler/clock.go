package scheduler

import "time"

// A Pi has no clock of its own. It starts out in the past, and jumps when the network
// sets it. So a schedule goes by the uptime wherever the wall clock cannot be trusted.

// A moment is a reading of both clocks.
type moment struct {
	wall   time.Time
	uptime time.Duration
}

// leastJump is well above what the two clocks drift apart by between two readings.
const leastJump = 5 * time.Second

// restart makes the schedule count from now.
func (e *entry) restart(now moment) {
	e.Since = now.wall
	e.sinceUptime = now.uptime
	e.sinceThisBoot = true
}

// plan sets Next. It reports whether it had to correct Since, which must then be stored.
func (e *entry) plan(now moment) (corrected bool) {
	elapsed := now.uptime - e.sinceUptime
	// A time that was read before the clock jumped forward was wrong by the jump.
	if actual := now.wall.Add(-elapsed); e.sinceThisBoot && actual.Sub(e.Since) > leastJump {
		e.Since = actual
		corrected = true
	}
	e.Next = time.Time{}
	if e.config.Schedule.Schedule == nil {
		return corrected
	}
	e.Next = e.config.Schedule.Next(e.Since.Local())
	if e.Since.After(now.wall) && !e.Next.IsZero() {
		// The clock is behind. Only when the whole wait has gone by is the job sure to be due.
		e.Next = now.wall.Add(e.Next.Sub(e.Since) - elapsed)
	}
	return corrected
}
