package dataset

import (
	"fmt"
	"runtime/metrics"

	"github.com/dustin/go-humanize"

	"github.com/piwwbench/piwwbench/internal/board"
)

const (
	// clipBytes is what a clip costs by the end of a run: its place in the listing,
	// the plan and the labels, and as much again in garbage. Columns add to it.
	clipBytes, describedClipBytes = 500, 2000
	// reserveBytes is for the rest of this process, and for one worker.
	reserveBytes = 160e6
)

// Tests change these.
var (
	// smallListingBytes is allowed without asking the machine. It holds 125 hours of Common Voice.
	smallListingBytes = 125e6
	availableBytes    = board.AvailableMemory
)

// An allowance stops a listing that a run could not hold, before the kernel does.
type allowance struct {
	bytes float64
	// available is the machine's memory, or 0 until the listing has outgrown a small one.
	available float64
}

func (a *allowance) covers(bytes float64) bool {
	if bytes > a.bytes && a.available == 0 {
		// The heap holds the listings so far, which are about a quarter of what they will cost.
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		a.available = max(1, availableBytes())
		a.bytes += max(0, a.available-reserveBytes-4*float64(heap[0].Value.Uint64()))
	}
	return bytes <= a.bytes
}

// checkMemory ends the listing once it holds too much.
func (f *finder) checkMemory() {
	held := len(f.d.Clips) + len(f.d.Skipped) + f.plain.waiting
	each := float64(clipBytes)
	if f.subset != nil {
		held += len(f.subset.held)
	}
	if f.describes() {
		each = describedClipBytes
	}
	if f.err != nil || f.allowance.covers(each*float64(held)) {
		return
	}
	var advice string
	switch {
	case f.unusable != nil:
		advice = fmt.Sprintf("most of those tried cannot be used, such as %q (%s)", f.unusable.File, f.unusable.Reason)
	case f.opts.Hours > 0:
		advice = fmt.Sprintf("lower --hours from %g", f.opts.Hours)
	case f.opts.Role == Background:
		advice = "take a subset with --hours, such as --hours 125"
	default:
		advice = "name a smaller table or folder, since --hours is for background only"
	}
	f.fail(fmt.Errorf("%s has over %s clips, too many for the %s of memory that is available here: %s",
		f.shown(f.given), humanize.Comma(int64(held-1)), humanize.Bytes(uint64(f.allowance.available)), advice))
}
