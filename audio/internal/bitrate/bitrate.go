// Package bitrate guesses the length of a file from its size.
package bitrate

import (
	"path"
	"strings"

	"github.com/piwwbench/piwwbench/audio"
)

// usual holds the kilobits a second at which speech is usually saved.
// Plans depend on these, so a changed figure changes a stored run's segments.
var usual = map[string]int64{
	".mp3": 64, ".mp2": 128, ".wma": 64,
	".ogg": 64, ".oga": 64, ".opus": 32, ".spx": 24, ".webm": 64, ".weba": 64, ".mka": 64,
	".m4a": 96, ".m4b": 64, ".mp4": 96, ".aac": 96, ".3gp": 12, ".amr": 12,
}

// Samples guesses how many samples a file decodes to from its extension
// and its size in bytes, without opening it. The guess may be several times off.
// A file of unknown kind is taken for 16-bit mono at 16 kHz.
func Samples(name string, size int64) int64 {
	ext := strings.ToLower(path.Ext(name))
	if ext == ".flac" {
		return size * 7 / 8
	}
	if kilobits, ok := usual[ext]; ok {
		return size * (8 * audio.SampleRate / 1000) / kilobits
	}
	return size / 2
}
