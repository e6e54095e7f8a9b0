package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset/internal/words"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

// A finder makes one listing. It shows each folder and file to the layouts,
// which hand it the clips to use and count the others.
type finder struct {
	search
	d       *Dataset
	layouts []layout
	// plain is the last of the layouts. Others pass it audio of which they know nothing.
	plain *plainFolders

	keyword, excluded *words.Set
	// unwanted is the keyword and the excluded words.
	unwanted  *words.Set
	names     vocabulary
	subset    *subset // nil when every clip is kept
	allowance allowance
	index     *fileIndex
	err       error

	// recognised has the names of the layouts that have found audio.
	recognised map[string]bool
	leftOut    map[string]int
	// untranscribed counts, by layout, the speech in which the keyword may hide.
	untranscribed map[string]int
	// seenTables and labelled are the tables and the recordings that a layout has accounted for.
	seenTables, labelled map[string]bool
	// withAudio has the folders with audio below them.
	withAudio map[string]bool
}

func newFinder(s search, room int64) *finder {
	f := &finder{
		search:        s,
		d:             &s.place,
		keyword:       words.NewSet(s.opts.Keyword),
		excluded:      words.NewSet(s.opts.ExcludeWords...),
		unwanted:      words.NewSet(append([]string{s.opts.Keyword}, s.opts.ExcludeWords...)...),
		names:         newVocabulary(s.opts.Keyword),
		allowance:     allowance{bytes: smallListingBytes},
		recognised:    map[string]bool{},
		leftOut:       map[string]int{},
		untranscribed: map[string]int{},
		seenTables:    map[string]bool{},
		labelled:      map[string]bool{},
		withAudio:     map[string]bool{},
	}
	if s.opts.Hours > 0 {
		f.subset = newSubset(s.opts.Seed, room)
	}
	f.plain = newPlainFolders(base{f})
	f.layouts = layouts(base{f})
	return f
}

func (f *finder) list() error {
	switch {
	case slices.ContainsFunc(f.layouts, layout.takeAll):
	case f.given != "":
		f.visitNamed(f.given)
	default:
		w := walker{d: f.d, wanted: isMedia, file: f.visitFile, folder: f.visitFolder}
		f.fail(w.start())
	}
	for _, l := range f.layouts {
		l.finish()
	}
	f.statRows()
	return f.err
}

func (f *finder) visitFolder(dir string, entries []fs.DirEntry) []fs.DirEntry {
	if f.err != nil {
		return nil
	}
	for _, l := range f.layouts {
		var taken bool
		if entries, taken = l.takeFolder(dir, entries); taken {
			break
		}
	}
	return entries
}

func (f *finder) visitFile(c Clip) {
	noteAudio(f.withAudio, c)
	for _, l := range f.layouts {
		if l.takeFile(c) {
			return
		}
	}
}

// visitNamed is visitFile for a file that no walk has found.
func (f *finder) visitNamed(name string) {
	if c := (Clip{Path: name}); f.stat(&c) {
		f.visitFile(c)
	}
}

// recognise adds a name to [Dataset.Layout].
func (f *finder) recognise(layout string) { f.recognised[layout] = true }

const (
	plainLayout      = "Folder"
	notKeywordCorpus = "from a corpus of background or noise"
	holdsKeyword     = "the transcript holds the keyword"
)

// use takes a clip whose file has been seen.
func (f *finder) use(c Clip) { f.useRow(c, 0) }

// useRow takes a clip that a table names, with its length in samples if the table says.
func (f *finder) useRow(c Clip, length int64) {
	if f.subset != nil {
		f.subset.offer(c, length)
	} else {
		f.d.Clips = append(f.d.Clips, c)
	}
	f.checkMemory()
}

// statRows looks for the files that tables named. It comes last because it is
// the slow part, which a listing that is too large must not wait for.
func (f *finder) statRows() {
	found := f.d.Clips[:0]
	for _, c := range f.d.Clips {
		if f.err == nil && (!c.Modified.IsZero() || f.stat(&c)) {
			found = append(found, c)
		}
	}
	f.d.Clips = found
}

// stat fills in what the file system knows of a clip, or skips it.
func (f *finder) stat(c *Clip) bool {
	info, err := fs.Stat(f.d.FS, c.Path)
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("not a regular file")
	}
	if err != nil {
		f.fail(fault.Stop(f.d.File(*c), err))
		f.d.skip(*c, err)
		return false
	}
	c.Size = info.Size()
	c.Modified = info.ModTime()
	return true
}

// measure ends the listing on a fault, which would change what is listed.
func (f *finder) measure(c Clip) (int64, error) {
	length, err := f.d.Length(c)
	f.fail(fault.Stop(f.d.File(c), err))
	return length, err
}

func (f *finder) leave(reason string, clips int) {
	if clips > 0 {
		f.leftOut[reason] += clips
	}
}

func (f *finder) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.d.Warnings, text) {
		f.d.Warnings = append(f.d.Warnings, text)
	}
}

// fail keeps the first error, which ends the listing.
func (f *finder) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// suits reports whether a clip with this transcript can play the role, and counts it if not.
func (f *finder) suits(transcript string) bool {
	objection := f.objectionTo(transcript)
	if objection != "" {
		f.leave(objection, 1)
	}
	return objection == ""
}

// objectionTo says why a clip with this transcript cannot play the role, or is empty.
func (f *finder) objectionTo(transcript string) string {
	switch {
	case f.opts.Role == Positives:
		if f.keyword.Empty() || f.keyword.In(transcript) {
			return ""
		}
		return "the transcript lacks the keyword"
	case f.opts.Role == Negatives && !f.keyword.In(transcript), !f.unwanted.In(transcript):
		return ""
	case f.keyword.In(transcript):
		return holdsKeyword
	default:
		return "the transcript holds an excluded word"
	}
}

// describes reports whether clips get columns. Background has too many clips, and no use for them.
func (f *finder) describes() bool { return f.opts.Role.HasTakes() }

func (f *finder) withSpeaker(c Clip, speaker string) Clip {
	if f.describes() {
		c.Details = &Details{Columns: map[string]string{"speaker": speaker}}
	}
	return c.spokenBy(speaker)
}

func (f *finder) withScene(c Clip, scene string) Clip {
	if f.opts.Role == Noise {
		c.Details = &Details{Columns: map[string]string{"scene": scene}}
	}
	return c
}

// folderName is the name of the folder that holds a file, which may be the dataset's own or one above.
func (f *finder) folderName(name string) string {
	return filepath.Base(filepath.Join(f.d.Root, path.Dir(name)))
}

// folderAbove is the name of the folder that holds the file's folder.
func (f *finder) folderAbove(name string) string {
	return filepath.Base(filepath.Join(f.d.Root, path.Dir(name), ".."))
}

func (f *finder) shown(name string) string { return f.d.File(Clip{Path: name}) }

func (f *finder) isDir(name string) bool {
	info, err := fs.Stat(f.d.FS, name)
	return err == nil && info.IsDir()
}

func (f *finder) isFile(name string) bool {
	info, err := fs.Stat(f.d.FS, name)
	return err == nil && info.Mode().IsRegular()
}

const listedTwice = "listed more than once"

func (f *finder) result() *Dataset {
	d := f.d
	listed := len(d.Clips)
	slices.SortFunc(d.Clips, Clip.Compare)
	d.Clips = slices.CompactFunc(d.Clips, func(a, b Clip) bool { return a.Compare(b) == 0 })
	f.leave(listedTwice, listed-len(d.Clips))
	for _, l := range f.layouts {
		l.addSpeakers(d.Clips)
	}
	f.markSynthetic()
	d.Layout = cmp.Or(strings.Join(slices.Sorted(maps.Keys(f.recognised)), ", "), plainLayout)
	for _, reason := range slices.Sorted(maps.Keys(f.leftOut)) {
		d.LeftOut = append(d.LeftOut, LeftOut{reason, f.leftOut[reason]})
	}
	for _, layout := range slices.Sorted(maps.Keys(f.untranscribed)) {
		f.warn("%s has no transcript for %d of its %s clips, so the keyword could not be filtered out of them.", f.shown(f.given), f.untranscribed[layout], layout)
	}
	return d
}
