package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/effect"
)

// Resume makes or locks the folder for a plan's benchmark, and makes sure that what it holds is of that plan's audio.
func Resume(ctx context.Context, dir string, plan *corpus.Plan, current Manifest, log *slog.Logger) (*Store, error) {
	return open(dir, current, func(s *Store, old Manifest) error {
		err := s.reconcile(ctx, plan, current, old, log)
		if other, ok := errors.AsType[*otherRun](err); ok && old.Reading < reading {
			other.reason += ". " + readDifferently(plan)
		}
		return err
	})
}

func (s *Store) reconcile(ctx context.Context, plan *corpus.Plan, current, old Manifest, log *slog.Logger) error {
	mended, err := s.mended(ctx, plan)
	if err != nil {
		return err
	}
	if mended != "" {
		log.Info("a skipped file can be used now, so the segments that this changes are computed again", "file", mended)
		return s.renew(ctx, plan, current)
	}
	if reason := current.otherCorpus(old); reason != "" {
		return s.refuse(reason)
	}
	if current.Stamp != old.Stamp {
		return s.verify(ctx, plan, current)
	}
	return nil
}

// readDifferently says why datasets that have not changed may give other audio than they gave an earlier release.
func readDifferently(plan *corpus.Plan) string {
	why := "takes a DC offset out before it mixes in noise, and reads some tables, channels, cut recordings and long AAC or Opus files differently"
	if sifted := plan.Sifted(); len(sifted) > 0 {
		why = fmt.Sprintf("skips silent takes and copies, such as %s (%s). It also %s", sifted[0].File, sifted[0].Reason, why)
	}
	return "An earlier piwwbench stored it. If the datasets are the same, the cause is that this one " + why +
		". The stored run still opens with report, but cannot go on"
}

// rerender returns the labels that a stored place has now, or nil if the plan has no such place.
func rerender(ctx context.Context, plan *corpus.Plan, current Manifest, at Place) (*corpus.Labels, error) {
	condition := effect.Condition(at.Condition)
	if _, err := effect.Parse(at.Condition); err != nil || at.Segment < 0 || at.Segment >= plan.Segments() || !current.covers(condition) {
		return nil, nil //nolint:nilerr // a later release wrote that condition
	}
	segment, err := plan.Render(ctx, at.Segment, condition)
	if err != nil {
		return nil, err
	}
	return &segment.Labels, segment.Close()
}

// verify decodes the stored segments again. Equal listings do not prove equal
// audio: two folders of one-second WAV files have the same names and sizes.
func (s *Store) verify(ctx context.Context, plan *corpus.Plan, current Manifest) error {
	for _, at := range s.Places() {
		labels, err := rerender(ctx, plan, current, at)
		if err == nil && labels != nil {
			err = s.SaveLabels(at, labels)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mended returns a file that the stored run skipped and the plan can use, or "". It
// gives "" too if the plan lacks a file that the run used: that is another corpus.
func (s *Store) mended(ctx context.Context, plan *corpus.Plan) (string, error) {
	skipped := map[string]bool{}
	// Only finished results list what was skipped before any segment was rendered.
	if results, err := ReadResults(s.dir); err == nil {
		for _, file := range results.Corpus.Skipped {
			skipped[file.File] = true
		}
	}
	err := s.eachLabels(func(l *corpus.Labels) {
		for _, file := range l.Skipped {
			skipped[file.File] = true
		}
	})
	if err != nil || len(skipped) == 0 {
		return "", err
	}
	mended, err := plan.Mended(ctx, skipped)
	if err != nil || mended == "" {
		return "", err
	}

	planned := map[string]bool{}
	for file := range plan.Files() {
		planned[file] = true
	}
	err = s.eachLabels(func(l *corpus.Labels) {
		if slices.ContainsFunc(slices.Concat(l.Keywords, l.Background), func(used corpus.Span) bool { return !planned[used.File] }) {
			mended = ""
		}
	})
	return mended, err
}

// renew keeps the stored segments that still have the same audio, and forgets the others.
func (s *Store) renew(ctx context.Context, plan *corpus.Plan, current Manifest) error {
	var changes []*Record
	for _, at := range s.Places() {
		stored, err := s.Labels(at)
		if err != nil {
			return err
		}
		labels, err := rerender(ctx, plan, current, at)
		if err != nil {
			return err
		}
		if labels != nil && labels.Hash == stored.Hash {
			changes = append(changes, &Record{Pass: Pass{Place: at}, Labels: labels})
		} else {
			changes = append(changes, &Record{Pass: Pass{Place: at}, Void: true})
		}
	}
	// Until the run has finished again, its results must not be read beside firings of other audio.
	if slices.ContainsFunc(changes, func(r *Record) bool { return r.Void }) {
		if err := os.Remove(filepath.Join(s.dir, ResultsFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return s.Append(changes...)
}
