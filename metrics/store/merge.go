package store

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
)

// Combine gives the part of the results that says how and where the shards ran.
func (parts Shards) Combine() *metrics.Results {
	costFrom := parts[max(0, slices.IndexFunc(parts, func(p *Finished) bool { return p.Profile != nil }))]
	r := new(*costFrom.Results)
	r.Shard = nil
	r.Warnings = []string{}
	r.Work = metrics.Work{}
	r.Corpus.Lost = nil
	r.Options.Playable = 0
	for _, p := range parts {
		r.Boards = append(r.Boards, p.Board)
		r.Corpus.Lost = append(r.Corpus.Lost, p.Corpus.Lost...)
		r.Work.PassesReused += p.Work.PassesComputed + p.Work.PassesReused
		if p.Finished.After(r.Finished) {
			r.Finished = p.Finished
		}
		r.Warn(p.Warnings...)
		if b := costFrom.Board; r.Profile != nil && (p.Board.Model != b.Model || p.Board.Arch != b.Arch || p.Board.Emulated != b.Emulated) {
			r.Warn(fmt.Sprintf("The shards ran on different boards. Cost is that of shard %d alone; each shard's folder has its own.", costFrom.Shard.Index))
		}
		if p.Board.Arch != parts[0].Board.Arch {
			r.Warn("The shards ran each engine's builds for different architectures, which can differ on a borderline clip.")
		}
	}
	return r
}

// Sweeps returns those that every shard has finished, and sorts all engines into the results' lists.
// otherEngine says how a shard's engine differs from the first shard's, or nothing.
func (parts Shards) Sweeps(r *metrics.Results, otherEngine func(first, p *Finished, s metrics.Sweep) string) ([]metrics.Sweep, error) {
	r.Engines = []metrics.Engine{}
	r.Failed = []metrics.Problem{}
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
	var sweeps []metrics.Sweep
	for i, p := range parts {
		for _, s := range p.Shard.Sweeps {
			lacking := slices.IndexFunc(parts, func(p *Finished) bool { return p.Sweep(s.Engine, s.Listener) == nil || p.Sweep(s.Engine, "") == nil })
			if lacking >= 0 {
				fail(s.Label(), fmt.Sprintf("it did not run in shard %d", parts[lacking].Shard.Index))
				continue
			}
			if reason := otherEngine(parts[0], p, s); reason != "" {
				return nil, fmt.Errorf("%s is not the same in %s and %s: it has %s", s.Label(), parts[0].Dir, p.Dir, reason)
			}
			if i > 0 {
				continue
			}
			if s.Listener == "" {
				r.Engines = append(r.Engines, p.EngineOf(s.Engine))
			}
			sweeps = append(sweeps, s)
		}
	}
	r.Absent = slices.DeleteFunc(append([]metrics.Problem{}, parts[0].Absent...), func(p metrics.Problem) bool { return hasFailed(p.Engine) })
	return sweeps, nil
}

// Manifest is that of the whole benchmark. It has no stamp, so that a
// benchmark that goes on in the merged folder checks the audio against its own datasets.
func (parts Shards) Manifest() Manifest {
	whole := *parts[0].manifest
	whole.Shard = ""
	whole.Stamp = ""
	return whole
}

// A shardPass is what a shard has for each place under one id, and the whole run needs under another.
type shardPass struct {
	label, from, to string
	setting         float64
	scores          bool
}

func passesOf(shard *Finished, sweeps []metrics.Sweep) (passes []shardPass) {
	for _, sweep := range sweeps {
		own := shard.Sweep(sweep.Engine, sweep.Listener)
		for _, setting := range sweep.Settings {
			passes = append(passes, shardPass{sweep.Label(), own.ID, sweep.ID, setting, sweep.Scores})
		}
		if r := sweep.Rule; r != nil && r.Voice != nil {
			passes = append(passes, shardPass{sweep.Label() + "'s voice detector", own.Rule.Voice.ID, r.Voice.ID, r.Voice.Threshold, true})
		}
	}
	return passes
}

// Import copies a shard's labels, and its firings under the sweeps' ids.
func (s *Store) Import(shard *Finished, sweeps []metrics.Sweep) error {
	passes := passesOf(shard, sweeps)
	for segment := range shard.Segments() {
		var records []*Record
		copied := map[Line]bool{}
		for _, condition := range shard.Conditions {
			at := PlaceOf(condition.Name, segment, shard.Corpus.KeywordSegments)
			labels, err := shard.Journal.Labels(at)
			if err == nil && labels != nil {
				err = s.SaveLabels(at, labels)
			}
			if err != nil {
				return err
			}
			for _, p := range passes {
				l, ok := shard.Journal.Find(at.By(p.from, p.setting), p.scores)
				if !ok || labels == nil {
					return fmt.Errorf("%s lacks segment %d of %s: run its bench command again", filepath.Join(shard.Dir, JournalFile), segment+1, p.label)
				}
				if _, stored := s.Find(at.By(p.to, p.setting), p.scores); stored || copied[l] {
					continue
				}
				rec, err := shard.Journal.Read(l)
				if err != nil {
					return err
				}
				rec.Engine = p.to
				copied[l] = true
				records = append(records, rec)
			}
		}
		if err := s.Append(records...); err != nil {
			return err
		}
	}
	return nil
}
