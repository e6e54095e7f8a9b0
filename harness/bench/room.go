package bench

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A Room stands between the corpus and the engines, so that speaker, air and
// microphone are measured too. The report and the export play what it records.
type Room interface {
	// Record plays length samples and returns as many, aligned with them. It
	// fails when audio was lost or could not be aligned.
	Record(ctx context.Context, played audio.Source, length int64) ([]int16, error)
	// String identifies the room. A run's folder holds one room's results, or those of files.
	String() string
}

const recordAttempts = 3

func (o *Options) roomName() string {
	if o.Room == nil {
		return ""
	}
	return o.Room.String()
}

// record returns what the room hears of a segment, or nil for one that is given up.
func (r *run) record(ctx context.Context, at store.Place, segment *corpus.Segment) (heard []int16, err error) {
	for attempt := 1; attempt <= recordAttempts; attempt++ {
		r.opts.Log.Info("playing", "what", fmt.Sprintf("segment %d of %d, %s", at.Segment+1, r.plan.Segments(), at.Condition),
			"seconds", segment.Samples/audio.SampleRate)
		if heard, err = r.opts.Room.Record(ctx, segment.Source(), segment.Samples); ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil && int64(len(heard)) != segment.Samples {
			err = fmt.Errorf("%d samples were recorded of %d", len(heard), segment.Samples)
		}
		if err == nil {
			r.recorded = true
			if err := r.keepTake(at, heard); err != nil {
				return nil, fmt.Errorf("keeping the recording: %w", err)
			}
			return heard, nil
		}
		r.opts.Log.Warn("the recording failed", "reason", err)
	}
	// With nothing heard so far the set-up is wrong, and hours of trying would not mend it.
	if !r.recorded && len(r.store.Engines()) == 0 {
		return nil, fmt.Errorf("recording through %v: %w", r.opts.Room, err)
	}
	r.lost[at.Segment] = err
	return nil, nil
}

// describeRoom adds what an acoustic run's figures need beside them.
func (r *run) describeRoom(results *metrics.Results) {
	if r.opts.Room == nil {
		return
	}
	results.Options.Room = r.opts.roomName()
	results.Warnings = append(results.Warnings, fmt.Sprintf("This run is acoustic (%v): its figures include the room and the devices.", r.opts.Room))
	for _, segment := range slices.Sorted(maps.Keys(r.lost)) {
		results.Corpus.Lost = append(results.Corpus.Lost, metrics.LostSegment{Segment: segment, Reason: r.lost[segment].Error()})
		results.Warnings = append(results.Warnings, fmt.Sprintf("Segment %d of %d is not scored (%v). Run again to retry it.", segment+1, r.plan.Segments(), r.lost[segment]))
	}
}
