package table

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var separators = []string{"\t", ",", ";", "|"}

// readHeader finds the columns and the separator, and leaves the lines at the first row.
func (r *Reader) readHeader() error {
	first, ok := r.lines.peek(0)
	if ok && strings.HasPrefix(strings.TrimSpace(first.text), "{") {
		if err := r.firstObject(first.text); err != nil {
			return fmt.Errorf("line %d: %w", first.number, err)
		}
		return nil
	}
	if r.headerWith(PathColumns) {
		return nil
	}
	if err := r.lines.Err(); err != nil {
		return err
	}
	if !ok {
		return ErrEmpty
	}
	r.Form = Inferred
	if at, cells, found := r.firstAudioRow(); found {
		return r.headerAbove(at, cells)
	}
	if r.headerWith(idColumns) {
		r.Columns[slices.Index(r.Columns, r.Column(idColumns...))] = "path"
		return nil
	}
	if m := transcriptLine.FindStringSubmatch(first.text); m != nil {
		r.separator = m[1]
		cells, _ := split(nil, first.text, r.separator)
		return r.nameColumns(cells, 0)
	}
	return errNoPath
}

// transcriptLine starts as in LJSpeech: a file's name without its extension, then a bar or a tab.
var transcriptLine = regexp.MustCompile(`^[^\s|,;]*\d[^\s|,;]*([|\t])`)

// headerWith takes the first line that has one of the names for the header, cut by the separator that gives the most columns.
func (r *Reader) headerWith(wanted []string) bool {
	for i := range maxTitle + 1 {
		header, ok := r.lines.peek(i)
		if !ok {
			break
		}
		for _, separator := range separators {
			names := headings(header.text, separator)
			if len(names) > len(r.Columns) && firstOf(wanted, names) != "" && !slices.ContainsFunc(names, IsAudio) {
				r.Columns = names
				r.separator = separator
			}
		}
		if r.Columns != nil {
			r.lines.drop(i + 1)
			return true
		}
	}
	return false
}

func headings(text, separator string) []string {
	names, _ := split(nil, text, separator)
	for i := range names {
		names[i] = ColumnName(names[i])
	}
	return names
}

func namesAudio(cell string) bool { return IsAudio(strings.TrimSpace(cell)) }

// firstAudioRow finds the first line with an audio file's name in a cell, and sets the separator.
func (r *Reader) firstAudioRow() (at int, cells []string, found bool) {
	for at := range maxTitle + 2 {
		row, _ := r.lines.peek(at)
		for _, separator := range separators {
			cut, _ := split(nil, row.text, separator)
			if len(cut) > len(cells) && slices.ContainsFunc(cut, namesAudio) {
				cells = cut
				r.separator = separator
			}
		}
		if cells != nil {
			return at, cells, true
		}
	}
	return 0, nil, false
}

// headerAbove takes the line above the first row for the header, if it names the columns and is not a title.
func (r *Reader) headerAbove(at int, cells []string) error {
	file := slices.IndexFunc(cells, namesAudio)
	if at > 0 {
		above, _ := r.lines.peek(at - 1)
		r.Columns = headings(above.text, r.separator)
	}
	r.lines.drop(at)
	// A data frame leaves its first column without a heading.
	if len(r.Columns) < len(cells) || slices.Contains(r.Columns[1:len(cells)], "") {
		return r.nameColumns(cells, file)
	}
	r.Columns[file] = "path"
	return nil
}

// ErrNoHeader is the error for a table whose numbers mean nothing without one.
var ErrNoHeader = errors.New("the table has no header to say what its numbers are: add a first line such as path,start,end,label")

// nameColumns makes the columns of a headerless table from its first row.
func (r *Reader) nameColumns(cells []string, file int) error {
	r.Form = Headerless
	r.Columns = make([]string, len(cells))
	var numbers int
	for i, cell := range cells {
		_, err := Seconds(cell)
		switch {
		case i == file:
			r.Columns[i] = "path"
		case err != nil, len(cells) == 2 && !strings.ContainsAny(cell, ".,:"):
			r.Columns[i] = fmt.Sprint("label_", i+1)
		default:
			numbers++ // one number beside words is a speaker or a duration
		}
	}
	if numbers > 1 {
		return ErrNoHeader
	}
	return nil
}

// The usual names of the columns that make a clip, the likeliest first.
var (
	PathColumns = []string{"audio_filepath", "path", "filepath", "file_path", "audio_path", "wav_path", "filename", "file_name", "wav_filename", "audio_file", "file", "audio", "wav", "clip"}
	TextColumns = []string{"text", "sentence", "transcript", "transcription"}
	// idColumns name a file without its extension, in a table that has no column of paths.
	idColumns = []string{"utt_id", "utterance_id", "audio_id", "file_id", "clip_id", "fname", "utt", "key", "id"}
)

// audioExtensions includes formats that cannot be decoded, so that their files
// are reported as skipped instead of being passed over in silence.
var audioExtensions = []string{".wav", ".wave", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".aif", ".aiff", ".wma", ".webm",
	".rf64", ".w64", ".aifc", ".caf", ".amr", ".mka", ".3gp", ".3ga"}

// IsAudio reports whether a name ends as an audio file's does.
func IsAudio(name string) bool {
	return slices.Contains(audioExtensions, strings.ToLower(path.Ext(name)))
}

// ColumnName is what a [Reader] calls the column under a heading.
func ColumnName(heading string) string {
	heading = strings.NewReplacer("-", " ", "\ufeff", "").Replace(strings.ToLower(heading))
	return strings.Join(strings.Fields(strings.TrimPrefix(heading, "#")), "_")
}

// Defining returns those of a table's columns that make its clips. The others only describe them.
func Defining(columns []string) (names []string) {
	for _, usual := range [][]string{PathColumns, TextColumns} {
		if name := firstOf(usual, columns); name != "" {
			names = append(names, name)
		}
	}
	times := TimesOf(columns)
	for _, c := range []TimeColumn{times.Start, times.End, times.Duration} {
		if c.Name != "" {
			names = append(names, c.Name)
		}
	}
	return names
}

func firstOf(names, columns []string) string {
	for _, name := range names {
		if slices.Contains(columns, name) {
			return name
		}
	}
	return ""
}
