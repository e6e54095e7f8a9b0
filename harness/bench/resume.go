package bench

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics/report"
)

// open takes the run's folder, and makes sure that what it holds is of this run's audio and engines.
func (r *run) open(ctx context.Context) (err error) {
	current := newManifest(r.plan, r.opts)
	r.store, err = openStore(r.opts.Out, current, func(s *store, old manifest) error {
		err := r.reconcile(ctx, s, current, old)
		if other, ok := errors.AsType[*otherRun](err); ok && old.Reading < reading {
			other.reason += ". " + r.readDifferently()
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, e := range r.entrants {
		if e.unidentified() && r.store.attempt != "" {
			e.id = r.store.attempt + "-" + e.id
		}
	}
	return nil
}

func (r *run) reconcile(ctx context.Context, s *store, current, old manifest) error {
	mended, err := s.mended(ctx, r.plan)
	if err != nil {
		return err
	}
	if mended != "" {
		r.opts.Log.Info("a skipped file can be used now, so the segments that this changes are computed again", "file", mended)
		return s.renew(ctx, r.plan)
	}
	if reason := current.otherCorpus(old); reason != "" {
		return s.refuse(reason)
	}
	if current.Stamp != old.Stamp {
		return s.verify(ctx, r.plan)
	}
	return nil
}

// readDifferently says why datasets that have not changed may give other audio than they gave an earlier release.
func (r *run) readDifferently() string {
	why := "takes a DC offset out before it mixes in noise, and reads some tables, channels, cut recordings and long AAC or Opus files differently"
	if sifted := r.plan.Sifted(); len(sifted) > 0 {
		why = fmt.Sprintf("skips silent takes and copies, such as %s (%s). It also %s", sifted[0].File, sifted[0].Reason, why)
	}
	return "An earlier piwwbench stored it. If the datasets are the same, the cause is that this one " + why +
		". The stored run still opens with report, but cannot go on"
}

// rerender returns the labels that a stored place has now, or nil if the plan has no such place.
func rerender(ctx context.Context, plan *corpus.Plan, at place) (*corpus.Labels, error) {
	condition := effect.Condition(at.Condition)
	if !plan.CanRender(at.Segment, condition) {
		return nil, nil
	}
	segment, err := plan.Render(ctx, at.Segment, condition)
	if err != nil {
		return nil, err
	}
	return &segment.Labels, segment.Close()
}

// verify decodes the stored segments again. Equal listings do not prove equal
// audio: two folders of one-second WAV files have the same names and sizes.
func (s *store) verify(ctx context.Context, plan *corpus.Plan) error {
	places, _ := s.list()
	for _, at := range places {
		labels, err := rerender(ctx, plan, at)
		if err == nil && labels != nil {
			err = s.saveLabels(at, labels)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mended returns a file that the stored run skipped and the plan can use, or "". It
// gives "" too if the plan lacks a file that the run used: that is another corpus.
func (s *store) mended(ctx context.Context, plan *corpus.Plan) (string, error) {
	skipped := map[string]bool{}
	// Only finished results list what was skipped before any segment was rendered.
	if results, err := report.ReadFolder(s.dir); err == nil {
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
func (s *store) renew(ctx context.Context, plan *corpus.Plan) error {
	var changes []*record
	places, _ := s.list()
	for _, at := range places {
		stored, err := s.labels(at)
		if err != nil {
			return err
		}
		labels, err := rerender(ctx, plan, at)
		if err != nil {
			return err
		}
		if labels != nil && labels.Hash == stored.Hash {
			changes = append(changes, &record{pass: pass{place: at}, Labels: labels})
		} else {
			changes = append(changes, &record{pass: pass{place: at}, Void: true})
		}
	}
	// Until the run has finished again, its results must not be read beside firings of other audio.
	if slices.ContainsFunc(changes, func(r *record) bool { return r.Void }) {
		if err := os.Remove(filepath.Join(s.dir, report.ResultsFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return s.append(changes...)
}
