package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/report"
	"github.com/piwwbench/piwwbench/internal/worker"
	"github.com/piwwbench/piwwbench/metrics"
)

// A part is a finished shard.
type part struct {
	*finished
	manifest manifest
}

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
		m, err := readManifest(filepath.Join(f.dir, manifestFile))
		if err := cmp.Or(f.noJournal, err); err != nil {
			return nil, fmt.Errorf("merging needs each shard's whole folder: %w", err)
		}
		parts = append(parts, part{f, m})
	}
	if err := checkParts(parts); err != nil {
		return nil, err
	}
	results, entrants, err := combine(parts)
	if err != nil {
		return nil, err
	}
	// Without a stamp, a bench that goes on in this folder checks the audio against its own datasets.
	whole := parts[0].manifest
	whole.Shard, whole.Stamp = "", ""
	s, err := openStore(out, whole, func(*store) error { return nil })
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

// checkParts sorts the parts, and refuses any that are missing, doubled or of another benchmark.
func checkParts(parts []part) error {
	if len(parts) == 0 {
		return errors.New("there are no shards to merge")
	}
	slices.SortStableFunc(parts, func(a, b part) int { return a.Shard.Index - b.Shard.Index })
	first, have := parts[0], map[int]string{}
	for _, p := range parts {
		if reason := p.differs(first); reason != "" {
			return fmt.Errorf("%s and %s are not shards of one benchmark: they have %s", first.dir, p.dir, reason)
		}
		if twin := have[p.Shard.Index]; twin != "" {
			return fmt.Errorf("shard %d of %d is given twice: %s and %s", p.Shard.Index, p.Shard.Count, twin, p.dir)
		}
		have[p.Shard.Index] = p.dir
	}
	var missing []string
	for i := 1; i <= first.Shard.Count; i++ {
		if have[i] == "" {
			missing = append(missing, strconv.Itoa(i))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("of the %d shards, these are missing: %s", first.Shard.Count, strings.Join(missing, ", "))
	}
	return nil
}

func (p part) differs(first part) string {
	a, b := first.manifest, p.manifest
	a.Shard, b.Shard = "", ""
	names := func(p part) (list []string) {
		for _, c := range p.Conditions {
			list = append(list, c.Name)
		}
		return list
	}
	switch {
	case b.differs(a) != "":
		return b.differs(a)
	case p.Shard.Count != first.Shard.Count:
		return fmt.Sprintf("%d and %d shards in all", first.Shard.Count, p.Shard.Count)
	case p.Keyword != first.Keyword:
		return fmt.Sprintf("the keywords %q and %q", first.Keyword, p.Keyword)
	case !slices.Equal(names(p), names(first)):
		return fmt.Sprintf("the conditions %v and %v", names(first), names(p))
	case p.Corpus.Segments != first.Corpus.Segments:
		return "other near misses"
	case !slices.Equal(p.Options.Targets, first.Options.Targets):
		return "other targets"
	}
	return ""
}

func (p part) sweep(label, listener string) *metrics.Sweep {
	for i, s := range p.Shard.Sweeps {
		if s.Engine == label && s.Listener == listener {
			return &p.Shard.Sweeps[i]
		}
	}
	return nil
}

func (p part) engine(label string) metrics.Engine {
	return p.Engines[slices.IndexFunc(p.Engines, func(e metrics.Engine) bool { return e.Engine == label })]
}

// combine gives the results without their scores, and the entrants that every part has finished.
func combine(parts []part) (*metrics.Results, []*entrant, error) {
	costFrom := parts[max(0, slices.IndexFunc(parts, func(p part) bool { return p.Profile != nil }))]
	r := *costFrom.Results
	r.Shard, r.Engines, r.Failed, r.Absent, r.Warnings, r.Work = nil, []metrics.Engine{}, []metrics.Problem{}, []metrics.Problem{}, []string{}, metrics.Work{}
	r.Corpus.Lost, r.Options.Playable = nil, 0
	warn := func(warning string) {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	fail := func(label, reason string) {
		if !slices.ContainsFunc(r.Failed, func(p metrics.Problem) bool { return p.Engine == label }) {
			r.Failed = append(r.Failed, metrics.Problem{Engine: label, Reason: reason})
		}
	}
	var entrants []*entrant
	for _, p := range parts {
		for _, problem := range p.Failed {
			fail(problem.Engine, fmt.Sprintf("in shard %d: %s", p.Shard.Index, problem.Reason))
		}
	}
	for _, p := range parts {
		r.Boards, r.Corpus.Lost = append(r.Boards, p.Board), append(r.Corpus.Lost, p.Corpus.Lost...)
		r.Work.PassesReused += p.Work.PassesComputed + p.Work.PassesReused
		if p.Finished.After(r.Finished) {
			r.Finished = p.Finished
		}
		for _, warning := range p.Warnings {
			warn(warning)
		}
		if b := costFrom.Board; r.Profile != nil && (p.Board.Model != b.Model || p.Board.Arch != b.Arch || p.Board.Emulated != b.Emulated) {
			warn(fmt.Sprintf("The shards ran on different boards. Cost is that of shard %d alone; each shard's folder has its own.", costFrom.Shard.Index))
		}
		for _, s := range p.Shard.Sweeps {
			e := &entrant{Engine: &worker.Engine{Label: s.Engine}, id: s.ID, scores: s.Scores, settings: s.Settings, listener: s.Listener}
			if lacking := slices.IndexFunc(parts, func(p part) bool { return p.sweep(s.Engine, s.Listener) == nil || p.sweep(s.Engine, "") == nil }); lacking >= 0 {
				fail(e.name(), fmt.Sprintf("it did not run in shard %d", parts[lacking].Shard.Index))
				continue
			}
			if p.Shard.Index == 1 {
				if entrants = append(entrants, e); s.Listener == "" {
					r.Engines = append(r.Engines, p.engine(s.Engine))
				} else {
					e.alone = entrants[slices.IndexFunc(entrants, func(other *entrant) bool { return other.Label == s.Engine })]
				}
			}
			if reason := otherEngine(parts[0], p, s); reason != "" {
				return nil, nil, fmt.Errorf("%s is not the same in %s and %s: it has %s", e.name(), parts[0].dir, p.dir, reason)
			}
			if p.Board.Arch != parts[0].Board.Arch {
				warn("The shards ran each engine's builds for different architectures, which can differ on a borderline clip.")
			}
		}
	}
	r.Absent = append(r.Absent, slices.DeleteFunc(parts[0].Absent, func(absent metrics.Problem) bool {
		return slices.ContainsFunc(r.Failed, func(p metrics.Problem) bool { return p.Engine == absent.Engine })
	})...)
	return &r, entrants, nil
}

// otherEngine says how a part's engine differs from the first part's. Paths may
// differ, and between architectures so may the files that come with the engine.
func otherEngine(first, p part, s metrics.Sweep) string {
	a, b, was := first.engine(s.Engine), p.engine(s.Engine), first.sweep(s.Engine, s.Listener)
	sameArch := first.Board.Arch == p.Board.Arch
	specs := [2]engines.Spec{}
	for i, e := range []metrics.Engine{a, b} {
		specs[i], _ = engines.ParseSpec(e.Spec)
	}
	definition, _ := engines.Lookup(specs[0].Name)
	for _, role := range slices.Concat(slices.Sorted(maps.Keys(a.Files)), slices.Sorted(maps.Keys(b.Files))) {
		own := specs[0].Options[role]+specs[1].Options[role] != "" && role != "library"
		if a.Files[role] != b.Files[role] && (sameArch || own) {
			return "another " + role + " file"
		}
	}
	for _, o := range definition.Options {
		if o.Path || o.Incidental {
			delete(specs[0].Options, o.Name)
			delete(specs[1].Options, o.Name)
		}
	}
	switch {
	case specs[0].Name != specs[1].Name || !maps.Equal(specs[0].Options, specs[1].Options):
		return fmt.Sprintf("the specs %s and %s", a.Spec, b.Spec)
	case a.Version != b.Version || a.Runtime != b.Runtime:
		return fmt.Sprintf("the versions %s (%s) and %s (%s)", a.Version, a.Runtime, b.Version, b.Runtime)
	case !slices.Equal(was.Settings, s.Settings):
		return "other settings"
	case strings.TrimPrefix(was.ID, a.ID) != strings.TrimPrefix(s.ID, b.ID):
		return "another listener configuration"
	}
	return ""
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
