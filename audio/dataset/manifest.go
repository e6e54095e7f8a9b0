package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
	"github.com/piwwbench/piwwbench/internal/plain"
)

var (
	tableExtensions = []string{".csv", ".tsv", ".jsonl", ".ndjson", ".json"}
	// manifestNames are the tables that speak for their folder, the first in preference.
	manifestNames = []string{"manifest.csv", "manifest.tsv", "manifest.jsonl", "manifest.json", "metadata.csv", "metadata.tsv", "metadata.jsonl"}
)

// A manifest is a table of clips that a user made.
type manifest struct {
	// name is the table, and dir the folder that it speaks for.
	name, dir string
	// above marks a table above the dataset's folder, whose rows count only if they lie inside.
	above bool
	// sorts is whether the table says what is spoken, or where.
	sorts bool
	// listed has the hashes of its files, sorted, to tell which it leaves out.
	listed []uint64
}

// manifests is the layout of folders that have a manifest, which decides on all the audio below them.
type manifests struct {
	base
	found []*manifest
}

func (l *manifests) takeFolder(dir string, entries []fs.DirEntry) ([]fs.DirEntry, bool) {
	return entries, l.manifestFor(dir) != nil || l.manifestIn(dir, entries) || dir == "." && l.manifestAbove()
}

// manifestIn reads the manifest among a folder's entries, if there is one.
func (l *manifests) manifestIn(dir string, entries []fs.DirEntry) bool {
	for _, name := range manifestNames {
		at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
		if at < 0 {
			continue
		}
		m := &manifest{name: path.Join(dir, entries[at].Name()), dir: dir}
		if !filepath.IsLocal(dir) {
			m.dir = "."
			m.above = true
		}
		if l.adopt(m) {
			if !m.above {
				l.besideManifest(m, entries)
			}
			return true
		}
	}
	return false
}

// manifestAbove reads the nearest manifest that names audio in the dataset's folder.
func (l *manifests) manifestAbove() bool {
	return slices.ContainsFunc([]string{"..", "../.."}, func(dir string) bool {
		entries, _ := fs.ReadDir(l.d.FS, dir) // a folder that cannot be listed shows no manifest
		return l.manifestIn(dir, entries)
	})
}

// adopt reads a table that was not named, if it declares its files and one of
// them is there. Any other is left to be read as a side table.
func (l *manifests) adopt(m *manifest) bool {
	var found bool
	locate := l.beside(m.name)
	err := l.rows(m.name, func(r *table.Reader) bool {
		file := locate(rowFile(r))
		found = r.Form == table.Declared && isMedia(file) && (!m.above || filepath.IsLocal(file)) && l.isFile(file)
		return r.Form == table.Declared && !found
	})
	if !m.above || l.mentionsOwnAudio(m.name) {
		l.refuseEncoding(err)
	}
	if found {
		l.readManifest(m, locate)
		l.found = append(l.found, m)
	}
	return found
}

func (l *manifests) manifestFor(name string) *manifest {
	for _, m := range l.found {
		if m.dir == "." || strings.HasPrefix(name, m.dir+"/") {
			return m
		}
	}
	return nil
}

// takeFile reports whether a manifest has decided on a file, and counts the file if it has no row.
func (l *manifests) takeFile(c Clip) bool {
	m := l.manifestFor(c.Path)
	if m == nil {
		return false
	}
	if _, listed := slices.BinarySearch(m.listed, hashPath(0, c.Path)); !listed {
		l.leave("not in the manifest", 1)
	}
	return true
}

// namedTable takes any table that the user named for a manifest.
type namedTable struct{ base }

func (l *namedTable) takeAll() bool {
	if !isTable(l.given) {
		return false
	}
	scope := "."
	if slices.Contains(tableFolders, strings.ToLower(filepath.Base(l.d.Root))) {
		scope = ".."
	}
	locate, _ := l.locatorFor(l.given, scope) // files that are not there are listed as skipped
	l.readManifest(&manifest{name: l.given, dir: "."}, locate)
	return true
}

func (f *finder) readManifest(m *manifest, locate locator) {
	f.recognise("Manifest")
	s, err := f.survey(m.name)
	if err != nil {
		f.fail(err)
		return
	}
	if s.rows == 0 {
		f.noRows(m.name)
		return
	}
	filter, err := f.rowFilterFor(m.name, s)
	if err != nil {
		f.fail(err)
		return
	}
	m.sorts = filter.sorts() || s.transcripts != nil || s.timed
	noted := func(file string) string {
		name := locate(file)
		if m.above && !filepath.IsLocal(name) {
			return ""
		}
		if f.given == "" {
			m.listed = append(m.listed, hashPath(0, name))
		}
		return name
	}
	var shape rowShape
	f.readClips(m.name, filter, noted, func(r *table.Reader, c Clip, objection string) {
		if objection != "" {
			f.leave(objection, 1)
			return
		}
		shape.follow(r)
		if columns := f.otherColumns(r, shape.defining); columns != nil {
			c.Details = cmp.Or(c.Details, &Details{})
			c.Details.Columns = columns
		}
		// A manifest that only lists its folder's files leaves it to their folders to say what they are.
		if !f.plain.isMixedExport && (m.sorts || f.given != "") || !filepath.IsLocal(c.Path) {
			f.useRow(c, statedLength(r))
		} else {
			f.plain.useByFolder(c, statedLength(r))
		}
	})
	slices.Sort(m.listed)
}

// otherColumns returns the cells that describe a clip in its role, or nil.
func (f *finder) otherColumns(r *table.Reader, defining []string) (columns map[string]string) {
	if r.Form == table.Headerless {
		return nil
	}
	if f.opts.Role == Background {
		if saysYes(r.Get(SyntheticColumn)) {
			return map[string]string{SyntheticColumn: "yes"}
		}
		return nil
	}
	for _, name := range r.Columns {
		if cell := r.Get(name); name != "" && cell != "" && !slices.Contains(defining, name) && (f.describes() || name == "scene") {
			if columns == nil {
				columns = map[string]string{}
			}
			columns[name] = strings.Clone(unescape(cell))
		}
	}
	return columns
}

// besideManifest speaks up about the other tables in a manifest's folder, which the manifest overrules.
func (l *manifests) besideManifest(m *manifest, entries []fs.DirEntry) {
	for _, name := range l.tablesIn(m.dir, entries) {
		s, err := l.survey(name)
		switch {
		case name == m.name:
		case !m.sorts && errors.Is(err, plain.ErrEncoding) && l.mayDescribeAudio(name, m.dir, s):
			l.fail(err)
		case err != nil || !s.saysAnything():
		case !m.sorts && !isEngineOutput(name, s) && l.selects(name, s):
			l.fail(fmt.Errorf("%s says which audio is the keyword, and %s does not: name the table to use", l.shown(name), l.shown(m.name)))
		default:
			l.warn("%s is not used, because %s lists the folder.", l.shown(name), l.shown(m.name))
		}
	}
}
