package bench

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/metrics"
)

// A part is a finished shard.
type part struct {
	*finished
	manifest manifest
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
		return fmt.Errorf("of the %d shards, these are missing: %s. Name the folder of every shard", first.Shard.Count, strings.Join(missing, ", "))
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

// otherEngine says how a part's engine differs from the first part's. Paths may
// differ, and between architectures so may the files that come with the engine.
func otherEngine(first, p part, s metrics.Sweep) string {
	a, b, was := first.engine(s.Engine), p.engine(s.Engine), first.sweep(s.Engine, s.Listener)
	sameArch := first.Board.Arch == p.Board.Arch
	specs := [2]engines.Spec{}
	for i, e := range []metrics.Engine{a, b} {
		specs[i], _ = engines.ParseSpec(e.Spec)
		specs[i] = specs[i].Shown()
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
	case s.Listener != "" && configPart(was.ID) != configPart(s.ID):
		return "another listener configuration"
	}
	return ""
}
