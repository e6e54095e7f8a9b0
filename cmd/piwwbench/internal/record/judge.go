package record

import (
	"fmt"
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/harness/watch"
)

const (
	frameLength = audio.SampleRate / 50
	// edgeFrames is how much of each end of a take must be free of the word.
	edgeFrames = 4
	// quietDB is the least level of the loudest frame, relative to full scale.
	quietDB = -45
	// A word rises at least aboveRoomDB over the room. Sound more than
	// belowWordDB under the word is breath or echo.
	aboveRoomDB, belowWordDB = 10, 20
)

// judge returns what is wrong with a take and what to do about it, or "".
func judge(samples []int16) string {
	var whole watch.Level
	whole.Add(samples)
	var levels []float64
	for _, frame := range pcm.Levels(samples[:len(samples)-len(samples)%frameLength], frameLength) {
		levels = append(levels, frame.RMS())
	}
	sorted := slices.Sorted(slices.Values(levels))
	room, word := sorted[len(sorted)/10], sorted[len(sorted)-1]
	// One loud frame is a click, so it takes most of an edge.
	holdsWord := func(edge []float64) bool {
		return slices.Sorted(slices.Values(edge))[1] > max(room+aboveRoomDB, word-belowWordDB)
	}
	switch {
	case whole.Flat():
		return "silent: is the microphone muted, or is this the wrong --device or --channel?"
	case whole.Clipping():
		return "clipped: move back, or lower the microphone's gain"
	case word < quietDB && word < room+aboveRoomDB:
		// A quiet word that stands out from the room is kept: refusing it would flatter every engine.
		return fmt.Sprintf("very quiet (%.0f dBFS): speak up, move closer, or raise the microphone's gain", word)
	case word < room+aboveRoomDB:
		return "no louder than the room: speak up, or move closer"
	case holdsWord(levels[:edgeFrames]):
		return "cut off at the start: wait for the prompt"
	case holdsWord(levels[len(levels)-edgeFrames:]):
		return "cut off at the end: speak sooner, or raise --length"
	}
	return ""
}
