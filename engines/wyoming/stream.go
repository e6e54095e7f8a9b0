package wyoming

import (
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
)

const (
	// A frame is one step of openWakeWord, and a whole number of milliseconds, as timestamps are.
	frameMilliseconds = 80
	frameLength       = frameMilliseconds * audio.SampleRate / 1000
	// pulseFrames is how often a paced service must show that it is alive: a hung one looks like silence.
	// Asking at every frame would add to the CPU that is being measured.
	pulseFrames = 64
	// linger is how long a frame's detection is waited for, so that it seldom waits for the next frame.
	linger = 30 * time.Millisecond
	// settle lets a service's threads finish the last frame. wyoming-openwakeword 1.x
	// answers audio-stop without noticing a frame that is between two of them.
	settle = 300 * time.Millisecond
)

// A stream is one connection, and an engines.Remote. It sets no deadlines, because its worker has one.
type stream struct {
	conn  net.Conn
	paced bool
	pids  []int

	info    info
	program program
	model   model

	// arrivals ends with an error.
	arrivals chan arrival
	closed   chan struct{}
	// These count frames: sent so far, and at the last Collect, the last sync and the last detection.
	sent                      atomic.Int64
	collected, synced, latest int64
	found                     []engines.Detection
}

type arrival struct {
	event
	sent int64
	at   time.Time
	err  error
}

func newStream(conn net.Conn, paced bool, pids []int) *stream {
	s := &stream{conn: conn, paced: paced, pids: pids, arrivals: make(chan arrival, 64), closed: make(chan struct{})}
	go func() {
		for r := newReader(conn); ; {
			e, err := readEvent(r)
			select {
			case s.arrivals <- arrival{e, s.sent.Load(), time.Now(), err}:
			case <-s.closed:
				return
			}
			if err != nil {
				return
			}
		}
	}()
	return s
}

func (s *stream) start() error {
	if err := s.send("detect", map[string]any{"names": []string{s.model.Name}}, nil); err != nil {
		return err
	}
	if err := s.send("audio-start", format(0), nil); err != nil {
		return err
	}
	return s.sync() // the model loads now, and not on the first frame's time
}

func format(timestamp int64) map[string]any {
	return map[string]any{"rate": audio.SampleRate, "width": 2, "channels": 1, "timestamp": timestamp}
}

func (s *stream) Process(frame []int16) (float64, error) {
	// Some services echo a chunk's timestamp, and others count the audio before it. Its start
	// suits both, except that wyoming-openwakeword 1.x takes 0 for none.
	start := (s.sent.Add(1) - 1) * frameMilliseconds
	return 0, s.send("audio-chunk", format(max(1, start)), pcm.Bytes(frame))
}

func (s *stream) Collect(last bool) (found []engines.Detection, err error) {
	switch sent := s.sent.Load(); {
	case last:
		err = s.stop()
	case sent == s.collected:
	case !s.paced || sent-s.synced >= pulseFrames:
		err = s.sync()
	default:
		err = s.listen()
	}
	found, s.found, s.collected = s.found, nil, s.sent.Load()
	return found, err
}

func (s *stream) stop() error {
	settled := time.Now().Add(settle)
	// Many services answer nothing after audio-stop, so only an answer before it shows that they heard everything.
	if err := s.sync(); err != nil {
		return err
	}
	if s.paced {
		time.Sleep(time.Until(settled))
	}
	if err := s.send("audio-stop", map[string]any{"timestamp": s.sent.Load() * frameMilliseconds}, nil); err != nil {
		return err
	}
	// Nothing marks the end of a stream that had a detection. Some services hang up, and others only fall silent.
	_ = writeEvent(s.conn, "describe", nil, nil) // one that has hung up shows below
	done := func(last event) bool { return last.kind == "info" || last.kind == "not-detected" }
	if err := s.await(settle, done); !errors.Is(err, errClosed) {
		return err
	}
	return nil
}

// sync returns once the service has dealt with all that it was sent, since it answers in order.
func (s *stream) sync() error {
	s.synced = s.sent.Load()
	err := s.send("describe", nil, nil)
	for err == nil {
		a := <-s.arrivals
		if err = s.take(a); err == nil && a.kind == "info" {
			return a.decode(&s.info)
		}
	}
	return err
}

// listen takes what has come, waiting a little for a detection.
func (s *stream) listen() error {
	return s.await(linger, func(event) bool { return len(s.found) > 0 && len(s.arrivals) == 0 })
}

// await takes what comes until done, which gets the latest event, says so, or d has passed.
func (s *stream) await(d time.Duration, done func(last event) bool) error {
	var a arrival
	for timeout := time.After(d); !done(a.event); {
		select {
		case a = <-s.arrivals:
			if err := s.take(a); err != nil {
				return err
			}
		case <-timeout:
			return nil
		}
	}
	return nil
}

func (s *stream) take(a arrival) error {
	var data struct {
		Name, Text string
		Timestamp  *float64
	}
	if a.err != nil {
		return lost(a.err)
	}
	if a.kind != "detection" && a.kind != "error" {
		return nil
	}
	if err := a.decode(&data); err != nil {
		return lost(err)
	}
	if a.kind == "error" {
		return fmt.Errorf("the service reported %.200q", data.Text)
	}
	if s.program.isOther(data.Name, s.model.Name) {
		return nil
	}
	// In real time, when a detection came says where it is.
	frame := a.sent
	// A 0 after the stream's start is a service's way to give no time.
	if t := data.Timestamp; t != nil && (*t > 0 || *t == 0 && s.collected == 0) && *t <= float64(a.sent*frameMilliseconds) {
		frame = min(a.sent, int64(*t)/frameMilliseconds+1)
	} else if !s.paced {
		return errors.New("the service's detections have no timestamp within the audio, so it cannot run with pace=false")
	}
	if frame < s.latest {
		return fmt.Errorf("the service's detections go back in time, from %d to %d ms", s.latest*frameMilliseconds, frame*frameMilliseconds)
	}
	if frame > s.latest {
		s.latest = frame
		s.found = append(s.found, engines.Detection{End: frame * frameLength, Arrived: a.at})
	}
	return nil
}

func (s *stream) send(kind string, data map[string]any, payload []byte) error {
	if err := writeEvent(s.conn, kind, data, payload); err != nil {
		// What the service said before it went is the better explanation.
		if last := s.listen(); last != nil {
			return last
		}
		return lost(err)
	}
	return nil
}

var errClosed = errors.New("the service closed the connection")

func lost(err error) error {
	if _, network := errors.AsType[*net.OpError](err); network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w (%w)", errClosed, err)
	}
	return fmt.Errorf("the service talks nonsense: %w", err)
}

func (s *stream) PIDs() []int { return s.pids }

func (s *stream) Close() error {
	close(s.closed)
	return s.conn.Close()
}
