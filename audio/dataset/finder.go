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

// A finder makes one listing. Layouts hand it the clips to use, and count the others.
type finder struct {
	search
	d *Dataset
	// unwanted is the keyword and the excluded words.
	keyword, unwanted *words.Set
	subset            *subset
	layouts           map[string]bool
	leftOut           map[string]int
	// untranscribed counts, by layout, the speech in which the keyword may hide.
	untranscribed map[string]int
	videos        []Clip
	allowance     allowance
	err           error

	// What the layouts remember from one file to the next.
	chapter   chapter
	scenes    map[string]Clip
	durations []string
	labelled  map[string]labelFile
	manifests []*manifest
}

func newFinder(s search, room int64) *finder {
	f := &finder{
		search: s, d: &s.place,
		keyword:  words.NewSet(s.opts.Keyword),
		unwanted: words.NewSet(append([]string{s.opts.Keyword}, s.opts.ExcludeWords...)...),
		layouts:  map[string]bool{}, leftOut: map[string]int{}, untranscribed: map[string]int{},
		scenes: map[string]Clip{}, labelled: map[string]labelFile{},
		allowance: allowance{bytes: smallListingBytes},
	}
	if s.opts.Hours > 0 {
		f.subset = newSubset(s.opts.Seed, room)
	}
	return f
}

// videoExtensions are used by some phones for sound alone. Beside other audio
// they are more likely what it was extracted from.
var videoExtensions = []string{".mp4", ".mov", ".mkv"}

func (f *finder) list() error {
	if f.given != "" {
		f.fail(f.givenFile())
	} else if !f.insideCommonVoice() {
		wanted := func(name string) bool { return isAudio(name) || hasExtension(name, videoExtensions) }
		f.fail(walker{d: f.d, wanted: wanted, file: f.file, folder: f.folder}.start())
	}
	if len(f.layouts) > 0 {
		f.leave("video files beside other audio", len(f.videos))
	} else {
		for _, c := range f.videos {
			f.plain(c)
		}
	}
	f.useScenes()
	f.statRows()
	return f.err
}

func (f *finder) givenFile() error {
	if hasExtension(f.given, tableExtensions) {
		if f.commonVoiceTable(f.given) {
			return nil
		}
		f.readManifest(&manifest{name: f.given, dir: "."})
		return nil
	}
	name := f.given
	if hasExtension(name, labelExtensions) {
		if strings.HasSuffix(name, transcriptSuffix) {
			return f.givenChapter()
		}
		recording, err := f.givenLabels()
		if err != nil {
			return err
		}
		name = cmp.Or(recording, name)
	} else {
		f.labelsBeside(name)
	}
	if c := (Clip{Path: name}); f.stat(&c) {
		f.file(c)
	}
	return nil
}

// folder tries the layouts that a table describes, and returns the entries that are left.
func (f *finder) folder(dir string, entries []fs.DirEntry) []fs.DirEntry {
	if f.err != nil {
		return nil
	}
	if f.manifestFor(dir) != nil {
		return entries
	}
	if f.manifestIn(dir, entries) || dir == "." && f.manifestAbove() {
		return entries
	}
	entries = f.commonVoiceV1(dir, f.commonVoice(dir, entries))
	f.labelsIn(dir, entries)
	return entries
}

// file tries the layouts that are known by a file's name and neighbours.
func (f *finder) file(c Clip) {
	switch {
	case f.underManifest(c), f.recording(c):
	case f.given == "" && !isAudio(c.Path):
		f.videos = append(f.videos, c)
	case f.libriSpeech(c), f.speechCommands(c), f.musan(c), f.demand(c):
	default:
		f.plain(c)
	}
}

func (f *finder) plain(c Clip) {
	if f.given != "" {
		f.layouts["Single file"] = true
	} else {
		f.layouts[plainLayout] = true
	}
	f.use(c)
}

const plainLayout = "Folder"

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
	c.Size, c.Modified = info.Size(), info.ModTime()
	return true
}

// measure ends the listing on a fault, which would change what is listed.
func (f *finder) measure(c Clip) (_ int64, err error) {
	defer func() { f.fail(fault.Stop(f.d.File(c), err)) }()
	dec, err := f.d.Open(c)
	if err != nil {
		return 0, err
	}
	defer dec.Close()
	return dec.Length()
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
	switch {
	case f.opts.Role == Positives:
		if f.keyword.Empty() || f.keyword.In(transcript) {
			return true
		}
		f.leave("the transcript lacks the keyword", 1)
	case f.opts.Role == Negatives && !f.keyword.In(transcript), !f.unwanted.In(transcript):
		return true
	case f.keyword.In(transcript):
		f.leave("the transcript holds the keyword", 1)
	default:
		f.leave("the transcript holds an excluded word", 1)
	}
	return false
}

// describes reports whether clips get columns. Background has too many clips, and no use for them.
func (f *finder) describes() bool { return f.opts.Role == Positives || f.opts.Role == Negatives }

func (f *finder) withSpeaker(c Clip, speaker string) Clip {
	if f.describes() {
		c.Details = &Details{Columns: map[string]string{"speaker": speaker}}
	}
	return c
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

func (f *finder) finish() *Dataset {
	d, listed := f.d, len(f.d.Clips)
	slices.SortFunc(d.Clips, Clip.Compare)
	d.Clips = slices.CompactFunc(d.Clips, func(a, b Clip) bool { return a.Compare(b) == 0 })
	f.leave(listedTwice, listed-len(d.Clips))
	d.Layout = cmp.Or(strings.Join(slices.Sorted(maps.Keys(f.layouts)), ", "), plainLayout)
	for _, reason := range slices.Sorted(maps.Keys(f.leftOut)) {
		d.LeftOut = append(d.LeftOut, LeftOut{reason, f.leftOut[reason]})
	}
	for _, layout := range slices.Sorted(maps.Keys(f.untranscribed)) {
		outcome := "could not be filtered out of them"
		if f.opts.Role == Positives {
			outcome = "may not be in them"
		}
		f.warn("%s has no transcript for %d of its %s clips, so the keyword %s.", f.shown(f.given), f.untranscribed[layout], layout, outcome)
	}
	return d
}
