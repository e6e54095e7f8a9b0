package table

import (
	"slices"
	"strings"
)

// The usual names of the columns that make a clip, the likeliest first.
var (
	PathColumns  = []string{"audio_filepath", "path", "filepath", "file_path", "audio_path", "wav_path", "filename", "file_name", "wav_filename", "audio_file", "file", "audio", "wav", "clip"}
	TextColumns  = []string{"text", "sentence", "transcript", "transcription"}
	StartColumns = []string{"start", "start_time", "start_seconds", "offset"}
	EndColumns   = []string{"end", "end_time", "end_seconds"}
)

// DurationColumn is in seconds.
const DurationColumn = "duration"

// ColumnName is what a [Reader] calls the column under a heading.
func ColumnName(heading string) string {
	heading = strings.NewReplacer("-", " ", "\ufeff", "").Replace(strings.ToLower(heading))
	return strings.Join(strings.Fields(strings.TrimPrefix(heading, "#")), "_")
}

// Defining returns those of a table's columns that make its clips. The others only describe them.
func Defining(columns []string) (names []string) {
	for _, usual := range [][]string{PathColumns, TextColumns, StartColumns, EndColumns, {DurationColumn}} {
		if name := firstOf(usual, columns); name != "" {
			names = append(names, name)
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
