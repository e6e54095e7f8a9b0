package capture

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// MostKept is the limit on the clips without a label.
const MostKept = 10_000

// A Writer is the one watch that saves into a folder. It is safe for concurrent use.
type Writer struct {
	Folder
	keep int
	lock disk.Lock

	mu     sync.Mutex
	totals []Listening
	// unsaved is the most seconds that an engine has listened since the totals were last stored.
	unsaved map[Engine]float64
}

// NewWriter makes the folder if need be. It will keep the newest clips that have no label, and all that have one.
func NewWriter(dir string, keep int) (*Writer, error) {
	if keep < 1 || keep > MostKept {
		return nil, fmt.Errorf("%d captures is outside the limits of 1 to %d", keep, MostKept)
	}
	w := &Writer{Folder: Folder(dir), keep: keep, unsaved: map[Engine]float64{}}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	const lockFile = ".listening"
	err := os.WriteFile(w.path(lockFile), nil, private)
	if err == nil {
		w.lock, err = disk.TryLock(w.path(lockFile))
	}
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("another piwwbench is saving captures into %s: stop it, or choose another folder", dir)
	}
	if err != nil {
		return nil, err
	}
	c, err := w.Read()
	if err != nil {
		return nil, errors.Join(err, w.lock.Close())
	}
	w.totals = c.Listened
	// A power cut may have left half of a clip, which no page would offer to delete.
	halves, _ := filepath.Glob(w.path(".????????T??????Z*.wav*"))
	for _, half := range halves {
		_ = os.Remove(half)
	}
	return w, nil
}

// Close frees the folder for another watch.
func (w *Writer) Close() error { return w.lock.Close() }

// Count adds to an engine's totals, and does not touch the disk.
func (w *Writer) Count(e Engine, seconds float64, events int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	at := slices.IndexFunc(w.totals, func(l Listening) bool { return l.Engine == e })
	if at < 0 {
		at = len(w.totals)
		w.totals = append(w.totals, Listening{Engine: e, Since: time.Now().UTC()})
	}
	w.totals[at].Seconds += seconds
	w.totals[at].Events += events
	w.unsaved[e] += seconds
}

// Due reports whether the totals should be stored. A power cut so loses 1% of the hours at most, and an SD card is seldom written to.
func (w *Writer) Due() bool {
	const least, most = 5, 600 // seconds
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.totals, func(l Listening) bool { return w.unsaved[l.Engine] > min(max(l.Seconds/100, least), most) })
}

// changed takes the totals that have changed.
func (w *Writer) changed() (totals []Listening) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, l := range w.totals {
		if _, counted := w.unsaved[l.Engine]; counted {
			totals = append(totals, l)
		}
	}
	clear(w.unsaved)
	return totals
}

// Flush stores the totals.
func (w *Writer) Flush() error {
	totals := w.changed()
	if totals == nil {
		return nil
	}
	return w.locked(func(c *Contents) error {
		if err := w.compact(c); err != nil {
			return err
		}
		return w.append(line{Listened: totals})
	})
}

// Save stores an event with the totals, under a name of its own.
func (w *Writer) Save(e Event, clip []int16) error {
	return w.locked(func(c *Contents) error {
		// Room is made first, so that a full disk can recover.
		if err := errors.Join(w.prune(c, e.isCloseCall()), w.compact(c)); err != nil {
			return err
		}
		stem := e.Time.UTC().Format(timeLayout)
		e.File = stem + ".wav"
		for n := 2; c.Event(e.File) != nil || exists(w.path(e.File)); n++ {
			e.File = fmt.Sprintf("%s-%d.wav", stem, n)
		}
		if err := audio.SaveWAV(w.path(e.File), clip, private); err != nil {
			return err
		}
		return w.append(line{Event: &e, Listened: w.changed()})
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// prune makes room for one more clip. The oldest go first, but close calls never take more than half of a full folder.
func (w *Writer) prune(c *Contents, forCloseCall bool) error {
	loose := slices.DeleteFunc(slices.Clone(c.Events), func(e *Event) bool { return !e.HasClip || e.Label != Unlabelled })
	var closeCalls int
	for _, e := range loose {
		if e.isCloseCall() {
			closeCalls++
		}
	}
	if forCloseCall {
		closeCalls++
	}
	for len(loose) >= w.keep {
		var at int
		if 2*closeCalls > w.keep {
			at = max(0, slices.IndexFunc(loose, (*Event).isCloseCall))
		}
		if err := w.remove(loose[at].File); err != nil {
			return err
		}
		if loose[at].isCloseCall() {
			closeCalls--
		}
		loose[at].HasClip = false
		loose = slices.Delete(loose, at, at+1)
	}
	return nil
}

// compact writes the manifest anew once most of its lines are spent. Pruned events live on in the totals.
func (w *Writer) compact(c *Contents) error {
	const spareLines = 500
	lines := []line{{Listened: c.Listened}}
	for _, e := range c.Events {
		if e.HasClip || e.Deleted || e.Label != Unlabelled {
			lines = append(lines, line{Event: e})
		}
	}
	if c.lines < 2*len(lines)+spareLines {
		return nil
	}
	text, err := encode(lines...)
	if err != nil {
		return err
	}
	err = renameio.WriteFile(w.path(Manifest), text, private, renameio.WithTempDir(string(w.Folder)))
	if err != nil {
		return err
	}
	// Until the new name is on the disk, a power cut would take later lines with it.
	manifest, err := os.Open(w.path(Manifest))
	if err != nil {
		return err
	}
	defer manifest.Close()
	return w.settle(manifest)
}
