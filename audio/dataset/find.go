package dataset

import (
	"cmp"
	"fmt"
	"math"
	"os"
)

// A Role is what a dataset is used for, which decides the clips that a layout gives.
type Role string

// The roles in a benchmark.
const (
	Positives  Role = "positives"
	Background Role = "background"
	Noise      Role = "noise"
	Negatives  Role = "negatives"
	// Talkers are listed as background is, and rooms by [List].
	Talkers Role = "talkers"
	Rooms   Role = "rooms"
)

// HasTakes reports whether each clip of the role is a take: one utterance, which is scored as a whole.
func (r Role) HasTakes() bool { return r == Positives || r == Negatives }

// Options say how to choose clips.
type Options struct {
	// Role is Background when empty.
	Role    Role
	Keyword string
	// ExcludeWords leave out background whose transcript holds them, as the keyword does.
	ExcludeWords []string
	// Votes is two up and none down when nil.
	Votes *Votes
	// Hours, unless zero, keeps a subset of about that length, which Seed
	// chooses. With the same Seed, a longer subset contains a shorter one.
	Hours float64
	Seed  uint64
}

// Votes are what a Common Voice clip needs.
type Votes struct{ MinUp, MaxDown int }

// maxHours keeps lengths in samples far from overflow.
const maxHours = 1e6

func (o Options) check() error {
	switch o.Role {
	case Positives, Background, Noise, Negatives:
	default:
		return fmt.Errorf("%q is not a role: use positives, background, noise or negatives", o.Role)
	}
	if o.Votes.MinUp < 0 || o.Votes.MaxDown < 0 {
		return fmt.Errorf("votes cannot be negative: got %d up and %d down", o.Votes.MinUp, o.Votes.MaxDown)
	}
	if o.Hours >= 0 && o.Hours <= maxHours {
		return nil
	}
	return fmt.Errorf("%g hours is outside the limits of 0 to %.0f", o.Hours, maxHours)
}

// Find recognises the layout of a folder, table or file, and lists its clips.
// The folder may lie above or below the layout's root, and may hold several
// layouts. Audio that belongs to none is listed as by [Open], less what the
// tables near it or the names of its folders show to be wrong for the role.
// Where they leave it unclear which audio is the keyword, that is an error.
//
// The list may be empty; LeftOut and Skipped then say what became of any audio.
// One that a benchmark could not hold in this machine's memory is an error,
// which [Options.Hours] avoids.
func Find(name string, opts Options) (*Dataset, error) { return find(name, search{opts: opts}) }

func find(name string, s search) (*Dataset, error) {
	s.opts.Role = cmp.Or(s.opts.Role, Background)
	s.opts.Votes = cmp.Or(s.opts.Votes, &Votes{MinUp: 2})
	if err := s.opts.check(); err != nil {
		return nil, err
	}
	dir, info, err := folderOf(name)
	if err != nil {
		return nil, err
	}
	s.place.Name = dir
	if !info.IsDir() {
		s.given = info.Name()
	}
	if s.place.Root, err = resolve(s.place.Name); err != nil {
		return nil, err
	}
	// From the resolved folder, ".." leads to the tables above it.
	s.place.FS = dirFS(s.place.Root)
	return s.run()
}

// List is [Open] for a folder or a recording. For a table or a label file it
// gives the rows or the labels, whatever their votes and words.
func List(name string) (*Dataset, error) {
	d, err := Open(name)
	isTable, isLabels := hasExtension(name, tableExtensions), hasExtension(name, labelExtensions)
	if info, statErr := os.Stat(name); err != nil || statErr != nil || info.IsDir() || !isTable && !isLabels {
		return d, err
	}
	if dec, err := d.Open(d.Clips[0]); err == nil { // audio may have any extension
		return d, dec.Close()
	}
	opts := Options{Votes: &Votes{MaxDown: math.MaxInt32}}
	if isLabels {
		opts.Role = Positives
	}
	return find(name, search{opts: opts, everyRow: true})
}

// A search is what Find was asked.
type search struct {
	opts Options
	// place has the Name, Root and FS.
	place Dataset
	// given is the file that was named, or empty for the folder.
	given string
	// everyRow takes the rows of a table whatever their labels say.
	everyRow bool
	// unusable is an example, if an earlier try at a subset had to skip most of its clips.
	unusable *Skipped
}

// run lists the dataset, and again in the rare case that a subset's clips were too short to fill it.
func (s search) run() (*Dataset, error) {
	for room := firstRoom(s.opts.Hours); ; room *= 4 {
		f := newFinder(s, room)
		if err := f.list(); err != nil {
			return nil, err
		}
		full := f.subset == nil || f.fill()
		if f.err != nil {
			return nil, f.err
		}
		if full {
			return f.result(), nil
		}
		if skipped := f.d.Skipped; len(skipped) > len(f.d.Clips) {
			s.unusable = new(skipped[0])
		}
	}
}
