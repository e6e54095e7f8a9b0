package dataset

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

// A locator turns a file's name in a table into its path in the dataset.
type locator func(file string) string

// beside locates files as most tables mean them: from the table's own folder.
func (f *finder) beside(name string) locator {
	dir := path.Dir(name)
	return func(file string) string {
		name := f.locate(dir, file)
		// macOS stores an accent apart from its letter, where a table has them as one, or the reverse.
		if composed, apart := norm.NFC.String(name), norm.NFD.String(name); composed != apart && !f.isFile(name) {
			if f.isFile(composed) {
				return composed
			} else if f.isFile(apart) {
				return apart
			}
		}
		return name
	}
}

// locate turns a path in a table in dir into one from the dataset's folder.
func (f *finder) locate(dir, file string) string {
	if filepath.IsLocal(file) && filepath.IsLocal(dir) {
		return path.Join(dir, file)
	}
	if !path.IsAbs(file) {
		from := filepath.Join(f.d.Root, dir)
		if resolved, err := filepath.EvalSymlinks(from); err == nil {
			from = resolved
		}
		file = filepath.Join(from, file)
	}
	name, _ := filepath.Rel(f.d.Root, file) // which cannot fail, as both are absolute
	if !filepath.IsLocal(name) {
		// The path may lead back inside through a link.
		if resolved, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
			name, _ = filepath.Rel(f.d.Root, filepath.Join(resolved, filepath.Base(file)))
		}
	}
	return name
}

// locatorFor finds out how a table names the audio below scope. It reports false if none of its files is there.
//
// Many tables leave out the folder or the extension, as LJSpeech's does, or
// have the paths of another machine. Their files are then found by name.
func (f *finder) locatorFor(name, scope string) (_ locator, found bool) {
	beside := f.beside(name)
	if f.anyRow(name, sampleRows/10, func(file string) bool { return isMedia(file) && f.isFile(beside(file)) }) {
		return beside, true
	}
	index := f.indexBelow(scope)
	var first string
	found = f.anyRow(name, -1, func(file string) bool {
		first = file
		return index.find(file) != ""
	})
	if !found || !filepath.IsLocal(name) && f.inNeighbour(first) {
		return beside, false
	}
	return func(file string) string {
		if name := index.find(file); name != "" {
			return name
		}
		return beside(file)
	}, true
}

// anyRow reports whether a file in a table's first rows passes the test. A negative limit is none.
func (f *finder) anyRow(name string, limit int, test func(file string) bool) (passed bool) {
	_ = f.rows(name, func(r *table.Reader) bool { // a fault is reported when the rows are used
		limit--
		passed = test(rowFile(r))
		return !passed && limit != 0
	})
	return passed
}

// inNeighbour reports whether a bare name in a table above may just as well mean a file in a folder beside the dataset's.
func (f *finder) inNeighbour(file string) bool {
	entries, _ := fs.ReadDir(f.d.FS, "..") // a folder that cannot be listed shows no neighbour
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() != filepath.Base(f.d.Root) && f.isFile(path.Join("..", e.Name(), file))
	})
}

// A fileIndex finds the audio below a folder by its name without the extension.
type fileIndex struct {
	scope, root string
	byStem      map[string][]string
}

func (f *finder) indexBelow(scope string) *fileIndex {
	if f.index != nil && f.index.scope == scope {
		return f.index
	}
	index := &fileIndex{scope: scope, root: f.d.Root, byStem: map[string][]string{}}
	// What cannot be read is reported by the walk that lists the dataset.
	w := walker{d: &Dataset{FS: f.d.FS}, wanted: isAudio, file: func(c Clip) {
		key := norm.NFC.String(stem(c.Path))
		index.byStem[key] = append(index.byStem[key], c.Path)
	}}
	_ = w.walk(scope, nil, nil)
	f.index = index
	return index
}

// find returns the one file whose path ends as the row's does, or the reverse. Of copies in several formats it prefers the row's.
func (x *fileIndex) find(file string) string {
	file = norm.NFC.String(path.Clean(file))
	wanted := "/" + strings.TrimPrefix(withoutAudioExtension(file), "/")
	var matches []string
	for _, name := range x.byStem[path.Base(wanted)] {
		whole := norm.NFC.String(withoutAudioExtension(path.Join(x.root, name)))
		inScope := "/" + norm.NFC.String(withoutAudioExtension(strings.TrimPrefix(name, x.scope+"/")))
		if strings.HasSuffix(whole, wanted) || strings.HasSuffix(wanted, inScope) {
			matches = append(matches, name)
		}
	}
	if len(matches) > 1 {
		matches = slices.DeleteFunc(matches, func(name string) bool { return path.Ext(name) != path.Ext(file) })
	}
	if len(matches) != 1 {
		return ""
	}
	return matches[0]
}

func withoutAudioExtension(name string) string {
	if isAudio(name) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}
