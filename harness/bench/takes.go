package bench

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/metrics/report"
)

// takesFolder holds what the microphone recorded in an acoustic run.
const takesFolder = "takes"

// A take is one recording of a place. A place is recorded again for passes that a
// later command adds, so the journal's order tells which take a pass heard.
type take struct {
	place
	// From is the journal's size when the take was made. It was heard by the place's passes from there to the next take.
	From int64 `json:"from"`
	// Hash identifies the recording. It is empty if the recording was not kept.
	Hash string `json:"sha256,omitempty"`
	// TrimmedAt is the journal's size when all was silenced that no pass so far could play, or 0 for a whole take.
	TrimmedAt int64 `json:"trimmed_at,omitempty"`
}

// file holds the samples, compressed so that what is silenced takes no room.
func (t take) file() string {
	return path.Join(takesFolder, fmt.Sprintf("%s-%d-%d.pcm.gz", fileName(t.Condition), t.Segment+1, t.From))
}

// takeOf returns the take that the pass on a line of the journal heard, if it was kept.
func (inv *inventory) takeOf(at place, l line) (take, bool) {
	for _, t := range slices.Backward(inv.Takes) {
		if t.place == at && t.From <= l.offset {
			return t, t.Hash != "" && (t.TrimmedAt == 0 || l.offset < t.TrimmedAt)
		}
	}
	return take{}, false
}

// keepTake stores a recording before any pass hears it. A run that neither plays
// nor exports audio only notes that it was made.
func (r *run) keepTake(at place, heard []int16) error {
	inv, err := readInventory(r.opts.Out, r.opts.roomName())
	if err != nil {
		return err
	}
	t := take{place: at, From: r.store.end()}
	if r.opts.Playable > 0 || r.opts.Export != "" {
		t.Hash = pcm.Hash(heard)
	}
	// No line of the journal belongs to a take of this place that begins at its end, or beyond.
	inv.Takes = slices.DeleteFunc(inv.Takes, func(old take) bool {
		unheard := old.place == at && old.From >= t.From
		if unheard {
			report.RemoveOurs(inv.dir, old.file())
		}
		return unheard
	})
	if err := report.CheckReplaceable(inv.dir, []string{t.file()}, nil); err != nil {
		return err
	}
	if err := r.trimTakes(inv, r.isHeardOut); err != nil {
		return err
	}
	inv.Takes = append(inv.Takes, t)
	if err := inv.save(); err != nil || t.Hash == "" {
		return err
	}
	return inv.writeTake(t, heard)
}

// isHeardOut reports whether a place has no pass under way.
func (r *run) isHeardOut(at place) bool {
	condition := effect.Condition(at.Condition)
	tasks, _ := r.missing(at.Segment, condition)
	return len(tasks) == 0
}

// finishTakes trims the takes that are still whole, once all passes have ended.
func (r *run) finishTakes() error {
	inv, err := readInventory(r.opts.Out, r.opts.roomName())
	if err != nil {
		return err
	}
	return r.trimTakes(inv, func(place) bool { return true })
}

// trimTakes keeps hours of a room's sound off the disk. What remains serves any setting and any target.
func (r *run) trimTakes(inv *inventory, ready func(place) bool) error {
	for i, t := range inv.Takes {
		if t.Hash == "" || t.TrimmedAt != 0 || !ready(t.place) || !inv.has(t.file()) {
			continue
		}
		inv.Takes[i].TrimmedAt = r.store.end()
		events, err := r.possibleEvents(t.place, func(l line) bool {
			heard, _ := inv.takeOf(t.place, l)
			return heard.From == t.From
		})
		if err != nil {
			return err
		}
		whole, err := inv.readTake(t)
		if err != nil {
			return err
		}
		trimmed := make([]int16, len(whole))
		for _, e := range events {
			end := min(e.End, int64(len(whole)))
			start := min(e.Start, end)
			copy(trimmed[start:end], whole[start:end])
		}
		if err := inv.save(); err != nil {
			return err
		}
		if err := inv.writeTake(t, trimmed); err != nil {
			return err
		}
	}
	return nil
}

func (j *journal) passesOver(at place) (lines []line) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for p, found := range j.lines {
		if p.place == at && p.Engine != "" {
			lines = append(lines, found...)
		}
	}
	return lines
}

// end is where the next line will be.
func (j *journal) end() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.size
}

func (inv *inventory) writeTake(t take, samples []int16) error {
	name := filepath.Join(inv.dir, t.file())
	f, err := renameio.NewPendingFile(name, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(name)))
	if err != nil {
		return err
	}
	defer f.Cleanup() //nolint:errcheck // it only removes what was not finished
	w, err := gzip.NewWriterLevel(f, gzip.BestSpeed)
	if err != nil {
		return err
	}
	if _, err := w.Write(pcm.Bytes(samples)); err != nil {
		return err
	}
	if err := w.Close(); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

func (inv *inventory) readTake(t take) ([]int16, error) {
	f, err := os.Open(filepath.Join(inv.dir, t.file()))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var content []byte
	r, err := gzip.NewReader(f)
	if err == nil {
		content, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged, so delete it to go on without that recording: %w", f.Name(), err)
	}
	return pcm.Samples(content), nil
}
