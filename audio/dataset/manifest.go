package dataset

import (
	"cmp"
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

// manifestIn reads the manifest among a folder's entries, if there is one.
func (f *finder) manifestIn(dir string, entries []fs.DirEntry) bool {
	for _, name := range manifestNames {
		at := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
		if at < 0 {
			continue
		}
		m := &manifest{name: path.Join(dir, entries[at].Name()), dir: dir}
		if !filepath.IsLocal(dir) {
			m.dir, m.above = ".", true
		}
		if f.adopt(m) {
			if !m.above {
				f.besideManifest(m, entries)
			}
			return true
		}
	}
	return false
}

// manifestAbove reads the nearest manifest that names audio in the dataset's folder.
func (f *finder) manifestAbove() bool {
	return slices.ContainsFunc([]string{"..", "../.."}, func(dir string) bool {
		entries, _ := fs.ReadDir(f.d.FS, dir) // a folder that cannot be listed shows no manifest
		return f.manifestIn(dir, entries)
	})
}

// adopt reads a table that was not named, if it declares its files and one of
// them is there. Any other is left to be read as a side table.
func (f *finder) adopt(m *manifest) bool {
	var found bool
	locate := f.beside(m.name)
	err := f.rows(m.name, func(r *table.Reader) bool {
		file := locate(rowFile(r))
		found = r.Form == table.Declared && isMedia(file) && (!m.above || filepath.IsLocal(file)) && f.isFile(file)
		return r.Form == table.Declared && !found
	})
	if !m.above || f.mentionsOwnAudio(m.name) {
		f.refuseEncoding(err)
	}
	if found {
		f.readManifest(m, locate)
		f.manifests = append(f.manifests, m)
	}
	return found
}

func (f *finder) manifestFor(name string) *manifest {
	for _, m := range f.manifests {
		if m.dir == "." || strings.HasPrefix(name, m.dir+"/") {
			return m
		}
	}
	return nil
}

// underManifest reports whether a manifest has decided on a file, and counts the file if it has no row.
func (f *finder) underManifest(c Clip) bool {
	m := f.manifestFor(c.Path)
	if m == nil {
		return false
	}
	if _, listed := slices.BinarySearch(m.listed, hashPath(0, c.Path)); !listed {
		f.leave("not in the manifest", 1)
	}
	return true
}

// givenManifest lists the rows of a table that was named.
func (f *finder) givenManifest() {
	scope := "."
	if slices.Contains(tableFolders, strings.ToLower(filepath.Base(f.d.Root))) {
		scope = ".."
	}
	locate, _ := f.locatorFor(f.given, scope) // files that are not there are listed as skipped
	f.readManifest(&manifest{name: f.given, dir: "."}, locate)
}

func (f *finder) readManifest(m *manifest, locate locator) {
	f.layouts["Manifest"] = true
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
		if !f.isMixedExport && (m.sorts || f.given != "") || !filepath.IsLocal(c.Path) {
			f.useRow(c, statedLength(r))
		} else {
			f.useByFolder(c, statedLength(r))
		}
	})
	slices.Sort(m.listed)
}

// rowFilterFor is the filter of a table that is going to be used, whose time columns it checks too.
func (f *finder) rowFilterFor(name string, s *survey) (*rowFilter, error) {
	if err := f.checkTimes(name, s); err != nil {
		return nil, err
	}
	return f.newRowFilter(name, s)
}

// readClips gives take each row's clip, and the reason if it does not suit the role. It passes over a file that locate turns into "".
func (f *finder) readClips(name string, filter *rowFilter, locate locator, take func(r *table.Reader, c Clip, objection string)) {
	var shape rowShape
	k := cutter{finder: f}
	f.allRows(name, func(r *table.Reader, file string) error {
		c := Clip{Path: strings.Clone(locate(file))}
		if c.Path == "" {
			return nil
		}
		objection := f.objection(filter, r)
		if objection == "" {
			shape.follow(r)
			from, length, err := k.part(r, shape.times, c)
			if err != nil {
				return err
			}
			if length > 0 {
				c.Details = &Details{From: from, Length: length}
			}
		}
		take(r, c.spokenBy(unescape(rowSpeaker(r))), objection)
		return nil
	})
	f.fail(k.checkUnit(name))
}

func (f *finder) noRows(name string) {
	if f.given != "" {
		f.fail(fmt.Errorf("%s has no rows", f.shown(name)))
	} else {
		f.warn("%s has no rows.", f.shown(name))
	}
}

// otherColumns returns the cells that describe a clip in its role, or nil.
func (f *finder) otherColumns(r *table.Reader, defining []string) (columns map[string]string) {
	if f.opts.Role == Background || r.Form == table.Headerless {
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

// unescape drops the apostrophe that keeps a spreadsheet from taking a cell for a formula.
func unescape(cell string) string {
	if len(cell) > 1 && plain.Cell(cell[1:]) == cell {
		return cell[1:]
	}
	return cell
}
