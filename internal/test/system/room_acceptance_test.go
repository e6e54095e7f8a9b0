//go:build system && acceptance

package system

import (
	"strconv"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/room"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
)

// TestAcceptanceAMeasuredRoomScoresLikeTheRoom puts a real hall between a virtual speaker and microphone.
func TestAcceptanceAMeasuredRoomScoresLikeTheRoom(t *testing.T) {
	const rt60 = 0.74 // from reference/rooms.csv
	decoder, err := audio.Open(testenv.Data(t, "data/rooms/ranch-house-hall-1-a-closed.flac"))
	must.OK(t, err)
	defer decoder.Close()
	samples, err := decoder.ReadFloats(int(audio.Samples(room.MaxLength)))
	must.OK(t, err)
	known, err := room.NewResponse(samples)
	must.OK(t, err)
	s := virtualRoom(t, known, 0)
	measured := s.measureRoom(t.TempDir(), rt60, known.Clarity)

	run := func(more ...string) metrics.Results {
		args := []string{"bench", "--json", "--no-profile", "--out", t.TempDir(), "--keyword", "alexa",
			"--engine", "porcupine:setting=0.5", "microwakeword:setting=0.9", "openwakeword:setting=0.94",
			"--background", testenv.Data(t, "data/speech/test-other/1688/1688-142285-0003.flac"), "--positives"}
		for i := range 40 {
			args = append(args, testenv.Data(t, "data/keywords/alexa/"+strconv.Itoa(40+i)+".flac"))
		}
		return decode[metrics.Results](t, s.with(native(t)).run(t, append(args, more...)...))[0]
	}
	acoustic := run("--acoustic", "--speaker", "speaker", "--device", "mic")
	simulated := run("--rooms", measured.Response)
	if acoustic.Corpus.Keywords != 40 {
		t.Fatalf("the corpus is %+v", acoustic.Corpus)
	}
	hits := func(r metrics.Results, condition string) map[string]int {
		byEngine := map[string]int{}
		for _, c := range r.CurvesIn(condition) {
			byEngine[c.Engine] = c.Points[0].Hits
		}
		return byEngine
	}
	dry := hits(simulated, "clean")
	inRoom := hits(simulated, "room")
	var matters bool
	for engine, heard := range hits(acoustic, "clean") {
		t.Logf("%s: %d hits without the room, %d through it, and %d with its measurement", engine, dry[engine], heard, inRoom[engine])
		if difference := inRoom[engine] - heard; difference < -3 || difference > 3 {
			t.Error("want the last two within 3")
		}
		matters = matters || dry[engine]-heard > 6
	}
	if !matters {
		t.Error("the room costs no engine more than 6 hits, so agreement shows nothing")
	}
}
