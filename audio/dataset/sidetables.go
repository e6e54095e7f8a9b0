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
	"unique"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// A side table is any table near audio that is not its manifest, such as Hey
// Snips's test.json or LJSpeech's metadata.csv. Nobody said that it lists the
// dataset, so the folder is still walked, and the table is asked about each file.

// tableFolders hold tables about the audio in the folders beside them.
var tableFolders = []string{"meta", "metadata", "annotations", "labels", "transcripts", "manifests", "splits", "lists", "csv"}

// sideTables are those that speak of the audio below one folder.
type sideTables struct {
	names []string
	// rows are sorted by file, and then by table.
	rows []sideRow
	// selecting has each folder that rows speak of. Its value names a table that leaves out or cuts
	// audio there, if one does. Every file in such a folder needs a row.
	selecting map[string]string
}

type sideRow struct {
	// file is the hash of the path, since a table may have millions of rows.
	file uint64
	// table indexes the names, and objection the finder's objections.
	table, objection int32
	details          *Details
	speaker          unique.Handle[string]
}

// tablesIn lists the tables among a folder's entries.
func (f *finder) tablesIn(dir string, entries []fs.DirEntry) (names []string) {
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		isTable := hasExtension(name, tableExtensions) || transcriptList.MatchString(e.Name())
		if isTable && !isLitter(e) && !f.seenTables[name] && f.isFile(name) && !isOwnTable(f.d.FS, name) && !f.isMSWCTable(name) {
			f.seenTables[name] = true
			names = append(names, name)
		}
	}
	return names
}

// tablesFor lists the tables in a folder, and in its folders of tables.
func (f *finder) tablesFor(dir string, entries []fs.DirEntry) []string {
	names := f.tablesIn(dir, entries)
	for _, e := range entries {
		if !slices.Contains(tableFolders, strings.ToLower(e.Name())) || dir == ".." && e.Name() == filepath.Base(f.d.Root) {
			continue
		}
		below, _ := fs.ReadDir(f.d.FS, path.Join(dir, e.Name())) // the walk reports a folder that cannot be listed
		if !slices.ContainsFunc(below, func(e fs.DirEntry) bool { return isAudio(e.Name()) }) {
			names = append(names, f.tablesIn(path.Join(dir, e.Name()), below)...)
		}
	}
	return names
}

// readSideTables reads the tables that may speak of the audio below dir.
func (f *finder) readSideTables(dir string, entries []fs.DirEntry) {
	names := f.tablesFor(dir, entries)
	if dir == "." {
		above, _ := fs.ReadDir(f.d.FS, "..") // a folder that cannot be listed shows no table
		names = append(names, f.tablesFor("..", above)...)
	}
	side := &sideTables{selecting: map[string]string{}}
	for _, name := range names {
		f.readSideTable(side, name, dir)
	}
	f.readTranscripts(side, dir, entries)
	if len(side.rows) > 0 {
		slices.SortStableFunc(side.rows, func(a, b sideRow) int { return cmp.Compare(a.file, b.file) })
		f.sides[dir] = side
	}
}

func (f *finder) readSideTable(side *sideTables, name, scope string) {
	isAbove := !filepath.IsLocal(name)
	s, err := f.survey(name)
	switch {
	case err != nil:
		f.doubtUnread(name, scope, s, err)
		return
	case s.rows == 0 && !isAbove:
		f.doubtUnread(name, scope, s, table.ErrEmpty)
		return
	case !s.saysAnything():
		if !isAbove {
			f.doubtSilent(name, scope, s)
		}
		return
	}
	locate, found := f.locatorFor(name, scope)
	if !found {
		if !isAbove {
			f.doubtUnplaced(name, scope, s)
		}
		return
	}
	if isAbove && !f.anyRow(name, -1, func(file string) bool { return filepath.IsLocal(locate(file)) }) {
		return
	}
	applies, err := f.applies(name, s, locate)
	if applies {
		err = f.addSideRows(side, name, scope, s, locate)
	}
	if err != nil {
		f.fail(fmt.Errorf("%w. If the table does not say what this audio is, move it away", err))
	}
}

// saysAnything reports whether a table has transcripts, times or what may be labels.
func (s *survey) saysAnything() bool {
	return s.transcripts != nil || s.timed || len(s.unreadTimes) > 0 || s.risingPair() != nil || s.emptyColumn() != "" || slices.ContainsFunc(s.columns, func(c *column) bool {
		return c.heading == flagHeading || c.heading == labelHeading || c.counts[theKeyword]+c.counts[notTheKeyword] > 0
	})
}

func (f *finder) addSideRows(side *sideTables, name, scope string, s *survey, locate locator) error {
	filter, err := f.rowFilterFor(name, s)
	if err != nil {
		return err
	}
	if !filter.sorts() && filter.others == nil && s.transcripts == nil && !s.timed {
		return nil
	}
	folders := map[string]bool{}
	selects := filter.sorts() && f.opts.Role == Positives
	faults := len(f.d.Skipped)
	var stray string
	f.readClips(name, filter, locate, func(r *table.Reader, c Clip, objection string) {
		_, length := c.Part()
		matters := objection != "" || length > 0
		selects = selects || matters
		if !within(scope, c.Path) {
			if matters && filepath.IsLocal(c.Path) {
				stray = c.Path
			}
			return
		}
		folders[path.Dir(c.Path)] = true
		side.rows = append(side.rows, sideRow{hashPath(0, c.Path), int32(len(side.names)), f.objectionNumber(objection), f.withRowSpeaker(r, c.Details), c.speaker})
	})
	if stray != "" {
		return fmt.Errorf("%s speaks of %s, which is outside its folder: name the table, or move it to %s", f.shown(name), stray, f.shown("."))
	}
	side.names = append(side.names, name)
	for dir := range folders {
		side.cover(dir, name, selects || len(f.d.Skipped) > faults)
	}
	return nil
}

// cover notes that a table has rows for files in dir.
func (s *sideTables) cover(dir, name string, selects bool) {
	if selects {
		s.selecting[dir] = name
	} else if _, covered := s.selecting[dir]; !covered {
		s.selecting[dir] = ""
	}
}

func within(dir, name string) bool {
	return dir == "." && filepath.IsLocal(name) || strings.HasPrefix(name, dir+"/")
}

func (f *finder) objectionNumber(objection string) int32 {
	if !slices.Contains(f.objections, objection) {
		f.objections = append(f.objections, objection)
	}
	return int32(slices.Index(f.objections, objection))
}

func (f *finder) withRowSpeaker(r *table.Reader, details *Details) *Details {
	if !f.describes() {
		return details
	}
	speaker := rowSpeaker(r)
	if speaker == "" {
		return details
	}
	if details == nil {
		details = &Details{}
	}
	details.Columns = map[string]string{"speaker": strings.Clone(speaker)}
	return details
}

// inSideTable lists a file as the nearest tables say, and reports whether they have decided on it.
func (f *finder) inSideTable(c Clip) bool {
	if len(f.sides) == 0 {
		return false
	}
	var covered bool
	var selecting string
	for dir := c.Path; dir != "."; {
		dir = path.Dir(dir)
		side := f.sides[dir]
		if side == nil {
			continue
		}
		if rows := side.rowsOf(c.Path); rows != nil {
			f.useSideRows(c, side, rows)
			return true
		}
		name, isCovered := side.selecting[path.Dir(c.Path)]
		covered = covered || isCovered
		selecting = cmp.Or(selecting, name)
	}
	if selecting != "" {
		f.fail(fmt.Errorf("%s would leave out or cut audio, but says nothing usable of %s: cover every file, name a table to use only its rows, or move it away to use all the audio",
			f.shown(selecting), c.Path))
		return true
	}
	if covered && f.opts.Role != Positives {
		f.untranscribed["other"]++
	}
	return false
}

func (s *sideTables) rowsOf(name string) []sideRow {
	file := hashPath(0, name)
	from, found := slices.BinarySearchFunc(s.rows, file, func(r sideRow, file uint64) int { return cmp.Compare(r.file, file) })
	if !found {
		return nil
	}
	to := from
	for to < len(s.rows) && s.rows[to].file == file {
		to++
	}
	return s.rows[from:to]
}

func (f *finder) useSideRows(c Clip, side *sideTables, rows []sideRow) {
	f.layouts["Table"] = true
	// taken has the parts that each table takes of the file.
	taken := map[int32][][2]int64{}
	for _, row := range rows {
		parts := taken[row.table]
		if f.objections[row.objection] == "" {
			from, length := Clip{Details: row.details}.Part()
			parts = append(parts, [2]int64{from, length})
		}
		taken[row.table] = parts
	}
	for number, parts := range taken {
		slices.SortFunc(parts, func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) })
		taken[number] = slices.Compact(parts)
	}
	first := rows[0].table
	for i, row := range rows {
		switch {
		case row.table != first:
			if row.table != rows[i-1].table && !slices.Equal(taken[row.table], taken[first]) {
				f.fail(fmt.Errorf("%s and %s disagree about %s: name the table to use", f.shown(side.names[first]), f.shown(side.names[row.table]), c.Path))
			}
		case f.objections[row.objection] != "":
			f.leave(f.objections[row.objection], 1)
		default:
			c.Details = row.details
			c.speaker = row.speaker
			f.use(c)
		}
	}
}

// besideManifest speaks up about the other tables in a manifest's folder, which the manifest overrules.
func (f *finder) besideManifest(m *manifest, entries []fs.DirEntry) {
	for _, name := range f.tablesIn(m.dir, entries) {
		s, err := f.survey(name)
		switch {
		case name == m.name:
		case !m.sorts && errors.Is(err, plain.ErrEncoding) && f.mayDescribeAudio(name, m.dir, s):
			f.fail(err)
		case err != nil || !s.saysAnything():
		case !m.sorts && !isEngineOutput(name, s) && f.selects(name, s):
			f.fail(fmt.Errorf("%s says which audio is the keyword, and %s does not: name the table to use", f.shown(name), f.shown(m.name)))
		default:
			f.warn("%s is not used, because %s lists the folder.", f.shown(name), f.shown(m.name))
		}
	}
}
