package bench

import (
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// inventory reads the list of the run's takes, which is empty without a room.
func (r *run) inventory() (*store.Inventory, error) {
	return store.ReadInventory(r.opts.Out, r.opts.roomName())
}

// keepTake stores a recording before any pass hears it. A run that neither plays
// nor exports audio only notes that it was made.
func (r *run) keepTake(at store.Place, heard []int16) error {
	inv, err := r.inventory()
	if err != nil {
		return err
	}
	t := store.Take{Place: at, From: r.store.End()}
	if r.opts.Playable > 0 || r.opts.Export != "" {
		t.Hash = pcm.Hash(heard)
	}
	if err := r.trimTakes(inv, r.isHeardOut); err != nil {
		return err
	}
	return inv.Add(t, heard)
}

// isHeardOut reports whether a place has no pass under way.
func (r *run) isHeardOut(at store.Place) bool {
	tasks, _ := r.missing(at)
	return len(tasks) == 0
}

// finishTakes trims the takes that are still whole, once all passes have ended.
func (r *run) finishTakes() error {
	inv, err := r.inventory()
	if err != nil {
		return err
	}
	return r.trimTakes(inv, func(store.Place) bool { return true })
}

// trimTakes keeps hours of a room's sound off the disk. What remains serves any setting and any target.
func (r *run) trimTakes(inv *store.Inventory, ready func(store.Place) bool) error {
	for i, t := range inv.Takes {
		if t.Hash == "" || t.TrimmedAt != 0 || !ready(t.Place) || !inv.Has(t) {
			continue
		}
		events, err := r.table().PossibleMistakes(t.Place, func(l store.Line) bool {
			heard, _ := inv.TakeOf(t.Place, l)
			return heard.From == t.From
		})
		if err != nil {
			return err
		}
		if err := inv.Trim(i, events, r.store.End()); err != nil {
			return err
		}
	}
	return nil
}
