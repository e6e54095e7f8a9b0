package table

import (
	"path"
	"slices"
	"strings"
)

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
