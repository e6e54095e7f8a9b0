package capture_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/capture"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

var (
	engine = capture.Engine{Label: "e", Setting: 0.5}
	night  = time.Date(2026, 3, 14, 2, 0, 0, 0, time.UTC)
	clip   = slices.Repeat([]int16{900, -900}, 2*audio.SampleRate)
)

func writer(t *testing.T, dir string, keep int) *capture.Writer {
	w, err := capture.NewWriter(dir, keep)
	must.OK(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

// save returns the name that a clip has unless another is from the same second.
func save(t *testing.T, w *capture.Writer, second int, fired bool) string {
	at := night.Add(time.Duration(second) * time.Second)
	must.OK(t, w.Save(capture.Event{Time: at, Mark: 3, Engines: []capture.Hearing{{Engine: engine, Fired: fired}}}, clip))
	return at.Format("20060102T150405Z.wav")
}

// shown has the second and the label of each clip.
func shown(t *testing.T, f capture.Folder) string {
	c, err := f.Read()
	must.OK(t, err)
	var words []string
	for _, e := range c.Events {
		if e.HasClip {
			words = append(words, strings.TrimSuffix(e.File[13:], ".wav")+string(e.Label))
		}
	}
	return strings.Join(words, " ")
}

func want(t *testing.T, f capture.Folder, clips string) {
	t.Helper()
	if got := shown(t, f); got != clips {
		t.Errorf("got %q, want %q", got, clips)
	}
}

func TestPruningTakesOnlyItsOwnClipsWithoutALabel(t *testing.T) {
	dir := t.TempDir()
	others := map[string]int{"mine.wav": 100, "20260101T000000Z.wav.bak": 100, "20260101T000001Z.wav": 2 << 20}
	for name, size := range others {
		must.OK(t, os.WriteFile(filepath.Join(dir, name), make([]byte, size), 0o644))
	}
	// As the first release saved it.
	must.OK(t, audio.SaveWAV(filepath.Join(dir, "20260101T000059Z.wav"), clip, 0o644))
	w := writer(t, dir, 2)
	must.OK(t, w.SetLabel(save(t, w, 9, true), capture.Unsure))
	want(t, w.Folder, "59Z 09Zunsure")
	// A clock that is set back must not make the newest clip the oldest.
	gone := save(t, w, 8, true)
	save(t, w, 2, true)
	save(t, w, 2, true)
	want(t, w.Folder, "09Zunsure 02Z 02Z-2")
	if err := w.SetLabel(gone, capture.Word); !errors.Is(err, capture.ErrGone) {
		t.Errorf("labelling a pruned clip gave %v", err)
	}
	for name := range others {
		must.Read(t, dir, name)
	}
}

func TestALabelDoesNotMoveAnOldClip(t *testing.T) {
	f := capture.Folder(t.TempDir())
	for _, name := range []string{"20260101T000001Z.wav", "20260101T000002Z.wav"} {
		must.OK(t, audio.SaveWAV(filepath.Join(string(f), name), clip, 0o644))
	}
	must.OK(t, f.SetLabel("20260101T000001Z.wav", capture.Word))
	want(t, f, "01Zword 02Z")
}

func TestCloseCallsDoNotPushOutDetections(t *testing.T) {
	w := writer(t, t.TempDir(), 4)
	for second := range 10 {
		save(t, w, second, second < 3)
	}
	want(t, w.Folder, "01Z 02Z 08Z 09Z")
}

func TestLabelsAndHoursOutlastAWatchThatKeepsWriting(t *testing.T) {
	dir := t.TempDir()
	w := writer(t, dir, 20)
	var files []string
	for second := range 20 {
		files = append(files, save(t, w, second, true))
	}
	if _, err := capture.NewWriter(dir, 1); err == nil {
		t.Error("two watches save into one folder")
	}
	var pages sync.WaitGroup
	for _, file := range files {
		pages.Go(func() { must.OK(t, capture.Folder(dir).SetLabel(file, capture.NotWord)) })
	}
	for range 600 {
		w.Count(engine, 6, 0)
		must.OK(t, w.Flush())
	}
	pages.Wait()
	must.OK(t, w.Delete(files[0]))
	must.OK(t, w.Close())

	w = writer(t, dir, 1)
	w.Count(engine, 3600, 1)
	save(t, w, 30, true)
	c, err := w.Read()
	must.OK(t, err)
	if got := strings.Count(shown(t, w.Folder), "not-word"); got != 19 || c.Event(files[0]).Label != capture.NotWord || len(c.Listened) != 1 || c.Listened[0].Seconds != 7200 {
		t.Errorf("%d labels, and %+v", got, c.Listened)
	}
	if lines := bytes.Count(must.Read(t, dir, capture.Manifest), []byte("\n")); lines > 200 {
		t.Errorf("the manifest has grown to %d lines", lines)
	}
}

func TestAPowerCutLosesOnlyWhatWasBeingWritten(t *testing.T) {
	dir := t.TempDir()
	w := writer(t, dir, 5)
	first := save(t, w, 1, true)
	save(t, w, 2, true)
	must.OK(t, w.Close())
	text := must.Read(t, dir, capture.Manifest)
	half := filepath.Join(dir, ".20260314T020003Z.wav123")
	must.OK(t, errors.Join(os.WriteFile(filepath.Join(dir, capture.Manifest), text[:len(text)-20], 0o600), os.WriteFile(half, nil, 0o600)))

	w = writer(t, dir, 5)
	must.OK(t, w.SetLabel(first, capture.Word))
	want(t, w.Folder, "02Z 01Zword")
	if _, err := os.Stat(half); err == nil {
		t.Error("half a clip is left, where nobody can delete it")
	}
}

func TestExport(t *testing.T) {
	w, out := writer(t, t.TempDir(), 9), filepath.Join(t.TempDir(), "training")
	if _, err := w.Export(out); err == nil {
		t.Error("an export of nothing succeeded")
	}
	lengths := map[string]int64{}
	for second, label := range []capture.Label{capture.Word, capture.NotWord, capture.Unsure} {
		must.OK(t, w.SetLabel(save(t, w, second, true), label))
	}
	_, err := w.Export(out)
	must.OK(t, err)
	files, _ := filepath.Glob(out + "/*/*")
	for _, file := range files {
		lengths[filepath.Base(filepath.Dir(file))] = int64(len(must.Read(t, file))) / 2 / audio.SampleRate
	}
	if len(files) != 2 || lengths[capture.Positive] != 2 || lengths[capture.Negative] != 4 {
		t.Errorf("got %q, of %v seconds", files, lengths)
	}
	if _, err := w.Export(out); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("a second export gave %v", err)
	}
}

func TestFormat1KeepsOpening(t *testing.T) {
	want(t, "../../testdata/captures-format-1", "00Z 01Zword 02Znot-word 04Zunsure")
	_, err := capture.Read(fstest.MapFS{capture.Manifest: {Data: []byte(`{"format": 2, "event": 1}`)}}, ".")
	if err == nil || !strings.Contains(err.Error(), "from a newer piwwbench") {
		t.Errorf("format 2 gave %v", err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(must.Read(f, "../../testdata/captures-format-1", capture.Manifest))
	f.Add([]byte(`{"format":1,"event":{"file":"../secret.wav"}}` + "\n" + `{"change":{"file":"/etc/passwd","deleted":true}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := capture.Read(fstest.MapFS{capture.Manifest: {Data: text}}, ".")
		for i := 0; err == nil && i < len(c.Events); i++ {
			if _, isClip := capture.TimeOf(c.Events[i].File); !isClip {
				t.Errorf("%q is taken for a clip", c.Events[i].File)
			}
		}
	})
}

func TestAnOldCopyOfCollectedTotalsLosesNoHours(t *testing.T) {
	dir := t.TempDir()
	w := writer(t, dir, 1)
	folder := fstest.MapFS{}
	for _, name := range []string{capture.Manifest, "captures.kitchen.jsonl"} {
		w.Count(engine, 3600, 1)
		must.OK(t, w.Flush())
		folder[name] = &fstest.MapFile{Data: must.Read(t, dir, capture.Manifest)}
	}
	c, err := capture.Read(folder, ".")
	must.OK(t, err)
	if len(c.Listened) != 1 || c.Listened[0].Seconds != 7200 || c.Listened[0].Events != 2 {
		t.Errorf("got %+v, want two hours and two events", c.Listened)
	}
}
