//go:build system

package system

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// connect carries what one sink plays into another, late by at least delay.
func (s *sound) connect(speaker, microphone string, delay time.Duration) {
	format := []string{"--raw", "--rate=16000", "--channels=1", "--format=s16le", "--latency-msec=500", "-d"}
	r, w, err := os.Pipe()
	must.OK(s.t, err)
	defer w.Close()
	s.t.Cleanup(func() { _ = r.Close() })
	record, play := s.program("parec").command(s.t, append(format, speaker+".monitor")...), s.program("pacat").command(s.t, append(format, microphone)...)
	record.Stdout, play.Stdin = w, io.MultiReader(bytes.NewReader(make([]byte, 2*audio.Samples(delay))), r)
	start(s.t, record)
	start(s.t, play)
}

func benchArgs(t *testing.T, keywords int, out string, more ...string) []string {
	args := []string{"bench", "--json", "--no-profile", "--out", out, "--keyword", "alexa",
		"--engine", "porcupine:setting=0.5", "snowboy:setting=0.5",
		"--background", testenv.Data(t, "data/speech/test-other/1688/1688-142285-0003.flac"), "--positives"}
	for i := range keywords {
		args = append(args, testenv.Data(t, "data/keywords/alexa/"+strconv.Itoa(10+i)+".flac"))
	}
	return append(args, more...)
}

func TestAcousticRunScoresLikeFiles(t *testing.T) {
	t.Parallel()
	s := pulseAudio(t, sink("speaker", "rate=48000", "channels=2"), sink("mic"))
	// Left uncorrected, this delay would put most detections outside their windows.
	s.connect("speaker", "mic", 2000*time.Millisecond)
	files := decode[metrics.Results](t, native(t).run(t, benchArgs(t, 10, t.TempDir())...))[0]
	room := decode[metrics.Results](t, s.with(native(t)).run(t, benchArgs(t, 10, t.TempDir(), "--acoustic", "--speaker", "speaker", "--device", "mic")...))[0]
	if room.Options.Room == "" || room.Corpus.Keywords != 10 || len(room.Curves) != 2 {
		t.Fatalf("the results are %+v", room)
	}
	hits := map[string]int{}
	for _, c := range files.Curves {
		hits[c.Engine] = c.Points[0].Hits
	}
	for _, c := range room.Curves {
		got, want := c.Points[0].Hits, hits[c.Engine]
		t.Logf("%s: %d hits through the room, and %d from files", c.Engine, got, want)
		if want < 7 || got < want-2 || got > want+2 {
			t.Error("want at least 7 from files, and the room within 2 of that")
		}
	}
}

func TestAcousticRunWithoutAMarker(t *testing.T) {
	t.Parallel()
	s, out := pulseAudio(t, sink("speaker"), sink("mic")), t.TempDir()
	// The microphone hears people, and not the speaker.
	start(t, s.program("paplay").command(t, "-d", "mic", alexa(t, 3, "repeat", "10")))
	s.with(native(t)).wantRefusal(t, "no marker was heard", benchArgs(t, 1, out, "--acoustic", "--speaker", "speaker", "--device", "mic")...)
	if _, err := os.Stat(filepath.Join(out, store.ResultsFile)); err == nil {
		t.Error("results were written")
	}
}
