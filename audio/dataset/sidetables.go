package dataset

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unique"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

// sideTables is the layout of audio near a table that is not its manifest, such as Hey
// Snips's test.json or LJSpeech's metadata.csv. Nobody said that such a table lists the
// dataset, so the folder is still walked, and the table is asked about each file.
type sideTables struct {
	base
	byFolder map[string]*folderTables
	// objections are the reasons to leave out a row, each held once.
	objections []string
	doubts     []doubt
}

// tableFolders hold tables about the audio in the folders beside them.
var tableFolders = []string{"meta", "metadata", "annotations", "labels", "transcripts", "manifests", "splits", "lists", "csv"}

// folderTables are those that speak of the audio below one folder.
type folderTables struct {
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
	// table indexes the names, and objection the layout's objections.
	table, objection int32
	details          *Details
	speaker          unique.Handle[string]
}

// tablesIn lists the tables among a folder's entries.
func (f *finder) tablesIn(dir string, entries []fs.DirEntry) (names []string) {
	for _, e := range entries {
		name := path.Join(dir, e.Name())
		if isTable(name) && !isLitter(e) && !f.seenTables[name] && f.isFile(name) && !isOwnTable(f.d.FS, name) && !f.isMSWCTable(name) {
			f.seenTables[name] = true
			names = append(names, name)
		}
	}
	return names
}

// tablesFor lists the tables in a folder, and in its folders of tables.
func (l *sideTables) tablesFor(dir string, entries []fs.DirEntry) []string {
	names := l.tablesIn(dir, entries)
	for _, e := range entries {
		if !slices.Contains(tableFolders, strings.ToLower(e.Name())) || dir == ".." && e.Name() == filepath.Base(l.d.Root) {
			continue
		}
		below, _ := fs.ReadDir(l.d.FS, path.Join(dir, e.Name())) // the walk reports a folder that cannot be listed
		if !slices.ContainsFunc(below, func(e fs.DirEntry) bool { return isAudio(e.Name()) }) {
			names = append(names, l.tablesIn(path.Join(dir, e.Name()), below)...)
		}
	}
	return names
}

// takeFolder reads the tables that may speak of the audio below dir.
func (l *sideTables) takeFolder(dir string, entries []fs.DirEntry) ([]fs.DirEntry, bool) {
	names := l.tablesFor(dir, entries)
	if dir == "." {
		above, _ := fs.ReadDir(l.d.FS, "..") // a folder that cannot be listed shows no table
		names = append(names, l.tablesFor("..", above)...)
	}
	side := &folderTables{selecting: map[string]string{}}
	for _, name := range names {
		l.readSideTable(side, name, dir)
	}
	l.readTranscripts(side, dir, entries)
	if len(side.rows) > 0 {
		slices.SortStableFunc(side.rows, func(a, b sideRow) int { return cmp.Compare(a.file, b.file) })
		l.byFolder[dir] = side
	}
	return entries, false
}

func (l *sideTables) readSideTable(side *folderTables, name, scope string) {
	isAbove := !filepath.IsLocal(name)
	s, err := l.survey(name)
	switch {
	case err != nil:
		l.doubtUnread(name, scope, s, err)
		return
	case s.rows == 0 && !isAbove:
		l.doubtUnread(name, scope, s, table.ErrEmpty)
		return
	case !s.saysAnything():
		if !isAbove {
			l.doubtSilent(name, scope, s)
		}
		return
	}
	locate, found := l.locatorFor(name, scope)
	if !found {
		if !isAbove {
			l.doubtUnplaced(name, scope, s)
		}
		return
	}
	if isAbove && !l.anyRow(name, -1, func(file string) bool { return filepath.IsLocal(locate(file)) }) {
		return
	}
	applies, err := l.applies(name, s, locate)
	if applies {
		err = l.addSideRows(side, name, scope, s, locate)
	}
	if err != nil {
		l.fail(fmt.Errorf("%w. If the table does not say what this audio is, move it away", err))
	}
}

// saysAnything reports whether a table has transcripts, times or what may be labels.
func (s *survey) saysAnything() bool {
	return s.transcripts != nil || s.timed || len(s.unreadTimes) > 0 || s.risingPair() != nil || s.emptyColumn() != "" || slices.ContainsFunc(s.columns, func(c *column) bool {
		return c.heading.promisesLabels() || c.counts[theKeyword]+c.counts[notTheKeyword] > 0
	})
}

func (l *sideTables) addSideRows(side *folderTables, name, scope string, s *survey, locate locator) error {
	filter, err := l.rowFilterFor(name, s)
	if err != nil {
		return err
	}
	if !filter.sorts() && filter.others == nil && s.transcripts == nil && !s.timed {
		return nil
	}
	folders := map[string]bool{}
	selects := filter.sorts() && l.opts.Role == Positives
	faults := len(l.d.Skipped)
	var stray string
	l.readClips(name, filter, locate, func(r *table.Reader, c Clip, objection string) {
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
		if speaker := rowSpeaker(r); speaker != "" && l.describes() {
			c.Details = cmp.Or(c.Details, &Details{})
			c.Details.Columns = map[string]string{"speaker": strings.Clone(speaker)}
		}
		side.rows = append(side.rows, sideRow{hashPath(0, c.Path), int32(len(side.names)), l.objectionNumber(objection), c.Details, c.speaker})
	})
	if stray != "" {
		return fmt.Errorf("%s speaks of %s, which is outside its folder: name the table, or move it to %s", l.shown(name), stray, l.shown("."))
	}
	side.names = append(side.names, name)
	for dir := range folders {
		side.cover(dir, name, selects || len(l.d.Skipped) > faults)
	}
	return nil
}

// cover notes that a table has rows for files in dir.
func (s *folderTables) cover(dir, name string, selects bool) {
	if selects {
		s.selecting[dir] = name
	} else if _, covered := s.selecting[dir]; !covered {
		s.selecting[dir] = ""
	}
}

func within(dir, name string) bool {
	return dir == "." && filepath.IsLocal(name) || strings.HasPrefix(name, dir+"/")
}

func (l *sideTables) objectionNumber(objection string) int32 {
	if !slices.Contains(l.objections, objection) {
		l.objections = append(l.objections, objection)
	}
	return int32(slices.Index(l.objections, objection))
}

// takeFile lists a file as the nearest tables say, and reports whether they have decided on it.
func (l *sideTables) takeFile(c Clip) bool {
	if len(l.byFolder) == 0 {
		return false
	}
	var covered bool
	var selecting string
	for dir := c.Path; dir != "."; {
		dir = path.Dir(dir)
		side := l.byFolder[dir]
		if side == nil {
			continue
		}
		if rows := side.rowsOf(c.Path); rows != nil {
			l.useSideRows(c, side, rows)
			return true
		}
		name, isCovered := side.selecting[path.Dir(c.Path)]
		covered = covered || isCovered
		selecting = cmp.Or(selecting, name)
	}
	if selecting != "" {
		l.fail(fmt.Errorf("%s would leave out or cut audio, but says nothing usable of %s: cover every file, name a table to use only its rows, or move it away to use all the audio",
			l.shown(selecting), c.Path))
		return true
	}
	if covered && l.opts.Role != Positives {
		l.untranscribed["other"]++
	}
	return false
}

func (s *folderTables) rowsOf(name string) []sideRow {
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

func (l *sideTables) useSideRows(c Clip, side *folderTables, rows []sideRow) {
	l.recognise("Table")
	// taken has the parts that each table takes of the file.
	taken := map[int32][][2]int64{}
	for _, row := range rows {
		parts := taken[row.table]
		if l.objections[row.objection] == "" {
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
				l.fail(fmt.Errorf("%s and %s disagree about %s: name the table to use", l.shown(side.names[first]), l.shown(side.names[row.table]), c.Path))
			}
		case l.objections[row.objection] != "":
			l.leave(l.objections[row.objection], 1)
		default:
			c.Details = row.details
			c.speaker = row.speaker
			l.use(c)
		}
	}
}
