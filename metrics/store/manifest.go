package store

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/metrics"
)

// reading changes when the same datasets may give other audio or labels, so that a resumed run checks its own.
const reading = 3

// A Manifest ties a run's folder to one corpus.
type Manifest struct {
	Format      int     `json:"format"`
	Seed        uint64  `json:"seed"`
	TailSeconds float64 `json:"tail_seconds"`
	Plan        string  `json:"plan_sha256"`
	// Noise hashes the noise's listings. It is empty until a run has had noise.
	Noise string `json:"noise_sha256,omitempty"`
	// Negatives does the same for near misses.
	Negatives string `json:"negatives_sha256,omitempty"`
	// Rooms hashes the responses, and Talkers the listings of the speech that effects add. Each is empty until a condition has used them.
	Rooms   string `json:"rooms_sha256,omitempty"`
	Talkers string `json:"talkers_sha256,omitempty"`
	// Room is empty unless the run is acoustic.
	Room string `json:"room,omitempty"`
	// Shard is empty unless the folder holds a part of a benchmark.
	Shard string `json:"shard,omitempty"`
	// Stamp hashes where the files were, when they were last changed, and what their tables say.
	Stamp string `json:"stamp"`
	// Reading is 0 in a folder from before it was recorded.
	Reading int `json:"reading,omitempty"`
	// Attempt changes when a command has finished, and not when one was interrupted.
	// It is part of the id of an engine that cannot be identified.
	Attempt string `json:"attempt,omitempty"`
}

// NewManifest describes a plan in some conditions. Room is empty for files, and shard for a whole benchmark.
func NewManifest(plan *corpus.Plan, conditions []effect.Condition, room, shard string) Manifest {
	o := plan.Options()
	m := Manifest{
		Format: metrics.Format, Seed: o.Seed, TailSeconds: o.Tail.Seconds(), Room: room, Shard: shard, Reading: reading,
		Plan: plan.Hash(), Noise: listings(o.Noise), Negatives: listings(o.Negatives),
	}
	uses := effect.Uses(conditions...)
	if uses.Rooms {
		m.Rooms = plan.Rooms().Hash()
	}
	if uses.Speech {
		m.Talkers = cmp.Or(listings(o.Talkers), "background")
	}
	h := sha256.New()
	fmt.Fprintln(h, reading)
	for _, set := range o.Datasets() {
		fmt.Fprintln(h, set.Root, set.Name, set.Channel)
		for _, clip := range set.Clips {
			fmt.Fprintln(h, clip.Modified.UnixNano())
			if clip.Details != nil {
				fmt.Fprintln(h, clip.Details.Columns)
			}
		}
	}
	m.Stamp = fmt.Sprintf("%x", h.Sum(nil))
	return m
}

func listings(sets []*dataset.Dataset) string {
	if len(sets) == 0 {
		return ""
	}
	h := sha256.New()
	for _, set := range sets {
		fmt.Fprintln(h, set.Hash())
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// differs says why a run with manifest m cannot continue one with manifest old.
func (m Manifest) differs(old Manifest) string {
	return cmp.Or(m.otherOptions(old), m.otherCorpus(old))
}

func (m Manifest) otherOptions(old Manifest) string {
	switch {
	case m.Seed != old.Seed:
		return fmt.Sprintf("seed %d, not %d", old.Seed, m.Seed)
	case m.TailSeconds != old.TailSeconds:
		return fmt.Sprintf("a tail of %g s, not %g s", old.TailSeconds, m.TailSeconds)
	case m.Room != old.Room:
		return fmt.Sprintf("audio from %s, not from %s", cmp.Or(old.Room, "files"), cmp.Or(m.Room, "files"))
	case m.Shard != old.Shard:
		return fmt.Sprintf("the segments of shard %s, not %s", cmp.Or(old.Shard, "1/1"), cmp.Or(m.Shard, "1/1"))
	}
	return ""
}

func (m Manifest) otherCorpus(old Manifest) string {
	switch {
	case m.Plan != old.Plan:
		return "a different corpus (other positives or background)"
	case changed(m.Noise, old.Noise):
		return "a different corpus (other noise)"
	case changed(m.Negatives, old.Negatives):
		return "a different corpus (other near misses)"
	case changed(m.Rooms, old.Rooms):
		return "a different corpus (other rooms)"
	case changed(m.Talkers, old.Talkers):
		return "a different corpus (other talkers)"
	}
	return ""
}

// changed compares the hashes of audio that a run may do without.
func changed(now, before string) bool { return now != before && now != "" && before != "" }

// covers reports whether the manifest's run has all that a condition draws on.
func (m Manifest) covers(condition effect.Condition) bool {
	uses := effect.Uses(condition)
	return (!uses.Noise || m.Noise != "") && (!uses.Rooms || m.Rooms != "") && (!uses.Speech || m.Talkers != "")
}
