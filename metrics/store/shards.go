package store

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/piwwbench/piwwbench/metrics"
)

// Shards are all the finished parts of one benchmark, in order. They must be closed.
type Shards []*Finished

// OpenShards reads the shards in some folders.
func OpenShards(dirs []string) (Shards, error) {
	var parts Shards
	for _, dir := range dirs {
		f, err := openShard(dir)
		if err != nil {
			parts.Close()
			return nil, err
		}
		parts = append(parts, f)
	}
	if err := parts.check(); err != nil {
		parts.Close()
		return nil, err
	}
	return parts, nil
}

func openShard(dir string) (*Finished, error) {
	f, err := openFolder(dir)
	if err != nil {
		return nil, err
	}
	if f.Shard == nil {
		f.Close()
		return nil, fmt.Errorf("%s is a whole run, not a shard", f.Dir)
	}
	if err := cmp.Or(f.NoJournal, f.noManifest); err != nil {
		f.Close()
		return nil, fmt.Errorf("merging needs each shard's whole folder: %w", err)
	}
	return f, nil
}

// Close closes every shard.
func (parts Shards) Close() {
	for _, p := range parts {
		p.Close()
	}
}

// check sorts the parts, and refuses any that are missing, doubled or of another benchmark.
func (parts Shards) check() error {
	if len(parts) == 0 {
		return errors.New("there are no shards to merge")
	}
	slices.SortStableFunc(parts, func(a, b *Finished) int { return a.Shard.Index - b.Shard.Index })
	first := parts[0]
	have := map[int]string{}
	for _, p := range parts {
		if reason := otherBenchmark(first, p); reason != "" {
			return fmt.Errorf("%s and %s are not shards of one benchmark: they have %s", first.Dir, p.Dir, reason)
		}
		if twin := have[p.Shard.Index]; twin != "" {
			return fmt.Errorf("shard %d of %d is given twice: %s and %s", p.Shard.Index, p.Shard.Count, twin, p.Dir)
		}
		have[p.Shard.Index] = p.Dir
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

// otherBenchmark says why two shards do not belong together, or nothing.
func otherBenchmark(first, p *Finished) string {
	a, b := *first.manifest, *p.manifest
	a.Shard, b.Shard = "", ""
	names := func(p *Finished) (list []string) {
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
	case p.Options.Deploy != first.Options.Deploy:
		return "different targets for --deploy"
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

// Sweep returns what a shard ran of an engine behind a listener, or by itself, or nil.
func (f *Finished) Sweep(label, listener string) *metrics.Sweep {
	for i, s := range f.Shard.Sweeps {
		if s.Engine == label && s.Listener == listener {
			return &f.Shard.Sweeps[i]
		}
	}
	return nil
}
