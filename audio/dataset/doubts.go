package dataset

import (
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/audio/dataset/table"
	"github.com/piwwbench/piwwbench/internal/plain"
)

// A doubt is a table that could not be used. It is raised at the end of a
// listing, if audio near it was taken with no table or transcript to vouch for it.
type doubt struct {
	// scope is the folder that the table may speak for.
	scope string
	err   error
	// stops is whether the table may say that some of that audio is wrong. If not, the doubt is a warning.
	stops bool
	// namesAudio is whether it lists audio, and so may speak for the folders beside its own.
	namesAudio bool
}

// maxDoubts is how many tables are warned of by name. Some datasets have one for each clip.
const maxDoubts = 3

var (
	// transcriptList is a table that is saved as plain text.
	transcriptList = regexp.MustCompile(`(?i)^(?:metadata|manifest|transcripts?|transcriptions?)\.txt$`)
	// tellingName is that of a table that is meant to say what its folder's audio is.
	tellingName = regexp.MustCompile(`(?i)^(?:manifest|metadata|labels?|transcripts?|transcriptions?|annotations?|validated|train|dev|test|ss-corpus-.*)$`)
	// tellingHeading is a word that heads transcripts, labels or times.
	tellingHeading = regexp.MustCompile(`(?i)\b(?:text|sentence|transcript|label|is_hotword|is_keyword|keyword_id|onset|start|start_time|begin)\b`)
	audioName      = regexp.MustCompile(`(?i)[^\s",;|]*\.(?:wav|flac|mp3|ogg|opus|m4a)\b`)
	// ownJSON starts what piwwbench prints with --json, and the other files of a run.
	ownJSON = regexp.MustCompile(`^\s*\{\s*"(?:format|datasets)":`)
)

// filters reports whether a table could change what is listed.
func (f *finder) filters() bool { return f.opts.Role != Noise && !f.keyword.Empty() }

// doubtUnread notes a table that is empty or is not understood. The survey is of the rows before the error.
func (l *sideTables) doubtUnread(name, scope string, s *survey, err error) {
	isJSON := hasExtension(name, []string{".json"})
	// Most tables above a dataset have nothing to do with it.
	if isJSON && startsWith(l.d.FS, name, ownJSON) || !filepath.IsLocal(name) && !l.mentionsOwnAudio(name) {
		return
	}
	g := l.glance(name)
	isSidecar := l.isNamedAfterAudio(name)
	isTelling := tellingName.MatchString(stem(name))
	d := doubt{scope: scope, err: err, namesAudio: g.namesAudio || s.rows > 0}
	if errors.Is(err, table.ErrEmpty) {
		d.err = fmt.Errorf("%s has no rows", l.shown(name))
	}
	positives := l.opts.Role == Positives
	switch {
	case isJSON && !d.namesAudio && !isSidecar && (!g.isEmpty || !isTelling):
		return // the settings of a model or a program
	case errors.Is(err, plain.ErrEncoding):
		d.stops = l.mayDescribeAudio(name, scope, s)
	case errors.Is(err, table.ErrNoHeader):
		d.stops = true
	case errors.Is(err, table.ErrEmpty):
		d.stops = isTelling || g.hasHeading
	case positives && isSidecar && isJSON: // notes on a take
	case d.namesAudio || isSidecar:
		d.stops = isTelling || g.hasHeading || g.holdsKeyword
	case positives:
		d.stops = isTelling && (g.hasHeading || g.holdsKeyword)
	default:
		d.stops = isTelling || g.holdsKeyword
	}
	d.stops = d.stops && (l.filters() || errors.Is(err, plain.ErrEncoding))
	l.doubts = append(l.doubts, d)
}

// mayDescribeAudio reports whether anything links a table that cannot be decoded to the audio below scope.
func (f *finder) mayDescribeAudio(name, scope string, s *survey) (linked bool) {
	if g := f.glance(name); s.rows > 0 || g.namesAudio || g.hasHeading || tellingName.MatchString(stem(name)) || f.isNamedAfterAudio(name) {
		return true
	}
	f.scanLines(name, func(line string) bool {
		cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("\t,;|\"", r) })
		linked = len(cells) > 0 && f.indexBelow(scope).find(cells[0]) != ""
		return !linked
	})
	return linked
}

func (f *finder) isNamedAfterAudio(name string) bool {
	return slices.ContainsFunc([]string{".wav", ".WAV", ".flac", ".mp3", ".ogg", ".opus", ".m4a"}, func(extension string) bool {
		return f.isFile(strings.TrimSuffix(name, path.Ext(name)) + extension)
	})
}

// A glance is what a table's lines show, whatever its columns are.
type glance struct{ isEmpty, namesAudio, hasHeading, holdsKeyword bool }

func (f *finder) glance(name string) glance {
	var g glance
	var count int
	f.scanLines(name, func(line string) bool {
		count++
		g.isEmpty = count == 1 && strings.Trim(line, "[] \t") == ""
		if count <= sampleRows {
			g.namesAudio = g.namesAudio || audioName.MatchString(line)
			g.hasHeading = g.hasHeading || tellingHeading.MatchString(line)
		}
		g.holdsKeyword = f.keyword.In(line) && f.keyword.In(audioName.ReplaceAllString(line, ""))
		return !g.holdsKeyword
	})
	g.isEmpty = g.isEmpty || count == 0
	return g
}

// mentionsOwnAudio reports whether the first lines of a table above the dataset name one of its files.
func (f *finder) mentionsOwnAudio(name string) (found bool) {
	beside := f.beside(name)
	left := sampleRows
	f.scanLines(name, func(line string) bool {
		for _, file := range audioName.FindAllString(line, sampleRows) {
			file = strings.ReplaceAll(file, `\`, "/")
			found = found || filepath.IsLocal(beside(file)) && f.isFile(beside(file)) || path.Base(file) == file && f.isFile(file)
		}
		left--
		return !found && left > 0
	})
	return found
}

// scanLines shows a file that is not understood to look, which may only search it: the lines need not be valid text.
func (f *finder) scanLines(name string, look func(line string) bool) {
	_ = f.read(name, func(r io.Reader) error { // the table's own fault is the one to report
		table.Skim(r, look)
		return nil
	})
}

// doubtSilent notes a table in which no column is known to give words or times.
func (l *sideTables) doubtSilent(name, scope string, s *survey) {
	isManifest := slices.Contains(manifestNames, strings.ToLower(path.Base(name)))
	if isManifest && l.anyRow(name, sampleRows, isMedia) {
		if _, found := l.locatorFor(name, scope); !found {
			l.doubts = append(l.doubts, doubt{scope: scope, err: l.errUnplaced(name)})
			return
		}
	}
	if len(s.columns) > 0 && l.filters() {
		err := fmt.Errorf("%s has no column of transcripts or labels: if %s is one, call it text or label", l.shown(name), s.columns[0].name)
		l.doubts = append(l.doubts, doubt{scope: scope, err: err})
	}
}

// doubtUnplaced notes a table whose files are not there.
func (l *sideTables) doubtUnplaced(name, scope string, s *survey) {
	l.doubts = append(l.doubts, doubt{scope: scope, err: l.errUnplaced(name), stops: l.selects(name, s), namesAudio: l.anyRow(name, 1, isMedia)})
}

func (l *sideTables) errUnplaced(name string) error {
	return fmt.Errorf("none of the files that %s names is there, or their names are not unique", l.shown(name))
}

// selects reports whether a table would leave out or cut any of its files.
func (f *finder) selects(name string, s *survey) bool { return s.timed || f.objects(name, s) }

// objects reports whether a table would leave out any of its rows, or may.
func (f *finder) objects(name string, s *survey) (objects bool) {
	warnings := f.d.Warnings
	filter, err := f.newRowFilter(name, s)
	f.d.Warnings = warnings // the table is not being used
	if err != nil {
		return true
	}
	_ = f.rows(name, func(r *table.Reader) bool { // the survey has read it without a fault
		objects = f.objection(filter, r) != ""
		return !objects
	})
	return objects
}

// noteAudio records that a folder, and so each above it, holds audio.
func noteAudio(folders map[string]bool, c Clip) {
	for dir := path.Dir(c.Path); !folders[dir]; dir = path.Dir(dir) {
		folders[dir] = true
	}
}

// finish raises the doubts.
func (l *sideTables) finish() {
	var warned int
	for _, d := range l.doubts {
		scope := d.scope
		if d.namesAudio && !l.withAudio[scope] {
			scope = path.Dir(scope) // a folder of tables speaks for its neighbours
		}
		switch {
		case d.stops && errors.Is(d.err, plain.ErrEncoding) && l.withAudio[scope]:
			l.fail(d.err)
		case !l.plain.unvouched[scope]:
		case d.stops:
			l.fail(fmt.Errorf("%w. Without this table it is unclear which audio is the keyword: mend it, or move it away", d.err))
		default:
			if warned++; warned <= maxDoubts {
				l.warn("A table is not used: %v.", d.err)
			}
		}
	}
	if warned > maxDoubts {
		l.warn("%d more tables in %s are not used.", warned-maxDoubts, l.shown("."))
	}
}
