package bench

import (
	"errors"
	"fmt"
)

// A Sweep says how much of the background each setting is run on.
type Sweep string

const (
	// SweepFull runs every setting on all of it.
	SweepFull Sweep = "full"
	// SweepTargeted gives the same advice, and the same miss rate at every target, for less work. A setting
	// stops once it has too many false alarms for the highest target, and does not start if it cannot be an answer.
	SweepTargeted Sweep = "targeted"
)

// halvings makes a sweep four times as fine at each target.
const halvings = 2

func (o *Options) canTarget() bool {
	return o.Shard.Count == 0 && o.Room == nil && len(o.Listeners) == 0
}

func (o *Options) checkSweep() error {
	switch o.Sweep {
	case "", SweepFull:
		o.Sweep = SweepFull
	case SweepTargeted:
		if !o.canTarget() {
			return errors.New("a targeted sweep cannot be sharded, acoustic or through listeners: those need every setting on all their audio")
		}
	default:
		return fmt.Errorf("there is no sweep %q: choose %s or %s", o.Sweep, SweepFull, SweepTargeted)
	}
	return nil
}
