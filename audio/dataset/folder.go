package dataset

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
)

func hasExtension(name string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func isAudio(name string) bool { return table.IsAudio(name) }

func isMedia(name string) bool { return isAudio(name) || hasExtension(name, videoExtensions) }

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// Open lists the audio files in a folder and below it. A single file is a
// dataset of one clip, whatever its extension. The audio that piwwbench wrote
// into a run's or an export's folder is listed only if that folder is named.
func Open(name string) (*Dataset, error) {
	dir, info, err := folderOf(name)
	if err != nil {
		return nil, err
	}
	var d *Dataset
	if !info.IsDir() {
		d = &Dataset{Name: dir, FS: dirFS(dir), Clips: []Clip{{Path: info.Name(), Size: info.Size(), Modified: info.ModTime()}}}
	} else if d, err = FromFS(dir, dirFS(name)); err != nil {
		return nil, err
	}
	d.Root, err = resolve(dir)
	return d, err
}

// folderOf returns the folder that was named, or the one that holds the file that was. info is of name itself.
func folderOf(name string) (dir string, info fs.FileInfo, err error) {
	switch info, err = os.Stat(name); {
	case err != nil:
		return "", nil, fmt.Errorf("%s: %w", name, withoutPath(err))
	case info.IsDir():
		return filepath.Clean(name), info, nil
	case info.Mode().IsRegular():
		return filepath.Dir(name), info, nil
	}
	return "", nil, fmt.Errorf("%s is neither a folder nor a regular file", name)
}

func resolve(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

// dirFS is os.DirFS without its refusal of names that are not valid UTF-8,
// which archives made on Windows leave behind.
type dirFS string

func (d dirFS) Open(name string) (fs.File, error)     { return os.Open(filepath.Join(string(d), name)) }
func (d dirFS) Stat(name string) (fs.FileInfo, error) { return os.Stat(filepath.Join(string(d), name)) }

// above returns the folders that hold name on disk, also those outside the
// dataset. A link to one would bring in the dataset's neighbours.
func (d dirFS) above(name string) []fs.FileInfo {
	var folders []fs.FileInfo
	// The path is not cleaned, so that the system resolves ".." after links.
	for dir := filepath.Join(string(d), name) + "/.."; ; dir += "/.." {
		info, err := os.Stat(dir)
		if err != nil || len(folders) > 0 && os.SameFile(info, folders[len(folders)-1]) {
			return folders
		}
		folders = append(folders, info)
	}
}

func isLink(entry fs.DirEntry) bool { return entry.Type()&fs.ModeSymlink != 0 }

// FromFS lists the audio files in fsys. Links are followed, except into a
// folder that contains them. Hidden files and macOS's archive litter are ignored.
func FromFS(name string, fsys fs.FS) (*Dataset, error) {
	d := &Dataset{Name: name, FS: fsys}
	w := walker{d: d, wanted: isAudio, file: func(c Clip) { d.Clips = append(d.Clips, c) }}
	if err := w.start(); err != nil {
		return nil, err
	}
	slices.SortFunc(d.Clips, Clip.Compare)
	return d, nil
}

// A walker visits the files of a dataset, and notes in it what cannot be read.
type walker struct {
	d      *Dataset
	wanted func(name string) bool
	file   func(Clip)
	// folder, if set, sees a folder's entries first, and returns those to visit.
	folder func(dir string, entries []fs.DirEntry) []fs.DirEntry

	// reportClips are those of a run that was named. They are its dataset only if it
	// holds no other audio, since a run may be written into the recordings' folder.
	reportClips []Clip
	foundOther  bool
}

func (w *walker) start() error {
	root, err := fs.Stat(w.d.FS, ".")
	if err == nil {
		err = w.walk(".", []fs.FileInfo{root}, w.runAbove())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.d.Name, withoutPath(err))
	}
	if !w.foundOther {
		for _, c := range w.reportClips {
			w.file(c)
		}
	}
	return nil
}

// runAbove returns the run whose folder of clips is the dataset's own folder, if there is one.
func (w *walker) runAbove() []output {
	disk, onDisk := w.d.FS.(dirFS)
	if !onDisk {
		return nil
	}
	dir, err := resolve(string(disk))
	if err != nil || filepath.Base(dir) != "clips" || !isRun(dirFS(dir), "..") {
		return nil
	}
	return []output{{dir: "..", isRun: true}}
}

// visit passes on a file, unless piwwbench wrote it into one of the outputs.
func (w *walker) visit(c Clip, outputs []output) {
	at := slices.IndexFunc(outputs, func(o output) bool { return o.wrote(c.Path) })
	switch {
	case at < 0, outputs[at].isNamed() && !outputs[at].isRun:
		w.foundOther = true
		w.file(c)
	case outputs[at].isNamed():
		w.reportClips = append(w.reportClips, c)
	}
}

func isLitter(entry fs.DirEntry) bool {
	return strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX"
}

func (w *walker) walk(dir string, ancestors []fs.FileInfo, outputs []output) error {
	entries, err := fs.ReadDir(w.d.FS, dir)
	if err != nil {
		return err
	}
	if disk, ok := w.d.FS.(dirFS); ok && (dir == "." || slices.ContainsFunc(entries, isLink)) {
		ancestors = append(ancestors, disk.above(dir)...)
	}
	entries = slices.DeleteFunc(entries, isLitter)
	if out, ok := outputIn(w.d.FS, dir, entries); ok {
		outputs = append(outputs, out)
	}
	if w.folder != nil {
		entries = w.folder(dir, entries)
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		wanted := w.wanted(name)
		if !wanted && entry.Type().IsRegular() {
			continue
		}
		info, err := fs.Stat(w.d.FS, name)
		switch {
		case err != nil:
		case info.IsDir():
			if !slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
				err = w.walk(name, append(ancestors, info), outputs)
			}
		case wanted && info.Mode().IsRegular():
			w.visit(Clip{Path: name, Size: info.Size(), Modified: info.ModTime()}, outputs)
		}
		if fault.Is(err) {
			return err
		}
		if err != nil {
			w.d.skip(Clip{Path: name}, err)
		}
	}
	return nil
}

func (d *Dataset) skip(c Clip, err error) {
	d.Skipped = append(d.Skipped, Skipped{d.File(c), withoutPath(err).Error()})
}
