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
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/footprint"
	"github.com/piwwbench/piwwbench/internal/pcm"
)

const role = "worker"

func init() { child.Register(role, serve) }

// Main is the entry point of worker processes. A program that runs engines or
// opens a microphone calls it first in main or TestMain. In a worker it serves
// and exits; in any other process it returns at once.
func Main() { child.Main() }

func serve(parent *child.Parent) error {
	C.unbuffer_stdout()
	defer adoptOrphans()()
	var request opening
	if err := parent.Decode(&request); err != nil {
		return err
	}
	s := stream{frameLength: request.FrameLength, floor: request.Floor, scores: request.Scores}
	var in block
	var out processed
	var meter *footprint.Meter
	if request.MeasureMemory {
		// The worker's own buffers and codecs are part of the baseline, and only use brings them into being.
		s.pending = make([]int16, 0, 2*audio.SampleRate)
		if err := errors.Join(parent.Encode(opened{}), parent.Decode(&in), gob.NewEncoder(io.Discard).Encode(&out)); err != nil {
			return err
		}
		meter = footprint.Start()
	}
	var reply opened
	started := time.Now()
	all, err := begin(request, &reply)
	reply.LoadTime = time.Since(started)
	reply.Failure = newFailure(err)
	if sendErr := parent.Encode(reply); sendErr != nil || err != nil || all == nil {
		return sendErr
	}
	for _, engine := range all {
		defer engine.Close()
	}

	s.engine = all[0]
	for i, c := range request.Companions {
		s.companions = append(s.companions, stream{engine: all[1+i], floor: c.Floor, scores: true})
	}
	elsewhere := watchOutside(request.Measured, s.engine)
	for {
		in = block{PCM: in.PCM[:0]}
		if parent.Decode(&in) != nil {
			return nil // closing the pipe is how the parent says stop
		}
		out = processed{Output: Output{Steps: out.Steps[:0], FrameTimes: out.FrameTimes[:0]}}
		err := s.process(pcm.Samples(in.PCM), in.Timed, &out)
		if err == nil {
			err = s.collect(in.Last, &out.Output)
		}
		if request.Measured != engines.MeasuredWorker {
			out.CPU = 0 // the client's time is not the engine's
		}
		if err == nil && elsewhere != nil {
			err = elsewhere.sample(&out)
		}
		out.Failure = newFailure(err)
		if meter != nil {
			out.Memory = Memory(meter.Sample())
		}
		if err := parent.Encode(&out); err != nil {
			return err
		}
	}
}

func begin(request opening, reply *opened) ([]engines.Engine, error) {
	d, err := engines.Lookup(request.Engine)
	if err != nil {
		return nil, fmt.Errorf("%w (register engines from init, so that workers know them)", err)
	}
	switch request.Action {
	case actionInventory:
		if d.Inventory != nil {
			reply.Inventory, err = d.Inventory(request.Config.Home)
		}
	case actionDescribe:
		if reply.Info, err = d.Describe(request.Config); err == nil {
			err = checkInfo(d.Name, reply.Info)
		}
	case actionOpen:
		return open(d, request)
	}
	return nil, err
}

func open(d engines.Definition, request opening) ([]engines.Engine, error) {
	if len(request.Companions) == 0 {
		engine, err := d.Open(request.Config, request.Setting)
		return []engines.Engine{engine}, err
	}
	if d.OpenTogether == nil {
		return nil, errors.New("it has Info.Shares but no OpenTogether")
	}
	configs := []engines.Config{request.Config}
	for _, c := range request.Companions {
		configs = append(configs, c.Config)
	}
	return d.OpenTogether(configs)
}

func checkInfo(name string, info engines.Info) error {
	if info.FrameLength < 1 || info.FrameLength > audio.SampleRate {
		return fmt.Errorf("its frame length of %d samples is outside 1 to %d", info.FrameLength, audio.SampleRate)
	}
	if len(info.Sweep) == 0 {
		return fmt.Errorf("version %q has no default sweep of settings", info.Version)
	}
	for i, setting := range info.Sweep {
		if slices.Contains(info.Sweep[:i], setting) {
			return fmt.Errorf("its sweep has %g twice", setting)
		}
	}
	if err := (engines.Spec{Name: name, Settings: info.Sweep}).Check(); err != nil {
		return fmt.Errorf("its sweep: %w", err)
	}
	return nil
}
