package bench

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

// Merge joins all the shards of a benchmark into a run's folder, as if one
// machine had computed them. It needs neither datasets nor engines. Cost is
// that of one shard's board, and is never an average.
func Merge(ctx context.Context, out string, shards []string) (_ *metrics.Results, err error) {
	defer func() { err = resumable(err) }()
	var parts []part
	for _, dir := range shards {
		f, err := openFolder(dir)
		if err != nil {
			return nil, err
		}
		defer f.close()
		if f.Shard == nil {
			return nil, fmt.Errorf("%s is a whole run, not a shard", f.dir)
		}
		m, err := readManifest(filepath.Join(f.dir, report.ManifestFile))
		if err := cmp.Or(f.noJournal, err); err != nil {
			return nil, fmt.Errorf("merging needs each shard's whole folder: %w", err)
		}
		parts = append(parts, part{f, m})
	}
	if err := checkParts(parts); err != nil {
		return nil, err
	}
	results := combine(parts)
	entrants, err := enter(results, parts)
	if err != nil {
		return nil, err
	}
	if err := checkMergedFolder(out, results); err != nil {
		return nil, err
	}
	// Without a stamp, a bench that goes on in this folder checks the audio against its own datasets.
	whole := parts[0].manifest
	whole.Shard, whole.Stamp = "", ""
	s, err := openStore(out, whole, nil)
	if err != nil {
		return nil, err
	}
	defer s.close()
	for _, p := range parts {
		if err := cmp.Or(ctx.Err(), s.take(p, entrants)); err != nil {
			return nil, err
		}
	}
	if err := s.score(results, entrants, func(e *entrant, _ string) []pick { return e.picks() }); err != nil {
		return nil, err
	}
	return results, report.WriteFolder(out, results)
}

func checkMergedFolder(out string, r *metrics.Results) error {
	var engines, conditions []string
	for _, e := range r.Engines {
		engines = append(engines, e.Engine)
	}
	for _, c := range r.Conditions {
		conditions = append(conditions, c.Name)
	}
	return checkRunFolder(out, engines, conditions)
}

// combine gives the part of the results that says how and where the shards ran.
func combine(parts []part) *metrics.Results {
	costFrom := parts[max(0, slices.IndexFunc(parts, func(p part) bool { return p.Profile != nil }))]
	r := new(*costFrom.Results)
	r.Shard, r.Warnings, r.Work = nil, []string{}, metrics.Work{}
	r.Corpus.Lost, r.Options.Playable = nil, 0
	for _, p := range parts {
		r.Boards, r.Corpus.Lost = append(r.Boards, p.Board), append(r.Corpus.Lost, p.Corpus.Lost...)
		r.Work.PassesReused += p.Work.PassesComputed + p.Work.PassesReused
		if p.Finished.After(r.Finished) {
			r.Finished = p.Finished
		}
		warn(r, p.Warnings...)
		if b := costFrom.Board; r.Profile != nil && (p.Board.Model != b.Model || p.Board.Arch != b.Arch || p.Board.Emulated != b.Emulated) {
			warn(r, fmt.Sprintf("The shards ran on different boards. Cost is that of shard %d alone; each shard's folder has its own.", costFrom.Shard.Index))
		}
		if p.Board.Arch != parts[0].Board.Arch {
			warn(r, "The shards ran each engine's builds for different architectures, which can differ on a borderline clip.")
		}
	}
	return r
}

// enter returns the entrants that every part has finished, and sorts all engines into the results' lists.
func enter(r *metrics.Results, parts []part) ([]*entrant, error) {
	r.Engines, r.Failed = []metrics.Engine{}, []metrics.Problem{}
	hasFailed := func(label string) bool {
		return slices.ContainsFunc(r.Failed, func(p metrics.Problem) bool { return p.Engine == label })
	}
	fail := func(label, reason string) {
		if !hasFailed(label) {
			r.Failed = append(r.Failed, metrics.Problem{Engine: label, Reason: reason})
		}
	}
	for _, p := range parts {
		for _, problem := range p.Failed {
			fail(problem.Engine, fmt.Sprintf("in shard %d: %s", p.Shard.Index, problem.Reason))
		}
	}
	var entrants []*entrant
	for i, p := range parts {
		for _, s := range p.Shard.Sweeps {
			e := &entrant{Engine: &worker.Engine{Label: s.Engine}, id: s.ID, scores: s.Scores, settings: s.Settings, listener: s.Listener}
			if lacking := slices.IndexFunc(parts, func(p part) bool { return p.sweep(s.Engine, s.Listener) == nil || p.sweep(s.Engine, "") == nil }); lacking >= 0 {
				fail(e.name(), fmt.Sprintf("it did not run in shard %d", parts[lacking].Shard.Index))
				continue
			}
			if reason := otherEngine(parts[0], p, s); reason != "" {
				return nil, fmt.Errorf("%s is not the same in %s and %s: it has %s", e.name(), parts[0].dir, p.dir, reason)
			}
			if i > 0 {
				continue
			}
			if s.Listener == "" {
				r.Engines = append(r.Engines, p.engine(s.Engine))
			} else {
				e.alone = entrants[slices.IndexFunc(entrants, func(other *entrant) bool { return other.Label == s.Engine })]
			}
			entrants = append(entrants, e)
		}
	}
	r.Absent = slices.DeleteFunc(append([]metrics.Problem{}, parts[0].Absent...), func(p metrics.Problem) bool { return hasFailed(p.Engine) })
	return entrants, nil
}

// take copies a part's labels, and its firings under the entrants' IDs.
func (s *store) take(p part, entrants []*entrant) error {
	var records []*record
	for segment := range segmentsOf(p.Results) {
		for _, condition := range p.Conditions {
			at := place{condition.Name, segment}
			labels, err := p.labels(at)
			if err == nil && labels != nil {
				err = s.saveLabels(at, labels)
			}
			if err != nil {
				return err
			}
			taken := map[line]bool{}
			for _, e := range entrants {
				for _, setting := range e.settings {
					l, ok := p.find(pass{at, p.sweep(e.Label, e.listener).ID, setting}, e.scores)
					if !ok || labels == nil {
						return fmt.Errorf("%s lacks segment %d of %s: run its bench command again", filepath.Join(p.dir, journalFile), segment+1, e.name())
					}
					if _, stored := s.find(pass{at, e.id, setting}, e.scores); stored || taken[l] {
						continue
					}
					rec, err := p.read(l)
					if err != nil {
						return err
					}
					rec.Engine, taken[l], records = e.id, true, append(records, rec)
				}
			}
		}
		if err := s.append(records...); err != nil {
			return err
		}
		records = records[:0]
	}
	return nil
}
