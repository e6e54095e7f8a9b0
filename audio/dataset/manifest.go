package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/internal/table"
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

// adopt reads a table that was not named, if it names an audio file that is there.
func (f *finder) adopt(m *manifest) bool {
	var named, found bool
	err := f.rows(m.name, func(r *table.Reader) bool {
		if file, ok := f.fileOf(m, rowFile(r)); ok && (isAudio(file) || hasExtension(file, videoExtensions)) {
			named, found = true, f.isFile(file)
		}
		return !found
	})
	switch {
	case found:
		f.readManifest(m)
		f.manifests = append(f.manifests, m)
	case m.above:
	case named && err == nil:
		f.warn("%s is not used, because none of the files that it names is there.", f.shown(m.name))
	case err != nil && (named || strings.EqualFold(stem(m.name), "manifest") && !hasExtension(m.name, []string{".json"})):
		f.warn("A table is not used: %v.", err)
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

func (f *finder) fileOf(m *manifest, file string) (name string, counts bool) {
	name = f.locate(path.Dir(m.name), file)
	// macOS stores an accent apart from its letter, where a table has them as one, or the reverse.
	if composed, apart := norm.NFC.String(name), norm.NFD.String(name); composed != apart && !f.isFile(name) {
		if f.isFile(composed) {
			name = composed
		} else if f.isFile(apart) {
			name = apart
		}
	}
	return name, !m.above || filepath.IsLocal(name)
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

func (f *finder) readManifest(m *manifest) {
	f.layouts["Manifest"] = true
	filter := f.opts.Role != Positives || f.spellsKeyword(m.name)
	rows := f.allRows(m.name, func(r *table.Reader, file string) (err error) {
		file, counts := f.fileOf(m, file)
		if !counts {
			return nil
		}
		if f.given == "" {
			m.listed = append(m.listed, hashPath(0, file))
		}
		if text := r.Get(table.TextColumns...); filter && text != "" && !f.suits(text) {
			return nil
		}
		c, details := Clip{Path: strings.Clone(file)}, Details{Columns: f.otherColumns(r)}
		if details.From, details.Length, err = f.part(r, c); err != nil {
			return err
		}
		if details.Length > 0 || details.Columns != nil {
			c.Details = &details
		}
		f.useRow(c, statedLength(r))
		return nil
	})
	slices.Sort(m.listed)
	if rows == 0 {
		f.noRows(m.name)
	}
}

func (f *finder) noRows(name string) {
	if f.given != "" {
		f.fail(fmt.Errorf("%s has no rows", f.shown(name)))
	} else {
		f.warn("%s has no rows.", f.shown(name))
	}
}

// spellsKeyword reports whether any transcript holds the keyword. If none
// does, the keyword is spelled another way, and cannot choose among positives.
func (f *finder) spellsKeyword(name string) (found bool) {
	var transcribed bool
	_ = f.rows(name, func(r *table.Reader) bool { // a fault is reported when the rows are used
		text := r.Get(table.TextColumns...)
		transcribed, found = transcribed || text != "", f.keyword.In(text)
		return !found && !f.keyword.Empty()
	})
	if transcribed && !found && !f.keyword.Empty() {
		f.warn("No transcript in %s holds %q, yet every row is taken for it.", f.shown(name), f.opts.Keyword)
	}
	return found
}

func toSamples(seconds float64) int64 { return int64(math.Round(seconds * audio.SampleRate)) }

// statedLength is the row's duration in samples, or 0.
func statedLength(r *table.Reader) int64 {
	if cell := r.Get(table.DurationColumn); cell != "" {
		seconds, _ := table.Seconds(cell)
		return toSamples(seconds)
	}
	return 0
}

// part is the stretch that a row names. A duration alone only describes the whole file.
func (f *finder) part(r *table.Reader, c Clip) (from, length int64, err error) {
	start, end, duration := r.Get(table.StartColumns...), r.Get(table.EndColumns...), r.Get(table.DurationColumn)
	var seconds float64
	if start != "" {
		if seconds, err = table.Seconds(start); err != nil {
			return 0, 0, err
		}
		from = toSamples(seconds)
	}
	switch {
	case end != "":
		seconds, err = table.Seconds(end)
		length = toSamples(seconds) - from
	case start != "" && duration != "":
		seconds, err = table.Seconds(duration)
		length = toSamples(seconds)
	case from == 0:
		return 0, 0, nil
	case !f.isFile(c.Path):
		err = fmt.Errorf("%s: %w", c.Path, fs.ErrNotExist)
	default:
		length, err = f.measure(c)
		length -= from
	}
	if err == nil && length <= 0 {
		err = errors.New("the clip does not end after it starts")
	}
	return from, length, err
}

// otherColumns returns the cells that describe a clip in its role, or nil.
func (f *finder) otherColumns(r *table.Reader) (columns map[string]string) {
	if f.opts.Role == Background {
		return nil
	}
	defining := table.Defining(r.Columns)
	for _, name := range r.Columns {
		if cell := r.Get(name); name != "" && cell != "" && !slices.Contains(defining, name) && (f.describes() || name == "scene") {
			if columns == nil {
				columns = map[string]string{}
			}
			// An apostrophe is how a cell is kept from being a formula.
			if len(cell) > 1 && plain.Cell(cell[1:]) == cell {
				cell = cell[1:]
			}
			columns[name] = strings.Clone(cell)
		}
	}
	return columns
}
