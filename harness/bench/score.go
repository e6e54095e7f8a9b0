package bench

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/internal/describe"
	"github.com/piwwbench/piwwbench/internal/version"
	"github.com/piwwbench/piwwbench/metrics"
)

// scored is what scoring keeps of a place's labels: no file names but the skipped ones.
type scored struct {
	truth metrics.Truth
	clips int
	rest  corpus.Labels
}

func newScored(l corpus.Labels) *scored {
	s := &scored{}
	for _, k := range l.Keywords {
		s.truth.Keywords = append(s.truth.Keywords, metrics.Window{Start: k.Start, End: k.End})
	}
	if n := len(l.Background); n > 0 {
		s.truth.Background = []metrics.Window{{Start: l.Background[0].Start, End: l.Background[n-1].End}}
	}
	for _, b := range l.Background {
		if b.Offset == 0 {
			s.clips++
		}
	}
	l.Keywords, l.Background = nil, nil
	s.rest = l
	return s
}

// A tally is the counts of one setting of one entrant in one condition.
type tally struct {
	metrics.Counts
	segments int
}

type tallyKey struct {
	entrant   *entrant
	condition string
	setting   float64
}

// score turns the journal into results.
func (r *run) score(choice worker.Choice) (*metrics.Results, error) {
	places := map[place]*scored{}
	err := r.store.scan(func(rec *record) {
		if rec.Labels != nil && r.lost[rec.Segment] == nil {
			places[rec.place] = newScored(*rec.Labels)
		}
	})
	if err != nil {
		return nil, err
	}
	tallies, err := r.tally(places)
	if err != nil {
		return nil, err
	}

	o := r.plan.Options()
	results := &metrics.Results{
		Format:   metrics.Format,
		Version:  version.String(),
		Finished: time.Now().UTC().Truncate(time.Second),
		Keyword:  r.opts.Keyword,
		Options:  metrics.Options{Seed: o.Seed, TailSeconds: o.Tail.Seconds(), Targets: r.opts.Targets},
		Board:    describe.Board(),
		Engines:  []metrics.Engine{},
		Curves:   []metrics.Curve{},
		Failed:   describe.Problems(choice.Failed),
		Absent:   describe.Problems(choice.Absent),
		Work:     r.work,
	}
	r.describeCorpus(results, places)
	r.describeRoom(results)
	var finished []*entrant
	for _, e := range r.entrants {
		if err := r.failure(e); err != nil {
			results.Failed = append(results.Failed, metrics.Problem{Engine: e.name(), Reason: err.Error()})
			continue
		}
		if e.alone == nil {
			results.Engines = append(results.Engines, describe.Engine(e.Engine))
		} else if r.failure(e.alone) != nil {
			continue
		}
		finished = append(finished, e)
	}
	for _, condition := range r.conditions {
		var curves []metrics.Curve
		for _, e := range finished {
			curve, err := r.curve(e, condition.String(), tallies)
			if err != nil {
				return nil, err
			}
			if e.alone == nil {
				curves = append(curves, curve)
				continue
			}
			openings, err := r.compareOpenings(e, curve, tallies)
			if err != nil {
				return nil, err
			}
			results.Openings = append(results.Openings, openings...)
		}
		results.RankedAt = metrics.Rank(curves)
		results.Curves = append(results.Curves, curves...)
	}
	return results, nil
}

func (r *run) tally(places map[place]*scored) (map[tallyKey]tally, error) {
	tallies := map[tallyKey]tally{}
	seen := map[pass]bool{}
	err := r.store.scan(func(rec *record) {
		at := places[rec.place]
		if rec.Labels != nil || at == nil || seen[rec.pass] {
			return
		}
		seen[rec.pass] = true
		for _, e := range r.entrants {
			if e.id != rec.Engine || !slices.Contains(e.passes, rec.Setting) {
				continue
			}
			settings := []float64{rec.Setting}
			if e.scores {
				settings = e.settings
			}
			for _, setting := range settings {
				key := tallyKey{e, rec.Condition, setting}
				t := tallies[key]
				t.Add(at.truth.Score(metrics.Detections(rec.firingsAt(setting))))
				t.segments++
				tallies[key] = t
			}
		}
	})
	return tallies, err
}

// firingsAt returns the firings whose score, if they have one, reaches the setting.
func (rec *record) firingsAt(setting float64) []int64 {
	if rec.Scores == nil {
		return rec.Firings
	}
	var firings []int64
	for i, score := range rec.Scores {
		if score >= setting {
			firings = append(firings, rec.Firings[i])
		}
	}
	return firings
}

func (r *run) curve(e *entrant, condition string, tallies map[tallyKey]tally) (metrics.Curve, error) {
	var points []metrics.Point
	for _, setting := range e.settings {
		t := tallies[tallyKey{e, condition, setting}]
		if t.segments != r.plan.Segments()-len(r.lost) {
			return metrics.Curve{}, fmt.Errorf("%s has %d of %d segments of %s at setting %g: run again to compute the rest",
				journalFile, t.segments, r.plan.Segments(), e.Label, setting)
		}
		p, err := metrics.NewPoint(setting, t.Counts)
		if err != nil {
			return metrics.Curve{}, fmt.Errorf("too few segments could be recorded, so run again to retry them: %w", err)
		}
		points = append(points, p)
	}
	return metrics.NewCurve(e.Label, condition, points, r.opts.Targets), nil
}

func (r *run) describeCorpus(results *metrics.Results, places map[place]*scored) {
	c := metrics.Corpus{Segments: r.plan.Segments(), Plan: r.plan.Hash(), Skipped: []metrics.Skipped{}}
	skipped := slices.Clone(r.plan.Skipped())
	var background int64
	for _, condition := range r.conditions {
		hash := sha256.New()
		var mixes, snrSum float64
		for segment := range r.plan.Segments() {
			at := places[place{condition.String(), segment}]
			if at == nil {
				continue // it was lost, or every engine failed before the run came this far
			}
			hash.Write([]byte(at.rest.Hash))
			mixes, snrSum = mixes+float64(at.rest.Mixes), snrSum+at.rest.RMSSNRSum
			skipped = append(skipped, at.rest.Skipped...)
			if !condition.Noisy {
				c.Keywords += len(at.truth.Keywords)
				c.BackgroundClips += at.clips
				background += at.truth.Score(nil).BackgroundSamples
			}
		}
		described := metrics.Condition{Name: condition.String(), Audio: fmt.Sprintf("%x", hash.Sum(nil))}
		if condition.Noisy {
			described.SNR = &condition.SNR
		}
		if mixes > 0 {
			described.RMSSNR = new(snrSum / mixes)
		}
		results.Conditions = append(results.Conditions, described)
	}
	c.BackgroundSeconds = audio.Seconds(background)
	slices.SortFunc(skipped, func(a, b dataset.Skipped) int { return strings.Compare(a.File+a.Reason, b.File+b.Reason) })
	for _, s := range slices.Compact(skipped) {
		c.Skipped = append(c.Skipped, metrics.Skipped(s))
	}

	o := r.plan.Options()
	results.Warnings = []string{}
	for i, sets := range [][]*dataset.Dataset{o.Positives, o.Background, o.Noise} {
		role := []string{"positives", "background", "noise"}[i]
		for _, set := range sets {
			d := metrics.Dataset{Role: role, Name: set.Name, Clips: len(set.Clips), Listing: set.Hash()}
			c.Datasets = append(c.Datasets, d)
			c.Synthetic = c.Synthetic || set.Synthetic && role != "noise"
		}
	}
	if n := r.plan.Repeats(); n > 0 {
		results.Warnings = append(results.Warnings, fmt.Sprintf("%d clips are links to other clips, so the intervals are too narrow.", n))
	}
	if c.Synthetic {
		results.Warnings = append(results.Warnings, "The sample is synthetic speech. It shows that the tool works, not which engine hears people best.")
	}
	results.Corpus = c
}
