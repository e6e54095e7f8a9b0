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
	keyword, excluded, unwanted *words.Set
	names                       vocabulary
	subset                      *subset
	layouts                     map[string]bool
	leftOut                     map[string]int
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
	word      struct {
		text  string
		sense sense
	}

	// For the tables that are not manifests.
	sides      map[string]*sideTables
	seenTables map[string]bool
	objections []string
	index      *fileIndex
	doubts     []doubt
	// withAudio has the folders with audio below them, and unvouched those where no table or layout speaks for some of it.
	withAudio, unvouched map[string]bool

	// For audio that is sorted by its folders. waiting counts the clips in positives.
	keywordFolders, byWord map[string]bool
	positives              wordFolder
	waiting                int
	// isMixedExport is whether the folder is an export with both missed keywords and other audio.
	isMixedExport bool
}

func newFinder(s search, room int64) *finder {
	f := &finder{
		search: s, d: &s.place,
		keyword:  words.NewSet(s.opts.Keyword),
		unwanted: words.NewSet(append([]string{s.opts.Keyword}, s.opts.ExcludeWords...)...),
		layouts:  map[string]bool{}, leftOut: map[string]int{}, untranscribed: map[string]int{},
		scenes: map[string]Clip{}, labelled: map[string]labelFile{},
		excluded: words.NewSet(s.opts.ExcludeWords...),
		names:    newVocabulary(s.opts.Keyword),
		sides:    map[string]*sideTables{}, seenTables: map[string]bool{},
		withAudio: map[string]bool{}, unvouched: map[string]bool{}, keywordFolders: map[string]bool{}, byWord: map[string]bool{},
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
	f.isMixedExport = (f.given == "" || f.given == exportIndex) && !f.keyword.Empty() && isMixedExport(f.d.FS)
	if f.given != "" {
		f.fail(f.givenFile())
	} else if !f.insideCommonVoice() {
		w := walker{d: f.d, wanted: isMedia, file: f.file, folder: f.folder}
		f.fail(w.start())
	}
	if len(f.layouts) > 0 {
		f.leave("video files beside other audio", len(f.videos))
	} else {
		for _, c := range f.videos {
			f.plain(c)
		}
	}
	f.raiseDoubts()
	f.usePositives()
	f.useScenes()
	f.statRows()
	return f.err
}

func (f *finder) givenFile() error {
	if hasExtension(f.given, tableExtensions) || transcriptList.MatchString(f.given) {
		if f.commonVoiceTable(f.given) {
			return nil
		}
		f.givenManifest()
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
	f.readSideTables(dir, entries)
	return entries
}

// file tries the layouts that are known by a file's name and neighbours.
func (f *finder) file(c Clip) {
	noteAudio(f.withAudio, c)
	switch {
	case f.underManifest(c), f.recording(c):
	case f.given == "" && !isAudio(c.Path):
		f.videos = append(f.videos, c)
	case f.speechCommands(c), f.mswc(c), f.musan(c), f.demand(c), f.inSideTable(c), f.libriSpeech(c):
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
	if f.given == "" && f.filters() {
		f.checkUnlabelled(path.Dir(c.Path))
	}
	noteAudio(f.unvouched, c)
	f.useByFolder(c, 0)
}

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
func (f *finder) describes() bool { return f.opts.Role == Positives || f.opts.Role == Negatives }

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
		f.warn("%s has no transcript for %d of its %s clips, so the keyword could not be filtered out of them.", f.shown(f.given), f.untranscribed[layout], layout)
	}
	return d
}
