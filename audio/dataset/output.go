package dataset

import (
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
)

// What a benchmark writes is known by its content, since a user's files may
// have the same names, and a run may be written into the recordings' own folder.
var (
	runMarks = map[string]*regexp.Regexp{
		"run.json": regexp.MustCompile(`(?s)^\s*\{.*"plan_sha256":\s*"`),
		// A redrawn report has no run.json.
		"results.json": regexp.MustCompile(`(?s)^\s*\{.*"format":\s*\d+,.*"piwwbench":\s*"`),
	}
	// reportClip is the audio that a report plays, named by a hash. An acoustic run's starts with "heard-".
	reportClip    = regexp.MustCompile(`^clips/(?:heard-)?[0-9a-f]{16}\.wav$`)
	exportColumns = []string{"path", "kind", "engine", "condition", "setting", "source"}
	// exportedClip is ENGINE/CONDITION/KIND/NUMBER-SOURCE.wav.
	exportedClip = regexp.MustCompile(`^\d+-[^/]*/[^/]+/(?:missed|false-alarms|accepted)/\d{4,}-[^/]*\.wav$`)
	curveHeader  = regexp.MustCompile(`^sensitivity,false_alarm_per_hour,miss_rate`)
)

const (
	exportIndex = "export.csv"
	journalFile = "firings.jsonl"
	// markBytes is how much of a file is searched for a mark.
	markBytes = 4096
)

// An output is a folder that piwwbench has written audio into.
type output struct {
	dir   string
	isRun bool
	// exported holds the paths in an export's index. It is nil unless the folder is an export.
	exported map[string]bool
}

// outputIn reports whether a folder is a run or an export.
func outputIn(fsys fs.FS, dir string, entries []fs.DirEntry) (output, bool) {
	out := output{dir: dir}
	for _, entry := range entries {
		if mark := runMarks[entry.Name()]; mark != nil {
			out.isRun = out.isRun || startsWith(fsys, path.Join(dir, entry.Name()), mark)
		} else if entry.Name() == exportIndex {
			out.exported = readExportIndex(fsys, path.Join(dir, exportIndex))
		}
	}
	return out, out.isRun || out.exported != nil
}

// isRun is [outputIn] for a run's folder that has not been listed.
func isRun(fsys fs.FS, dir string) bool {
	for name, mark := range runMarks {
		if startsWith(fsys, path.Join(dir, name), mark) {
			return true
		}
	}
	return false
}

// wrote reports whether a file below the folder is piwwbench's.
func (o output) wrote(name string) bool {
	if o.dir == ".." {
		name = "clips/" + name
	} else if o.dir != "." {
		name = strings.TrimPrefix(name, o.dir+"/")
	}
	return o.isRun && reportClip.MatchString(name) || o.exported != nil && (o.exported[name] || exportedClip.MatchString(name))
}

// isNamed reports whether the user named this folder, or the run's folder of clips.
func (o output) isNamed() bool { return o.dir == "." || o.dir == ".." }

// openRegular does not open a pipe, which would block.
func openRegular(fsys fs.FS, name string) (fs.File, bool) {
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := fsys.Open(name)
	return file, err == nil
}

func startsWith(fsys fs.FS, name string, mark *regexp.Regexp) bool {
	file, ok := openRegular(fsys, name)
	if !ok {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, markBytes))
	return err == nil && mark.Match(start)
}

// readExportIndex returns the files of an export, or nil if the table is not an export's.
func readExportIndex(fsys fs.FS, name string) map[string]bool {
	file, ok := openRegular(fsys, name)
	if !ok {
		return nil
	}
	defer file.Close()
	r, err := table.NewReader(file)
	if err != nil || !r.Has(exportColumns...) {
		return nil
	}
	files := map[string]bool{}
	for r.Next() { // past a fault, exportedClip still knows the files
		files[rowFile(r)] = true
	}
	return files
}

// isMixedExport reports whether a dataset's own folder is an export of both missed keywords and other audio.
func isMixedExport(fsys fs.FS) bool {
	var missed, other bool
	for name := range readExportIndex(fsys, exportIndex) {
		isMissed := path.Base(path.Dir(name)) == "missed"
		missed = missed || isMissed
		other = other || !isMissed
	}
	return missed && other
}

// isOwnTable reports whether a table is a run's or an export's, and so says nothing of the audio beside it.
func isOwnTable(fsys fs.FS, name string) bool {
	switch path.Base(name) {
	case journalFile:
		return isRun(fsys, path.Dir(name))
	case exportIndex:
		return readExportIndex(fsys, name) != nil
	default:
		return startsWith(fsys, name, curveHeader)
	}
}
