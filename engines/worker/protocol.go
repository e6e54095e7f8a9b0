package worker

import (
	"errors"
	"time"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker/footprint"
)

// A worker answers each opening with an opened. After one that opens an engine, it
// answers each block with a processed, until its input is closed. To measure
// memory it first rehearses: it sends an empty opened, and takes a full block.

type action int

const (
	actionInventory action = iota + 1
	actionDescribe
	actionOpen
)

type opening struct {
	Action      action
	Engine      string
	Config      engines.Config
	Setting     float64
	FrameLength int
	Scores      bool
	// Floor is the lowest score that is reported.
	Floor         float64
	MeasureMemory bool
	Measured      engines.Measured
	// Service says that the parent will end the stream with a last block.
	Service    bool
	Companions []companion
}

// A companion is an engine that scores, and is opened together with the worker's own.
type companion struct {
	Config engines.Config
	Floor  float64
}

type opened struct {
	Failure   *failure
	Inventory engines.Inventory
	Info      engines.Info
	LoadTime  time.Duration
}

type block struct {
	// PCM may end in the middle of a frame.
	PCM   []byte
	Timed bool
	// Last ends the stream.
	Last bool
}

type processed struct {
	Output
	Failure    *failure
	Memory     footprint.Bytes
	Footprint  Footprint
	Companions []Output
}

// failure carries an error between processes, and keeps it matching its cause.
type failure struct {
	Message string
	Cause   int // 1 + an index into causes, or 0
}

var causes = []error{engines.ErrNotInstalled, engines.ErrNoModel, engines.ErrOption, engines.ErrCannotRun}

func newFailure(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Message: err.Error()}
	for i, cause := range causes {
		if errors.Is(err, cause) {
			f.Cause = i + 1
		}
	}
	return f
}

func (f *failure) Error() string { return f.Message }

func (f *failure) Unwrap() error {
	if f.Cause == 0 {
		return nil
	}
	return causes[f.Cause-1]
}
