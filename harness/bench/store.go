package bench

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

const (
	journalFile = "firings.jsonl"
	// reading changes when the same datasets may give other audio or labels, so that a resumed run checks its own.
	reading = 3
)

// ErrOtherRun is wrapped by the error for a folder whose run is of other audio.
var ErrOtherRun = errors.New("choose another folder, or delete that one")

// ErrNotARun is matched by the error for a folder whose files are damaged, or are not all a run's.
var ErrNotARun = errors.New("not a run that can go on")

type notARun struct{ error }

func (e notARun) Unwrap() []error { return []error{e.error, ErrNotARun} }

// A manifest ties a run's folder to one corpus.
type manifest struct {
	Format      int     `json:"format"`
	Seed        uint64  `json:"seed"`
	TailSeconds float64 `json:"tail_seconds"`
	Plan        string  `json:"plan_sha256"`
	// Noise hashes the noise's listings. It is empty until a run has had noise.
	Noise string `json:"noise_sha256,omitempty"`
	// Negatives does the same for near misses.
	Negatives string `json:"negatives_sha256,omitempty"`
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

func newManifest(plan *corpus.Plan, opts Options) manifest {
	o := plan.Options()
	m := manifest{Format: metrics.Format, Seed: o.Seed, TailSeconds: o.Tail.Seconds(), Plan: plan.Hash(), Room: opts.roomName(), Shard: opts.Shard.String(), Reading: reading}
	m.Noise, m.Negatives = listings(o.Noise), listings(o.Negatives)
	h := sha256.New()
	fmt.Fprintln(h, reading)
	for _, set := range slices.Concat[[]*dataset.Dataset](o.Positives, o.Background, o.Noise, o.Negatives) {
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
func (m manifest) differs(old manifest) string {
	return cmp.Or(m.otherOptions(old), m.otherCorpus(old))
}

func (m manifest) otherOptions(old manifest) string {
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

func (m manifest) otherCorpus(old manifest) string {
	switch {
	case m.Plan != old.Plan:
		return "a different corpus (other positives or background)"
	case m.Noise != old.Noise && m.Noise != "" && old.Noise != "":
		return "a different corpus (other noise)"
	case m.Negatives != old.Negatives && m.Negatives != "" && old.Negatives != "":
		return "a different corpus (other near misses)"
	}
	return ""
}

// A store is a run's folder, locked for this process.
type store struct {
	*journal
	dir string
	// lock is the journal's file.
	lock    *os.File
	attempt string
}

// openStore leaves it to reconcile whether the stored audio is the current. If that is nil, the manifests must agree.
func openStore(dir string, current manifest, reconcile func(s *store, old manifest) error) (*store, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("making the run's folder: %w", err)
	}
	if _, err := os.Stat(filepath.Join(dir, report.ManifestFile)); errors.Is(err, fs.ErrNotExist) {
		for _, name := range []string{report.ResultsFile, report.PageFile, journalFile} {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Size() > 0 {
				return nil, fmt.Errorf("%s holds a %s but no %s, so it is %w: choose another folder", dir, name, report.ManifestFile, ErrNotARun)
			}
		}
	}
	file, err := os.OpenFile(filepath.Join(dir, journalFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	s := &store{dir: dir, lock: file}
	if err := s.load(current, reconcile); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *store) load(current manifest, reconcile func(*store, manifest) error) error {
	if err := syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return fmt.Errorf("another benchmark is running in %s", s.dir)
	}
	path := filepath.Join(s.dir, report.ManifestFile)
	old, err := readManifest(path)
	if errors.Is(err, fs.ErrNotExist) {
		old = current
	} else if err != nil {
		return notARun{fmt.Errorf("%s: %w", path, err)}
	}
	reason := current.otherOptions(old)
	if reconcile == nil {
		reason = current.differs(old)
	}
	if reason != "" {
		return s.refuse(reason)
	}
	s.attempt = old.Attempt
	if finished, err := disk.Digest(filepath.Join(s.dir, report.ResultsFile)); err == nil {
		s.attempt = finished[:12]
	}
	current.Attempt = s.attempt
	if s.journal, err = readJournal(s.lock); err != nil {
		return err
	}
	if reconcile != nil {
		if err := reconcile(s, old); err != nil {
			return err
		}
	}
	current.Noise, current.Negatives = cmp.Or(current.Noise, old.Noise), cmp.Or(current.Negatives, old.Negatives)
	text, err := json.MarshalIndent(current, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(text, '\n'), 0o644, renameio.WithTempDir(s.dir))
}

func readManifest(path string) (m manifest, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	if err = json.Unmarshal(text, &m); err == nil || m.Format > metrics.Format {
		err = metrics.CheckFormat(m.Format)
	}
	return m, err
}

type otherRun struct{ dir, reason string }

func (e *otherRun) Error() string {
	return fmt.Sprintf("%s holds a run with %s: %v", e.dir, e.reason, ErrOtherRun)
}
func (*otherRun) Unwrap() error { return ErrOtherRun }

func (s *store) refuse(reason string) error { return &otherRun{s.dir, reason} }

// saveLabels stores a place's labels, unless they are stored. Those of the same audio are replaced: names and columns may change.
func (s *store) saveLabels(at place, labels *corpus.Labels) error {
	stored, err := s.labels(at)
	switch {
	case err != nil:
		return err
	case stored != nil && stored.Hash != labels.Hash:
		return s.refuse("a different corpus (the same names and sizes, but other audio in the condition " + at.Condition + ")")
	case reflect.DeepEqual(stored, labels):
		return nil
	}
	return s.append(&record{pass: pass{place: at}, Labels: labels})
}

func (s *store) close() {
	// Closing alone would leave the lock with any child that is between fork and exec.
	_ = syscall.Flock(int(s.lock.Fd()), syscall.LOCK_UN)
	_ = s.lock.Close()
}
