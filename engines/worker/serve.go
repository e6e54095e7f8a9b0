package worker

/*
#include <stdio.h>

// A library's last words would otherwise stay in its buffer when it aborts.
static void unbuffer_stdout(void) { setvbuf(stdout, NULL, _IONBF, 0); }
*/
import "C"

import (
	"encoding/gob"
	"errors"
	"io"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker/footprint"
	"github.com/piwwbench/piwwbench/internal/child"
)

const role = "worker"

func init() { child.Register(role, serve) }

// A server is the worker's side of one opening.
type server struct {
	parent  *child.Parent
	request opening
	stream  *stream
	// These are used again for each block.
	pending []int16
	in      block
	out     processed
	// Each of these is nil unless it measures this engine.
	meter   *footprint.Meter
	outside *outside
}

func serve(parent *child.Parent) error {
	C.unbuffer_stdout()
	defer adoptOrphans()()
	s := &server{parent: parent}
	if err := parent.Decode(&s.request); err != nil {
		return err
	}
	if s.request.MeasureMemory {
		if err := s.startMeter(); err != nil {
			return err
		}
	}
	for {
		var reply opened
		started := time.Now()
		var err error
		s.stream, err = begin(s.request, &reply)
		reply.LoadTime, reply.Failure = time.Since(started), newFailure(err)
		if sendErr := parent.Encode(reply); sendErr != nil || err != nil {
			return sendErr
		}
		if s.stream != nil {
			defer s.stream.close()
			return s.listen()
		}
		if !s.receiveOpening() {
			return nil
		}
	}
}

func (s *server) receiveOpening() bool {
	s.request = opening{}
	return s.parent.Decode(&s.request) == nil
}

// startMeter rehearses first: the worker's own buffers and codecs are part of
// the baseline, and only use brings them into being.
func (s *server) startMeter() error {
	s.pending = make([]int16, 0, 2*audio.SampleRate)
	if err := errors.Join(s.parent.Encode(opened{}), s.parent.Decode(&s.in), gob.NewEncoder(io.Discard).Encode(&s.out)); err != nil {
		return err
	}
	s.meter = footprint.Start()
	return nil
}

// listen answers blocks until the parent closes the pipe, which is how it says stop.
func (s *server) listen() error {
	s.stream.pending = s.pending
	s.outside = watchOutside(s.request.Measured, s.stream.engine)
	for s.receive() {
		s.out = processed{Output: Output{Steps: s.out.Steps[:0], FrameTimes: s.out.FrameTimes[:0]}}
		s.out.Failure = newFailure(s.process())
		if s.meter != nil {
			s.out.Memory = s.meter.Sample()
		}
		if err := s.parent.Encode(&s.out); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) receive() bool {
	s.in = block{PCM: s.in.PCM[:0]}
	return s.parent.Decode(&s.in) == nil
}

// process fills out from in.
func (s *server) process() error {
	if err := s.stream.process(pcm.Samples(s.in.PCM), s.in.Timed, &s.out); err != nil {
		return err
	}
	if err := s.stream.collect(s.in.Last, &s.out.Output); err != nil {
		return err
	}
	if s.request.Measured != engines.MeasuredWorker {
		s.out.CPU = 0 // the client's time is not the engine's
	}
	if s.outside != nil {
		return s.outside.sample(&s.out)
	}
	return nil
}
