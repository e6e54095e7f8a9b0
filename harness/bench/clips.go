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
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

// A cut is a stretch of what engines heard, and the file that it goes into.
type cut struct {
	origin
	start, end int64
	path       string
}

// An origin is a segment as it is rendered, or in an acoustic run a take of it.
type origin struct {
	place
	take take
}

// clipName is the same for any run that has the same audio there.
func clipName(from origin, segmentHash string, e metrics.Event) string {
	sum := sha256.Sum256(fmt.Append(nil, cmp.Or(from.take.Hash, segmentHash), " ", e.Start, e.End))
	if from.take.Hash != "" {
		return fmt.Sprintf("%s%x.wav", report.HeardPrefix, sum[:8])
	}
	return path.Join(report.ClipsFolder, fmt.Sprintf("%x.wav", sum[:8]))
}

// originOf finds what a pick heard at a place. It fails for a recording that was not kept.
func (j *journal) originOf(r *metrics.Results, inv *inventory, p pick, at place) (origin, bool) {
	if r.Options.Room == "" {
		return origin{place: at}, true
	}
	l, ok := j.find(pass{at, p.id, p.setting}, p.scores)
	if !ok {
		return origin{}, false
	}
	t, ok := inv.takeOf(at, l)
	return origin{at, t}, ok
}

// canCut reports whether a run that has its datasets can write audio from an origin.
func (inv *inventory) canCut(from origin) bool {
	return from.take.Hash == "" || inv.has(from.take.file())
}

// attachClips gives events the audio that usable allows, up to the run's limit.
// Every list gets its first clip before any gets a second.
func (j *journal) attachClips(r *metrics.Results, inv *inventory, usable func(cut) bool) (map[string]cut, error) {
	if r.Options.Playable == 0 {
		return nil, nil
	}
	chosen, hashes := map[string]cut{}, map[place]string{}
	for i := range metrics.MaxEvents {
		for _, c := range r.Curves {
			for _, list := range [][]metrics.Event{c.Detail.Missed, c.Detail.FalseAlarms, c.Detail.Accepted} {
				if i >= len(list) {
					continue
				}
				e := &list[i]
				at := place{c.Condition, e.Segment}
				from, ok := j.originOf(r, inv, pickOf(r, c.Engine, metrics.Point{Setting: c.Detail.Setting}), at)
				if !ok {
					warn(r, noRecordingWarning)
					continue
				}
				if hashes[at] == "" {
					labels, err := j.labels(at)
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
		if r.Options.Room == "" || c.Detail == nil {
			continue
		}
		for _, list := range [][]metrics.Event{c.Detail.Missed, c.Detail.FalseAlarms, c.Detail.Accepted} {
			for i, e := range list {
				if e.Audio != "" && !strings.HasPrefix(e.Audio, report.HeardPrefix) {
					list[i].Audio = ""
					warn(r, noRecordingWarning)
				}
			}
		}
	}
}

// keepClips writes the clips that the report plays, and removes the others that the run wrote before.
func (r *run) keepClips(ctx context.Context, results *metrics.Results) error {
	inv, err := readInventory(r.opts.Out, r.opts.roomName())
	if err != nil {
		return err
	}
	chosen, err := r.store.attachClips(results, inv, func(c cut) bool { return inv.has(c.path) || inv.canCut(c.origin) })
	if err != nil {
		return err
	}
	stale, err := r.staleClips(inv, chosen)
	if err != nil {
		return err
	}
	report.RemoveOurs(r.opts.Out, stale...)
	var missing []cut
	for name, c := range chosen {
		if !inv.has(name) {
			missing = append(missing, c)
		}
	}
	return r.writeCuts(ctx, inv, r.opts.Out, missing)
}

// staleClips lists the files among the clips that this run wrote, and plays no longer. A clip is named
// by a hash of its audio's place, so the journal tells the run's own from any that only look like them.
func (r *run) staleClips(inv *inventory, chosen map[string]cut) (stale []string, err error) {
	others := map[string]bool{}
	names, _ := fs.Glob(os.DirFS(r.opts.Out), report.ClipsFolder+"/*.wav")
	for _, name := range names {
		if _, kept := chosen[name]; !kept {
			others[name] = true
		}
	}
	// The last results also know the clips of audio that has changed since.
	if old, err := report.ReadFolder(r.opts.Out); err == nil {
		for _, name := range report.ClipsOf(old) {
			if others[name] {
				stale = append(stale, name)
				delete(others, name)
			}
		}
	}
	places, _ := r.store.list()
	for _, at := range places {
		if len(others) == 0 {
			break
		}
		labels, err := r.store.labels(at)
		if err != nil {
			return nil, err
		}
		events, err := r.possibleEvents(at, func(line) bool { return true })
		if err != nil {
			return nil, err
		}
		for _, from := range inv.originsAt(at) {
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

func (inv *inventory) originsAt(at place) []origin {
	origins := []origin{{place: at}}
	for _, t := range inv.Takes {
		if t.place == at {
			origins = append(origins, origin{at, t})
		}
	}
	return origins
}

// possibleEvents lists all that the chosen passes over a place could get wrong at
// any setting: every utterance, and every firing in the background.
func (r *run) possibleEvents(at place, chosen func(line) bool) ([]metrics.Event, error) {
	labels, err := r.store.labels(at)
	if err != nil || labels == nil {
		return nil, err
	}
	var firings []int64
	for _, l := range r.store.passesOver(at) {
		if !chosen(l) {
			continue
		}
		rec, err := r.store.read(l)
		if err != nil {
			return nil, err
		}
		firings = append(firings, rec.Firings...)
	}
	slices.Sort(firings)
	var results metrics.Results
	results.Options.TailSeconds = r.plan.Options().Tail.Seconds()
	deaf := hearing{Labels: labels, segment: at.Segment}.events(&results)
	eager := hearing{Labels: labels, segment: at.Segment, detections: slices.Compact(firings)}.events(&results)
	return slices.Concat(deaf.missed, eager.falseAlarms, eager.accepted), nil
}

// writeCuts makes new files, and replaces none. It reads each origin once.
func (r *run) writeCuts(ctx context.Context, inv *inventory, dir string, cuts []cut) error {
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
			err = inv.cutTake(from.take, dir, cuts)
		} else {
			err = r.cutSegment(ctx, from.place, dir, cuts)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (inv *inventory) cutTake(t take, dir string, cuts []cut) error {
	heard, err := inv.readTake(t)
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
func (r *run) cutSegment(ctx context.Context, at place, dir string, cuts []cut) error {
	condition := effect.Condition(at.Condition)
	segment, err := r.render(ctx, at.Segment, condition)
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
	if err := report.CheckReplaceable(dir, []string{c.path}, nil); err != nil {
		return err
	}
	path := filepath.Join(dir, c.path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer f.Cleanup() //nolint:errcheck // it only removes what was not finished
	if err := audio.WriteWAV(f, audio.FromSamples(samples)); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return f.CloseAtomicallyReplace()
}
