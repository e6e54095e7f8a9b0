// Package store owns a run's folder: what it holds, who may write into it, and what is never replaced.
//
// The corpus is cut into segments of about five minutes. A [Place] is one segment
// in one condition, and its labels say where its clips lie. A [Pass] is one engine
// at one setting over one place, and gives firings. The [Journal] keeps labels and
// firings, and every figure can be computed from it again. The [Manifest] ties the
// folder to one corpus, so that firings of different audio are never mixed. In an
// acoustic run, a [Take] is what the microphone recorded of a place.
//
// [Resume] locks a folder for a benchmark. [OpenFinished] reads one that has its
// results, and [OpenShards] those that are to be merged.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// ErrOtherRun is wrapped by the error for a folder whose run is of other audio.
var ErrOtherRun = errors.New("choose another folder, or delete that one")

// ErrNotARun is matched by the error for a folder whose files are damaged, or are not all a run's.
var ErrNotARun = errors.New("not a run that can go on")

// NotARun makes an error match ErrNotARun, and keeps its text.
func NotARun(err error) error { return notARun{err} }

type notARun struct{ error }

func (e notARun) Unwrap() []error { return []error{e.error, ErrNotARun} }

// A Store is a run's folder, locked for this process.
type Store struct {
	*Journal
	dir  string
	lock disk.Lock
	// Attempt is the manifest's.
	Attempt string
}

// Open makes or locks a folder, whose manifest must agree with the current one.
func Open(dir string, current Manifest) (*Store, error) { return open(dir, current, nil) }

// open leaves it to reconcile, unless that is nil, whether the stored audio is the current.
func open(dir string, current Manifest, reconcile func(s *Store, old Manifest) error) (*Store, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("making the run's folder: %w", err)
	}
	if _, err := os.Stat(filepath.Join(dir, ManifestFile)); errors.Is(err, fs.ErrNotExist) {
		for _, name := range []string{ResultsFile, PageFile, JournalFile} {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Size() > 0 {
				return nil, fmt.Errorf("%s holds a %s but no %s, so it is %w: choose another folder", dir, name, ManifestFile, ErrNotARun)
			}
		}
	}
	file, err := os.OpenFile(filepath.Join(dir, JournalFile), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir}
	if s.lock, err = disk.TryLock(file.Name()); errors.Is(err, disk.ErrLocked) {
		err = fmt.Errorf("another benchmark is running in %s", dir)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if s.Journal, err = readJournal(file); err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	if err := s.load(current, reconcile); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) load(current Manifest, reconcile func(*Store, Manifest) error) error {
	old := current
	if stored, err := ReadJSON[Manifest](s.dir, ManifestFile); err == nil {
		old = *stored
	} else if !errors.Is(err, fs.ErrNotExist) {
		return notARun{err}
	}
	reason := current.otherOptions(old)
	if reconcile == nil {
		reason = current.differs(old)
	}
	if reason != "" {
		return s.refuse(reason)
	}
	s.Attempt = old.Attempt
	if finished, err := disk.Digest(filepath.Join(s.dir, ResultsFile)); err == nil {
		s.Attempt = finished[:12]
	}
	current.Attempt = s.Attempt
	if reconcile != nil {
		if err := reconcile(s, old); err != nil {
			return err
		}
	}
	current.Noise = cmp.Or(current.Noise, old.Noise)
	current.Negatives = cmp.Or(current.Negatives, old.Negatives)
	current.Rooms = cmp.Or(current.Rooms, old.Rooms)
	current.Talkers = cmp.Or(current.Talkers, old.Talkers)
	return WriteJSON(s.dir, ManifestFile, current)
}

type otherRun struct{ dir, reason string }

func (e *otherRun) Error() string {
	return fmt.Sprintf("%s holds a run with %s: %v", e.dir, e.reason, ErrOtherRun)
}
func (*otherRun) Unwrap() error { return ErrOtherRun }

func (s *Store) refuse(reason string) error { return &otherRun{s.dir, reason} }

// SaveLabels stores a place's labels, unless they are stored. Those of the same audio are replaced: names and columns may change.
func (s *Store) SaveLabels(at Place, labels *corpus.Labels) error {
	stored, err := s.Labels(at)
	switch {
	case err != nil:
		return err
	case stored != nil && stored.Hash != labels.Hash:
		return s.refuse("a different corpus (the same names and sizes, but other audio in the condition " + at.Condition + ")")
	case reflect.DeepEqual(stored, labels):
		return nil
	}
	return s.Append(&Record{Pass: Pass{Place: at}, Labels: labels})
}

// Close gives up the lock.
func (s *Store) Close() {
	_ = s.file.Close()
	_ = s.lock.Close()
}
