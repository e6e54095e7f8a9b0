package corpus

import (
	"slices"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

// wordEnd estimates where the word ends in a clean clip, in samples, or gives 0
// for a silent one. From the loudest quarter of a second it goes forward while
// the level stays near the word's and above the room's, bridging pauses that a
// phrase can hold. A tap on the phone is too short to be taken for the word.
func wordEnd(clip []int16) int {
	const (
		frame   = audio.SampleRate / 50
		loudest = 12 // frames
		pause   = 15
	)
	var energies []float64
	for _, l := range pcm.Levels(clip, frame) {
		energies = append(energies, l.Energy())
	}
	var at int
	var level float64
	for i := range energies {
		// The median of the stretch, which a click does not move.
		stretch := slices.Sorted(slices.Values(energies[i:min(i+loudest, len(energies))]))
		if middle := stretch[len(stretch)/2]; middle > level && (i == 0 || len(stretch) == loudest) {
			at, level = i+slices.Index(energies[i:], middle), middle
		}
	}
	if level == 0 {
		return 0
	}
	room := slices.Sorted(slices.Values(energies))[len(energies)/10]
	// 20 dB under the word or 6 dB over the room, whichever is higher, and still 6 dB under the word.
	threshold := min(max(level/100, 4*room), level/4)
	for i := at; i < len(energies) && i-at <= pause; i++ {
		if energies[i] > threshold {
			at = i
		}
	}
	return min(len(clip), (at+1)*frame)
}
