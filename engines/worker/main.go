// Package worker runs engines in processes of their own, called workers.
//
// Native libraries abort, hang, print and keep global state, so every stream
// gets a fresh process, which also makes CPU and memory attributable. That
// process is this same program started again, and so knows the engines that
// it registers from init. [Prepare] finds out whether an engine can run, and a
// [Session] is one stream of audio through one worker.
package worker

import (
	"time"

	"github.com/piwwbench/piwwbench/internal/child"
)

// Main must come first in main or TestMain of a program that runs engines. In
// a worker it serves and exits; in any other process it returns at once.
func Main() { child.Main() }

// Options apply to all the workers of a run. The zero value has the defaults.
type Options struct {
	// Home is the folder that engines are installed under: by default
	// $PIWWBENCH_HOME, or else piwwbench in the XDG data folder.
	Home string
	// Timeout is how long an engine may take to load, or over one second of
	// audio, before it is killed: by default 30 s.
	Timeout time.Duration
}
