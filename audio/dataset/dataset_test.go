package dataset_test

import (
	"crypto/md5"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

func paths(d *dataset.Dataset) (names []string) {
	for _, c := range d.Clips {
		names = append(names, c.Path)
	}
	return names
}

func TestListing(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{
		"set/b.wav", "set/A.FLAC", "set/a/z.Wav", "set/a-b.mp3", "set/dir.wav/c.wav", "set/\xff.wav", "set/notes.txt",
		"set/._b.wav", "set/.git/x.wav", "set/__MACOSX/x.wav", "neighbour/n.wav", "far/outside/o.wav", "far/other.wav",
	} {
		must.OK(t, os.MkdirAll(filepath.Dir(name), 0o755))
		must.OK(t, os.WriteFile(name, nil, 0o644))
	}
	for link, target := range map[string]string{
		"set/linked": "../far/outside", "set/link.wav": "../neighbour/n.wav", "set/gone.wav": "nowhere", "set/self.wav": "self.wav",
		"set/a/loop": "..", "set/here": ".", "set/up": "..", "far/outside/up": "..", "far/outside/back": "../../set",
	} {
		must.OK(t, os.Symlink(target, link))
	}
	d, err := dataset.Open("set/")
	must.OK(t, err)
	want := []string{"A.FLAC", "a-b.mp3", "a/z.Wav", "b.wav", "dir.wav/c.wav", "link.wav", "linked/o.wav", "\xff.wav"}
	if diff := cmp.Diff(want, paths(d)); diff != "" {
		t.Error(diff)
	}
	skipped := []dataset.Skipped{
		{File: "set/gone.wav", Reason: "no such file or directory"},
		{File: "set/self.wav", Reason: "too many levels of symbolic links"},
	}
	if diff := cmp.Diff(skipped, d.Skipped); diff != "" {
		t.Error(diff)
	}

	d, err = dataset.Open("set/notes.txt")
	must.OK(t, err)
	if len(d.Clips) != 1 || d.File(d.Clips[0]) != "set/notes.txt" {
		t.Errorf("a single file is listed as %q", paths(d))
	}
	if _, err := dataset.Open("missing"); !errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), "missing") != 1 {
		t.Errorf("a missing folder gives %v", err)
	}
}

func TestHashIsOfPathsAndSizes(t *testing.T) {
	hash := func(name, path, content string) string {
		d, err := dataset.FromFS(name, fstest.MapFS{path: {Data: []byte(content)}})
		must.OK(t, err)
		return d.Hash()
	}
	base := hash("x", "a.wav", "12")
	if base != hash("y", "a.wav", "34") || base == hash("x", "b.wav", "12") || base == hash("x", "a.wav", "123") {
		t.Error("the hash should follow paths and sizes, and nothing else")
	}
}

func TestLoad(t *testing.T) {
	for length, want := range map[time.Duration]string{0: "no audio", time.Second: "", time.Second + time.Millisecond: "limit of 1 s"} {
		f, err := os.Create(filepath.Join(t.TempDir(), "clip.wav"))
		must.OK(t, err)
		must.OK(t, errors.Join(audio.WriteWAV(f, audio.Silence(length)), f.Close()))
		d, err := dataset.Open(f.Name())
		must.OK(t, err)
		samples, err := d.Load(d.Clips[0], time.Second)
		if want == "" && (err != nil || len(samples) != 16000) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%v: %d samples and error %v, want %q", length, len(samples), err, want)
		}
	}
}

// Each clip must match the MD5 of the samples that its encoder stored in it.
func TestRealKeywordsDecode(t *testing.T) {
	d, err := dataset.Open(testenv.Data(t, "data/keywords/alexa"))
	must.OK(t, err)
	if len(d.Clips) != 329 || len(d.Skipped) != 0 {
		t.Errorf("%d clips and %d skipped, want 329 and 0", len(d.Clips), len(d.Skipped))
	}
	for _, c := range d.Clips {
		file, err := fs.ReadFile(d.FS, c.Path)
		must.OK(t, err)
		samples, err := d.Load(c, time.Minute)
		if err != nil || md5.Sum(pcm.Bytes(samples)) != [16]byte(file[26:42]) {
			t.Errorf("%s does not decode to its checksum (error %v)", c.Path, err)
		}
	}
}
