package worker

import (
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pace"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// A microphoneClock says when a microphone would have given a service the audio
// that it has been fed, and so how late the service is.
type microphoneClock struct {
	fed int64
	// recorded is when the last of it would have been recorded, and answered when the service last answered.
	recorded, answered time.Time
	// backlog is how far behind a service that is not paced would be by now.
	backlog time.Duration
}

// feedPaced sends each frame when it would have been recorded. Audio that the
// service has held up then comes in a burst, as it would from a microphone's buffer.
func (s *Session) feedPaced(samples []int16, timed bool) (total Output, err error) {
	c, frame := &s.clock, int64(s.engine.Info.FrameLength)
	if c.recorded.IsZero() {
		c.recorded = time.Now()
	}
	for len(samples) > 0 {
		part := samples[:min(int64(len(samples)), frame-c.fed%frame)]
		samples = samples[len(part):]
		c.fed += int64(len(part))
		c.recorded = c.recorded.Add(audio.Duration(int64(len(part))))
		if err := pace.Sleep(s.ctx, time.Until(c.recorded)); err != nil {
			return Output{}, err
		}
		// A stall on our side is not the service's lag, and is not made up.
		if stall := min(time.Since(c.recorded), time.Since(c.answered)); stall > audio.Duration(frame) {
			c.recorded = c.recorded.Add(stall)
		}
		out, err := s.sendPaced(block{PCM: pcm.Bytes(part), Timed: timed})
		if err != nil {
			return Output{}, err
		}
		total.Add(out)
	}
	return total, nil
}

func (s *Session) sendPaced(b block) (Output, error) {
	out, err := s.send(b)
	c := &s.clock
	c.answered = time.Now()
	if c.fed > 0 {
		out.Behind = c.answered.Sub(c.recorded)
	}
	for i, step := range out.Steps {
		out.Lags = append(out.Lags, max(0, out.Behind+audio.Duration(c.fed-step.End)-out.Ages[i]))
	}
	return out, err
}

// sendUnpaced works out from the time that a block took what its lag would have been.
func (s *Session) sendUnpaced(b block) (Output, error) {
	started := time.Now()
	out, err := s.send(b)
	c := &s.clock
	if !b.Last {
		c.backlog = max(0, c.backlog+time.Since(started)-audio.Duration(int64(len(b.PCM)/2)))
	}
	out.Behind = c.backlog
	out.Lags = slices.Repeat([]time.Duration{c.backlog}, len(out.Steps))
	return out, err
}
