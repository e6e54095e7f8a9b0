package bench

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/internal/report"
	"github.com/piwwbench/piwwbench/metrics"
)

// A cut is a stretch of a segment, and the file that it goes into.
type cut struct {
	start, end int64
	path       string
}

// clipName is the same for any run that has the same audio there.
func clipName(segmentHash string, e metrics.Event) string {
	sum := sha256.Sum256(fmt.Append(nil, segmentHash, " ", e.Start, e.End))
	return path.Join(report.ClipsFolder, fmt.Sprintf("%x.wav", sum[:8]))
}

// attachClips gives events the audio that usable allows, up to the run's limit.
// Every list gets its first clip before any gets a second.
func (j *journal) attachClips(r *metrics.Results, usable func(name string) bool) (map[string]cutAt, error) {
	if r.Options.Playable == 0 {
		return nil, nil
	}
	chosen, hashes := map[string]cutAt{}, map[place]string{}
	for i := range metrics.MaxEvents {
		for _, c := range r.Curves {
			for _, list := range [][]metrics.Event{c.Detail.Missed, c.Detail.FalseAlarms, c.Detail.Accepted} {
				if i >= len(list) {
					continue
				}
				e := &list[i]
				at := place{c.Condition, e.Segment}
				if hashes[at] == "" {
					labels, err := j.labels(at)
					if err != nil {
						return nil, err
					}
					hashes[at] = labels.Hash
				}
				name := clipName(hashes[at], *e)
				if _, known := chosen[name]; known || len(chosen) < r.Options.Playable && usable(name) {
					e.Audio, chosen[name] = name, cutAt{at, cut{e.Start, e.End, name}}
				}
			}
		}
	}
	return chosen, nil
}

type cutAt struct {
	place
	cut
}

// keepClips makes the folder of clips hold those that the report plays, and no others.
func (r *run) keepClips(ctx context.Context, results *metrics.Results) error {
	chosen, err := r.store.attachClips(results, func(string) bool { return true })
	if err != nil {
		return err
	}
	old, _ := fs.Glob(os.DirFS(r.opts.Out), report.ClipsFolder+"/"+strings.Repeat("[0-9a-f]", 16)+".wav")
	for _, name := range old {
		if _, kept := chosen[name]; !kept {
			_ = os.Remove(filepath.Join(r.opts.Out, name))
		}
		delete(chosen, name)
	}
	return r.writeCuts(ctx, r.opts.Out, slices.Collect(maps.Values(chosen)))
}

// writeCuts renders each segment once more, since no audio is stored.
func (r *run) writeCuts(ctx context.Context, dir string, cuts []cutAt) error {
	byPlace := map[place][]cut{}
	for _, c := range cuts {
		byPlace[c.place] = append(byPlace[c.place], c.cut)
	}
	for at, cuts := range byPlace {
		condition, _ := corpus.ParseCondition(at.Condition)
		segment, err := r.render(ctx, at.Segment, condition)
		if err != nil {
			return err
		}
		for i := 0; i < len(cuts) && err == nil; i++ {
			err = writeCut(filepath.Join(dir, cuts[i].path), segment, cuts[i])
		}
		if err := errors.Join(err, segment.Close()); err != nil {
			return err
		}
	}
	return nil
}

func writeCut(path string, segment *corpus.Segment, c cut) error {
	samples, err := audio.Append(nil, segment.SourceFrom(c.start), int(c.end-c.start))
	if err := cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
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
