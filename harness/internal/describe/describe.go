// Package describe turns what ran into the plain values that results hold.
package describe

import (
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/internal/board"
	"github.com/piwwbench/piwwbench/metrics"
)

// Board describes this machine.
func Board() metrics.Board { return metrics.Board(board.This.Identify()) }

// Engine describes a prepared engine.
func Engine(e *worker.Engine) metrics.Engine {
	return metrics.Engine{
		Engine:  e.Label,
		Spec:    e.Spec.Shown().String(),
		Version: e.Info.Version,
		Runtime: e.Info.Runtime,
		Options: e.Info.Options,
		Files:   e.Info.Files,
		Note:    e.Info.Note,
		Rule:    e.Rule,
	}
}

// Problems describes engines that did not run. The result is never nil, so that it is a list in JSON.
func Problems(problems []worker.Problem) []metrics.Problem {
	described := []metrics.Problem{}
	for _, p := range problems {
		described = append(described, metrics.Problem{Engine: p.Label, Reason: p.Err.Error()})
	}
	return described
}
