package mic

import (
	"errors"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/audio/room"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// reverberate plays audio in a room, with a peak of a quarter of full scale.
func reverberate(dry []int16, response *room.Response) []int16 {
	wet := new(room.Convolver).Convolve(dry, response.Taps)[:len(dry)]
	peak := max(slices.Max(wet), -slices.Min(wet))
	heard := make([]int16, len(wet))
	for i, v := range wet {
		heard[i] = pcm.Quantize(v * 8192 / peak)
	}
	return heard
}

func TestMarkersInMeasuredRooms(t *testing.T) {
	set, err := dataset.Open(testenv.Data(t, "data/rooms"))
	must.OK(t, err)
	rooms, err := room.Open(t.Context(), []*dataset.Dataset{set})
	must.OK(t, err)
	const delay = 777
	played := joined(t, sample.Folder("background"), 3*second)
	dry := slices.Concat(make([]int16, delay), all(t, frame(audio.FromSamples(played))), make([]int16, 2*second))
	start := delay + int(audio.Samples(lead+gap)) + markerLength
	for i := range rooms.Len() {
		response, err := rooms.Response(i)
		must.OK(t, err)
		heard := noise(30)(drift(100)(reverberate(dry, response)))
		got, err := align(int64(len(played)), blocks(heard))
		if err != nil {
			t.Errorf("room %d, with a C50 of %.1f dB: %v", i, response.Clarity, err)
			continue
		}
		// The first strong arrival is an early reflection where the direct sound is weak.
		var inPlace bool
		for at := start - second/200; at <= start+early; at++ {
			inPlace = inPlace || slices.Equal(got, heard[at:][:len(played)])
		}
		if !inPlace {
			t.Errorf("room %d: the cut is not within 50 ms of the audio's start", i)
		}
		// Only the rooms that could hide a marker are worth the time of the faults.
		if response.Clarity > 6 {
			continue
		}
		if _, err := align(int64(len(played)), blocks(splice(3*second, 320, 0)(heard))); !errors.Is(err, ErrLostAudio) {
			t.Errorf("room %d, with 20 ms dropped: got %v", i, err)
		}
		if _, err := align(int64(len(played)), blocks(splice(3*second, 4*second, 4*second)(heard))); err == nil {
			t.Errorf("room %d: a microphone that was muted halfway went unnoticed", i)
		}
	}
}
