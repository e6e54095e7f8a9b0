package roomfolder

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/room"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func measurement(t *testing.T) *room.Measurement {
	response, err := room.Simulated().Response(10)
	must.OK(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	noise := make([]int16, 64000)
	for i := range noise {
		noise[i] = int16(30 * random.NormFloat64())
	}
	return &room.Measurement{Response: response, Noise: noise}
}

func TestTheTopFolderServesBothFlags(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "kitchen")
	m := measurement(t)
	for range 2 {
		_, err := Folder(dir).Add(m)
		must.OK(t, err)
	}

	listed, err := dataset.Open(dir)
	must.OK(t, err)
	rooms, err := room.Open(t.Context(), []*dataset.Dataset{listed})
	must.OK(t, err)
	if rooms.Len() != 2 || len(rooms.Skipped) != 2 {
		t.Fatalf("%d rooms, and %v skipped", rooms.Len(), rooms.Skipped)
	}
	read, err := rooms.Response(0)
	must.OK(t, err)
	for i, tap := range read.Taps {
		if math.Abs(float64(tap-m.Taps[i])) > 1e-6 {
			t.Fatalf("tap %d is %g, want %g to 120 dB", i, tap, m.Taps[i])
		}
	}

	response := filepath.Join(Folder(dir).Responses(), "impulse-response-01.wav")
	for path, want := range map[string]int{dir: 2, Folder(dir).Noise(): 2, Folder(dir).Responses(): 0, response: 0} {
		noise, err := dataset.Find(path, dataset.Options{Role: dataset.Noise})
		must.OK(t, err)
		if len(noise.Clips) != want {
			t.Errorf("%s gives the noise %v, want %d clips", path, noise.Clips, want)
		}
	}
}

func TestAddReplacesNothing(t *testing.T) {
	folder := Folder(t.TempDir())
	must.OK(t, os.Mkdir(folder.Noise(), 0o755))
	own := filepath.Join(folder.Noise(), "noise-01.wav")
	must.OK(t, os.WriteFile(own, []byte("mine"), 0o644))
	files, err := folder.Add(measurement(t))
	must.OK(t, err)
	kept, err := os.ReadFile(own)
	must.OK(t, err)
	if string(kept) != "mine" || !strings.HasSuffix(files.Response, "-02.wav") || !strings.HasSuffix(files.Noise, "-02.wav") {
		t.Errorf("wrote %+v, and left %q", files, kept)
	}
}
