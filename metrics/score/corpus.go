package score

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// DescribeAudio adds what the segments' labels say to the corpus and the conditions.
func DescribeAudio(r *metrics.Results, j *store.Journal) error {
	c := &r.Corpus
	c.Keywords, c.Negatives, c.BackgroundClips = 0, 0, 0
	var background, silence int64
	cut := map[string]bool{}
	skipped := map[dataset.Skipped]bool{}
	for i := range r.Conditions {
		condition := &r.Conditions[i]
		hash := sha256.New()
		var mixes, snrSum float64
		for segment := range r.Segments() {
			l, err := j.Labels(store.PlaceOf(condition.Name, segment, c.KeywordSegments))
			if err != nil {
				return err
			}
			if l == nil {
				continue // every engine failed before the run came this far
			}
			// Runs with and without near misses can be compared.
			if len(l.Negatives) == 0 {
				hash.Write([]byte(l.Hash))
				mixes += float64(l.Mixes)
				snrSum += l.RMSSNRSum
			}
			for _, s := range l.Skipped {
				skipped[s] = true
			}
			for _, file := range l.Cut {
				cut[file] = true
			}
			if condition.Name != effect.Clean.String() {
				continue
			}
			c.Keywords += len(l.Keywords)
			c.Negatives += len(l.Negatives)
			c.BackgroundClips += backgroundClips(l.Background)
			silence += l.Silence
			for _, b := range l.Background {
				background += b.Heard()
			}
		}
		condition.Audio = fmt.Sprintf("%x", hash.Sum(nil))
		if mixes > 0 && condition.SNR != nil {
			condition.RMSSNR = new(snrSum / mixes)
		}
	}
	c.BackgroundSeconds = audio.Seconds(background)
	c.Cut = slices.Sorted(maps.Keys(cut))
	c.SilentSeconds = audio.Seconds(silence)
	c.Skipped = slices.AppendSeq(c.Skipped, maps.Keys(skipped))
	slices.SortFunc(c.Skipped, func(a, b dataset.Skipped) int { return strings.Compare(a.File+a.Reason, b.File+b.Reason) })
	c.Skipped = slices.Compact(c.Skipped)
	return nil
}

// backgroundClips counts the clips that start among the spans, and are not silent throughout.
func backgroundClips(spans []corpus.Span) (clips int) {
	for i, s := range spans {
		goesOn := i+1 < len(spans) && spans[i+1].File == s.File
		if s.Offset == 0 && (s.Heard() > 0 || goesOn) {
			clips++
		}
	}
	return clips
}
