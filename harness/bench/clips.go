package bench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
	"github.com/piwwbench/piwwbench/metrics/score"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A cut is a stretch of what engines heard, and the file that it goes into.
type cut struct {
	origin
	start, end int64
	path       string
}

// An origin is a segment as it is rendered, or in an acoustic run a take of it.
type origin struct {
	store.Place
	take store.Take
}

// clipName is the same for any run that has the same audio there.
func clipName(from origin, segmentHash string, e metrics.Event) string {
	sum := sha256.Sum256(fmt.Append(nil, cmp.Or(from.take.Hash, segmentHash), " ", e.Start, e.End))
	if from.take.Hash != "" {
		return fmt.Sprintf("%s%x.wav", report.HeardPrefix, sum[:8])
	}
	return path.Join(store.ClipsFolder, fmt.Sprintf("%x.wav", sum[:8]))
}

// originOf finds what a detector heard at a place. It fails for a recording that was not kept.
func originOf(r *metrics.Results, j *store.Journal, inv *store.Inventory, d score.Detector, at store.Place) (origin, bool) {
	if r.Options.Room == "" {
		return origin{Place: at}, true
	}
	l, ok := j.Find(at.By(d.ID, d.Setting), d.Scores)
	if !ok {
		return origin{}, false
	}
	t, ok := inv.TakeOf(at, l)
	return origin{at, t}, ok
}

// canCut reports whether a run that has its datasets can write audio from an origin.
func (from origin) canCut(inv *store.Inventory) bool {
	return from.take.Hash == "" || inv.Has(from.take)
}

// attachClips gives events the audio that usable allows, up to the run's limit.
// Every list gets its first clip before any gets a second.
func attachClips(r *metrics.Results, j *store.Journal, inv *store.Inventory, usable func(cut) bool) (map[string]cut, error) {
	if r.Options.Playable == 0 {
		return nil, nil
	}
	chosen, hashes := map[string]cut{}, map[store.Place]string{}
	for i := range metrics.MaxEvents {
		for _, c := range r.Curves {
			for _, list := range c.Detail.Events() {
				if i >= len(list) {
					continue
				}
				e := &list[i]
				at := store.PlaceOf(c.Condition, e.Segment, r.Corpus.KeywordSegments)
				from, ok := originOf(r, j, inv, score.DetectorAt(r, c, c.Detail.Setting), at)
				if !ok {
					r.Warn(noRecordingWarning)
					continue
				}
				if hashes[at] == "" {
					labels, err := j.Labels(at)
					if err != nil {
						return nil, err
					}
					hashes[at] = labels.Hash
				}
				clip := cut{from, e.Start, e.End, clipName(from, hashes[at], *e)}
				if _, known := chosen[clip.path]; known || len(chosen) < r.Options.Playable && usable(clip) {
					e.Audio = clip.path
					chosen[clip.path] = clip
				}
			}
		}
	}
	return chosen, nil
}

const noRecordingWarning = "What the microphone recorded was not kept for some misses and false alarms, so they can be neither played nor exported."

// detachSources takes from an acoustic run's events the clips that are not from its microphone.
func detachSources(r *metrics.Results) {
	for _, c := range r.Curves {
		for _, list := range c.Detail.Events() {
			for i, e := range list {
				if r.Options.Room != "" && e.Audio != "" && !strings.HasPrefix(e.Audio, report.HeardPrefix) {
					list[i].Audio = ""
					r.Warn(noRecordingWarning)
				}
			}
		}
	}
}

// keepClips writes the clips that the report plays, and removes the others that the run wrote before.
func (r *run) keepClips(ctx context.Context, results *metrics.Results) error {
	inv, err := r.inventory()
	if err != nil {
		return err
	}
	chosen, err := attachClips(results, r.store.Journal, inv, func(c cut) bool { return store.Exists(r.opts.Out, c.path) || c.canCut(inv) })
	if err != nil {
		return err
	}
	stale, err := r.staleClips(inv, chosen)
	if err != nil {
		return err
	}
	store.RemoveOurs(r.opts.Out, stale...)
	var missing []cut
	for name, c := range chosen {
		if !store.Exists(r.opts.Out, name) {
			missing = append(missing, c)
		}
	}
	return r.writeCuts(ctx, inv, r.opts.Out, missing)
}

// staleClips lists the files among the clips that this run wrote, and plays no longer. A clip is named
// by a hash of its audio's place, so the journal tells the run's own from any that only look like them.
func (r *run) staleClips(inv *store.Inventory, chosen map[string]cut) (stale []string, err error) {
	others := map[string]bool{}
	names, _ := fs.Glob(os.DirFS(r.opts.Out), store.ClipsFolder+"/*.wav")
	for _, name := range names {
		if _, kept := chosen[name]; !kept {
			others[name] = true
		}
	}
	// The last results also know the clips of audio that has changed since.
	if old, err := store.ReadResults(r.opts.Out); err == nil {
		for _, name := range report.ClipsOf(old) {
			if others[name] {
				stale = append(stale, name)
				delete(others, name)
			}
		}
	}
	for _, at := range r.store.Places() {
		if len(others) == 0 {
			break
		}
		labels, err := r.store.Labels(at)
		if err != nil {
			return nil, err
		}
		events, err := r.table().PossibleMistakes(at, func(store.Line) bool { return true })
		if err != nil {
			return nil, err
		}
		for _, from := range originsAt(inv, at) {
			for _, e := range events {
				if name := clipName(from, labels.Hash, e); others[name] {
					stale = append(stale, name)
					delete(others, name)
				}
			}
		}
	}
	return stale, nil
}

func originsAt(inv *store.Inventory, at store.Place) []origin {
	origins := []origin{{Place: at}}
	for _, t := range inv.Takes {
		if t.Place == at {
			origins = append(origins, origin{at, t})
		}
	}
	return origins
}

// writeCuts makes new files, and replaces none. It reads each origin once.
func (r *run) writeCuts(ctx context.Context, inv *store.Inventory, dir string, cuts []cut) error {
	byOrigin := map[origin][]cut{}
	for _, c := range cuts {
		byOrigin[c.origin] = append(byOrigin[c.origin], c)
	}
	for from, cuts := range byOrigin {
		if err := ctx.Err(); err != nil {
			return err
		}
		var err error
		if from.take.Hash != "" {
			err = cutTake(inv, from.take, dir, cuts)
		} else {
			err = r.cutSegment(ctx, from.Place, dir, cuts)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func cutTake(inv *store.Inventory, t store.Take, dir string, cuts []cut) error {
	heard, err := inv.Recording(t)
	if err != nil {
		return err
	}
	for _, c := range cuts {
		start := min(c.start, int64(len(heard)))
		if err := writeCut(dir, audio.FromSamples(heard[start:]), c); err != nil {
			return err
		}
	}
	return nil
}

// cutSegment renders the segment once more, since its audio is not stored.
func (r *run) cutSegment(ctx context.Context, at store.Place, dir string, cuts []cut) error {
	segment, err := r.render(ctx, at)
	if err != nil {
		return err
	}
	for _, c := range cuts {
		if err := writeCut(dir, segment.SourceFrom(c.start), c); err != nil {
			return errors.Join(err, segment.Close())
		}
	}
	return segment.Close()
}

// writeCut takes a source that is at the cut's start.
func writeCut(dir string, src audio.Source, c cut) error {
	samples, err := audio.Append(nil, src, int(c.end-c.start))
	if err != nil {
		return err
	}
	if err := store.CheckReplaceable(dir, []string{c.path}, nil); err != nil {
		return err
	}
	path := filepath.Join(dir, c.path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := audio.SaveWAV(path, samples, 0o644); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}
