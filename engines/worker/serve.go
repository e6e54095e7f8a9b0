package worker

/*
#include <stdio.h>

// A library's last words would otherwise stay in its buffer when it aborts.
static void unbuffer_stdout(void) { setvbuf(stdout, NULL, _IONBF, 0); }
*/
import "C"

import (
	"fmt"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/pcm"
)

const role = "worker"

// mainCalled shows that a copy of this program would become a worker.
var mainCalled atomic.Bool

// Main is the entry point of worker processes. A program that runs engines
// calls it first in main or TestMain. In a worker it serves and exits; in any
// other process it returns at once.
func Main() {
	mainCalled.Store(true)
	parent := child.Playing(role)
	if parent == nil {
		return
	}
	C.unbuffer_stdout()
	if err := serve(parent); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(parent *child.Parent) error {
	var request opening
	if err := parent.Decode(&request); err != nil {
		return err
	}
	var reply opened
	engine, err := begin(request, &reply)
	reply.Failure = newFailure(err)
	if sendErr := parent.Encode(reply); sendErr != nil || err != nil || engine == nil {
		return sendErr
	}
	defer engine.Close()

	s := stream{engine: engine, frameLength: request.FrameLength, floor: request.Floor, scores: request.Scores}
	var in block
	var out processed
	for {
		in.PCM = in.PCM[:0]
		if parent.Decode(&in) != nil {
			return nil // closing the pipe is how the parent says stop
		}
		out = processed{Steps: out.Steps[:0]}
		out.Failure = newFailure(s.process(pcm.Samples(in.PCM), &out))
		if err := parent.Encode(&out); err != nil {
			return err
		}
	}
}

func begin(request opening, reply *opened) (engines.Engine, error) {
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
		return d.Open(request.Config, request.Setting)
	}
	return nil, err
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

// stream cuts blocks into frames for one engine.
type stream struct {
	engine      engines.Engine
	frameLength int
	floor       float64
	scores      bool
	pending     []int16
	position    int64
}

func (s *stream) process(samples []int16, out *processed) error {
	s.pending = append(s.pending, samples...)
	rest := s.pending
	// Reading this clock is a system call, so it brackets the block and not each frame.
	start := cpuTime()
	for ; len(rest) >= s.frameLength; rest = rest[s.frameLength:] {
		score, err := s.engine.Process(rest[:s.frameLength:s.frameLength])
		if err != nil {
			return err
		}
		if math.IsNaN(score) || math.IsInf(score, 0) {
			return fmt.Errorf("it gave a score of %v", score)
		}
		// Passing over these would count every keyword as a miss.
		if !s.scores && score != 0 && score != 1 {
			return fmt.Errorf("it gave a score of %v, but without Info.Scores it may give only 0 or 1", score)
		}
		s.position += int64(s.frameLength)
		if score >= s.floor {
			out.Steps = append(out.Steps, Step{s.position, score})
		}
		if out.Frames++; out.Frames == 1 || score > out.MaxScore {
			out.MaxScore = score
		}
	}
	out.CPU = cpuTime() - start
	s.pending = s.pending[:copy(s.pending, rest)]
	return nil
}

// cpuTime counts all threads.
func cpuTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t)
	return time.Duration(t.Nano())
}
