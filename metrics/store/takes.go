package store

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/metrics"
)

// inventoryFile is there in an acoustic run.
const inventoryFile = TakesFolder + "/index.json"

// An Inventory lists a run's takes. One is listed before its file is written,
// so that even an interrupted run can tell its own files from the user's.
type Inventory struct {
	Format int `json:"format"`
	// Takes are in the order of their recording.
	Takes []Take `json:"takes,omitempty"`

	dir string
}

// ReadInventory gives an empty one for a run without a room, and for a folder that has none.
func ReadInventory(dir, room string) (*Inventory, error) {
	inv, err := ReadJSON[Inventory](dir, inventoryFile)
	if room == "" || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return &Inventory{dir: dir}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a run's list of its recordings, so move it away: %w", filepath.Join(dir, inventoryFile), err)
	}
	inv.dir = dir
	return inv, nil
}

// A Take is one recording of a place. A place is recorded again for passes that a
// later command adds, so the journal's order tells which take a pass heard.
type Take struct {
	Place
	// From is the journal's size when the take was made. It was heard by the place's passes from there to the next take.
	From int64 `json:"from"`
	// Hash identifies the recording. It is empty if the recording was not kept.
	Hash string `json:"sha256,omitempty"`
	// TrimmedAt is the journal's size when all was silenced that no pass so far could play, or 0 for a whole take.
	TrimmedAt int64 `json:"trimmed_at,omitempty"`
}

// file holds the samples, compressed so that what is silenced takes no room.
func (t Take) file() string {
	return path.Join(TakesFolder, fmt.Sprintf("%s-%d-%d.pcm.gz", FileName(t.Condition), t.Segment+1, t.From))
}

// TakeOf returns the take that the pass on a line of the journal heard, if it was kept.
func (inv *Inventory) TakeOf(at Place, l Line) (Take, bool) {
	for _, t := range slices.Backward(inv.Takes) {
		if t.Place == at && t.From <= l.offset {
			return t, t.Hash != "" && (t.TrimmedAt == 0 || l.offset < t.TrimmedAt)
		}
	}
	return Take{}, false
}

// Has reports whether a take's recording is in the folder.
func (inv *Inventory) Has(t Take) bool { return Exists(inv.dir, t.file()) }

// Add lists a new take, and stores its recording if it has a hash.
func (inv *Inventory) Add(t Take, heard []int16) error {
	// No line of the journal belongs to a take of this place that begins at its end, or beyond.
	inv.Takes = slices.DeleteFunc(inv.Takes, func(old Take) bool {
		unheard := old.Place == t.Place && old.From >= t.From
		if unheard {
			RemoveOurs(inv.dir, old.file())
		}
		return unheard
	})
	if err := CheckReplaceable(inv.dir, []string{t.file()}, nil); err != nil {
		return err
	}
	inv.Takes = append(inv.Takes, t)
	return inv.save(t, heard)
}

// Trim silences all of take i but the events. End is the journal's, since later passes may need more.
func (inv *Inventory) Trim(i int, events []metrics.Event, end int64) error {
	whole, err := inv.Recording(inv.Takes[i])
	if err != nil {
		return err
	}
	trimmed := make([]int16, len(whole))
	for _, e := range events {
		to := min(e.End, int64(len(whole)))
		from := min(e.Start, to)
		copy(trimmed[from:to], whole[from:to])
	}
	inv.Takes[i].TrimmedAt = end
	return inv.save(inv.Takes[i], trimmed)
}

// save writes the inventory, and then a take's recording if that is kept.
func (inv *Inventory) save(t Take, samples []int16) error {
	inv.Format = metrics.Format
	if err := WriteJSON(inv.dir, inventoryFile, inv); err != nil || t.Hash == "" {
		return err
	}
	return Write(inv.dir, t.file(), func(file io.Writer) error {
		w, err := gzip.NewWriterLevel(file, gzip.BestSpeed)
		if err != nil {
			return err
		}
		if _, err := w.Write(pcm.Bytes(samples)); err != nil {
			return err
		}
		return w.Close()
	})
}

// Recording returns a take's samples.
func (inv *Inventory) Recording(t Take) ([]int16, error) {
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

// TakeFiles lists the recordings of an acoustic run, and then the list of them.
func TakeFiles(dir string) (files []string) {
	inv, err := ReadInventory(dir, "any room")
	if err != nil {
		return nil
	}
	for _, t := range inv.Takes {
		files = append(files, t.file())
	}
	return append(files, inventoryFile)
}
