package catalog

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/download"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// tarOf has a file for each name, which holds that name, and any other members given.
func tarOf(t testing.TB, names []string, others ...tar.Header) []byte {
	var b bytes.Buffer
	packed := gzip.NewWriter(&b)
	w := tar.NewWriter(packed)
	must.OK(t, w.WriteHeader(&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "as GitHub has"}}))
	for _, name := range names {
		must.OK(t, w.WriteHeader(&tar.Header{Name: name, Size: int64(len(name))}))
		fmt.Fprint(w, name)
	}
	for _, h := range others {
		must.OK(t, w.WriteHeader(&h))
	}
	_ = w.Close() // which complains of a header that has no content
	must.OK(t, packed.Close())
	return b.Bytes()
}

func zipOf(t testing.TB, mode fs.FileMode, names ...string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range names {
		h := &zip.FileHeader{Name: name}
		h.SetMode(mode)
		f, err := w.CreateHeader(h)
		must.OK(t, err)
		fmt.Fprint(f, name)
	}
	must.OK(t, w.Close())
	return b.Bytes()
}

// A site is a mirror, and a home to install into.
type site struct {
	Options
	t        *testing.T
	dir      string
	requests atomic.Int32
}

func newSite(t *testing.T) *site {
	s := &site{t: t, dir: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		http.FileServer(http.Dir(s.dir)).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.Options = Options{Home: t.TempDir(), Mirror: server.URL + "/", Log: slog.New(slog.DiscardHandler), Progress: func(float64, time.Duration) {}}
	return s
}

// publish returns a miniature of an entry, pinned to the archives given.
func (s *site) publish(name string, archives ...[]byte) Entry {
	e, err := Lookup(name)
	must.OK(s.t, err)
	e.Unpacked, e.archives = 1000, e.archives[:len(archives)]
	for i, content := range archives {
		a := &e.archives[i]
		switch a.size = int64(len(content)); len(a.sum) {
		case 32:
			a.sum = fmt.Sprintf("%x", md5.Sum(content))
		case 64:
			a.sum = fmt.Sprintf("%x", sha256.Sum256(content))
		}
		must.OK(s.t, os.WriteFile(filepath.Join(s.dir, a.file), content, 0o644))
	}
	return e
}

func (s *site) get(entries ...Entry) (copies []Copy, err error) {
	err = Get(s.t.Context(), entries, s.Options, func(_ Entry, c Copy) { copies = append(copies, c) })
	return copies, err
}

func (s *site) wantRefusal(e Entry, want string) {
	s.t.Helper()
	if _, err := s.get(e); err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("got %v, want %q", err, want)
	}
	for _, name := range filesIn(s.t, s.Home) {
		if filepath.Dir(name) != "datasets/.downloads" {
			s.t.Errorf("%s was left after %q", name, want)
		}
	}
}

func filesIn(t *testing.T, dir string) (names []string) {
	must.OK(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && d.Name() != receiptName {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func listingSum(name, content string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%x  %s\n", sha256.Sum256([]byte(content)), name)))
}

func TestEachLayoutIsInstalledOnce(t *testing.T) {
	s := newSite(t)
	repository := tarOf(t, []string{"top/README.md", "top/audio/alexa/0.flac", "top/audio/smart mirror/a.wav", "top/audio/all.wav"},
		tar.Header{Name: "top/elsewhere", Typeflag: tar.TypeSymlink, Linkname: "audio"})
	alexa, mirror := s.publish("Alexa", repository), s.publish("smart mirror", repository)
	alexa.content, mirror.content = listingSum("0.flac", "top/audio/alexa/0.flac"), listingSum("a.wav", "top/audio/smart mirror/a.wav")
	entries := []Entry{alexa, alexa,
		s.publish("test-clean", tarOf(t, []string{"LibriSpeech/LICENSE.TXT", "./LibriSpeech/test-clean/1/2/1-2-0000.flac"}, tar.Header{Name: "./", Typeflag: tar.TypeDir})),
		s.publish("musan", tarOf(t, []string{"musan/noise/free-sound/n.wav", "musan/.DS_Store"})),
		s.publish("demand", zipOf(t, 0o644, "DKITCHEN/ch01.wav", "DKITCHEN/ch02.wav", "__MACOSX/DKITCHEN/ch01.wav"), zipOf(t, 0o644, "DLIVING/ch01.wav")),
		mirror,
	}
	want := []string{"alexa/0.flac", "demand/DKITCHEN/ch01.wav", "demand/DLIVING/ch01.wav", "librispeech-test-clean/LibriSpeech/LICENSE.TXT",
		"librispeech-test-clean/LibriSpeech/test-clean/1/2/1-2-0000.flac", "musan/noise/free-sound/n.wav", "smart-mirror/a.wav"}
	for range 2 {
		copies, err := s.get(entries...)
		must.OK(t, err)
		if diff := cmp.Diff(want, filesIn(t, disk.DatasetsDir(s.Home))); diff != "" || s.requests.Load() != 5 || len(copies) != 5 || !copies[0].Verified {
			t.Fatalf("after %d requests, got %+v: %s", s.requests.Load(), copies, diff)
		}
	}
	must.OK(t, os.Remove(filepath.Join(disk.DatasetsDir(s.Home), want[1])))
	if _, err := s.get(entries...); err == nil || !strings.Contains(err.Error(), "only 1 of its 2 files") {
		t.Errorf("got %v", err)
	}
}

func TestLooseFiles(t *testing.T) {
	s := newSite(t)
	e := s.publish("homes", []byte("one"), []byte("two"))
	second := filepath.Join(s.dir, e.archives[1].file)
	must.OK(t, os.WriteFile(second, []byte("another"), 0o644))
	s.wantRefusal(e, "not the pinned")

	must.OK(t, os.WriteFile(second, []byte("two"), 0o644))
	copies, err := s.get(e)
	must.OK(t, err)
	got, err := os.ReadFile(filepath.Join(copies[0].Dir, "Arroyo House Living Room Close A.wav"))
	must.OK(t, err)
	if string(got) != "two" || copies[0].Files != 2 || !copies[0].Verified {
		t.Errorf("got %q in %+v", got, copies[0])
	}
	if address := e.Addresses()[1]; !strings.HasSuffix(address, "/Arroyo%20House/Arroyo%20House%20Living%20Room%20Close%20A.wav") {
		t.Errorf("the address is %s", address)
	}
}

func TestBadArchivesLeaveNothing(t *testing.T) {
	good := []string{"musan/a.wav"}
	whole := tarOf(t, good)
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-6] ^= 1
	for _, c := range []struct {
		name    string
		archive []byte
		want    string
	}{
		{"musan", tarOf(t, []string{"musan/a.wav", "musan/../../b"}), "outside the folder"},
		{"musan", tarOf(t, []string{filepath.Join(t.TempDir(), "b")}), "outside the folder"},
		{"musan", tarOf(t, good, tar.Header{Name: "musan/l", Typeflag: tar.TypeSymlink, Linkname: ".."}), "a link or a device"},
		{"musan", tarOf(t, good, tar.Header{Name: "musan/l", Typeflag: tar.TypeLink, Linkname: good[0]}), "a link or a device"},
		{"musan", tarOf(t, good, tar.Header{Name: "musan/d", Typeflag: tar.TypeChar}), "a link or a device"},
		{"musan", tarOf(t, good, tar.Header{Name: "musan/big", Size: 1 << 40}), "over the limit of 1.0 GB"},
		{"musan", tarOf(t, append(good, good...)), "twice"},
		{"musan", whole[:len(whole)-20], "unexpected EOF"},
		{"musan", flipped, "invalid checksum"},
		{"musan", []byte("<html>Sign in to this network</html>"), "invalid header"},
		{"alexa", whole, "holds nothing of alexa"},
		{"alexa", tarOf(t, []string{"top/audio/alexa/0.flac"}), "its content has the checksum"},
		{"demand", zipOf(t, 0o644, "../ch01.wav"), "outside the folder"},
		{"demand", zipOf(t, fs.ModeSymlink, "A/ch01.wav"), "a link or a device"},
		{"demand", nil, "not a valid zip"},
	} {
		s := newSite(t)
		s.wantRefusal(s.publish(c.name, c.archive), c.want)
	}
}

func TestAWrongChecksum(t *testing.T) {
	for _, noVerify := range []bool{false, true} {
		s := newSite(t)
		s.publish("musan", tarOf(t, []string{"musan/b.wav"}))
		pinned := newSite(t).publish("musan", tarOf(t, []string{"musan/a.wav"}))
		s.wantRefusal(pinned, "not the pinned")

		// The kept download is replaced, unless it is to be used as it is.
		s.publish("musan", tarOf(t, []string{"musan/a.wav"}))
		s.NoVerify = noVerify
		_, err := s.get(pinned)
		must.OK(t, err)
		c := pinned.Copies(s.Home)[0]
		if got := filesIn(t, c.Dir); c.Verified == noVerify || len(got) != 1 || (got[0] == "b.wav") != noVerify {
			t.Errorf("with NoVerify %v, got %+v with %q", noVerify, c, got)
		}
	}
}

func TestFinishedDownloadsOutliveAFailure(t *testing.T) {
	s := newSite(t)
	archives := [][]byte{zipOf(t, 0o644, "DKITCHEN/ch01.wav"), zipOf(t, 0o644, "DLIVING/ch01.wav")}
	e := s.publish("demand", archives...)
	must.OK(t, os.Remove(filepath.Join(s.dir, "DLIVING_16k.zip")))
	s.wantRefusal(e, "404 Not Found")
	copies, err := s.get(s.publish("demand", archives...))
	if must.OK(t, err); s.requests.Load() != 3 || copies[0].Files != 2 {
		t.Errorf("after %d requests, got %+v", s.requests.Load(), copies)
	}
}

func TestAnInterruptionLeavesNothing(t *testing.T) {
	s := newSite(t)
	e := s.publish("demand", zipOf(t, 0o644, "A/ch01.wav", "B/ch01.wav"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := e
	interrupted.place = func(member string) string {
		if member == "B/ch01.wav" {
			cancel()
			s.wantBusy(e)
		}
		return member
	}
	err := Get(ctx, []Entry{interrupted}, s.Options, nil)
	if got := filesIn(t, s.Home); !errors.Is(err, context.Canceled) || !cmp.Equal(got, []string{"datasets/.downloads/DKITCHEN_16k.zip"}) {
		t.Fatalf("got %v with %q", err, got)
	}
	if _, err := s.get(e); err != nil || s.requests.Load() != 1 {
		t.Errorf("got %v after %d requests", err, s.requests.Load())
	}
}

func (s *site) wantBusy(e Entry) {
	if _, err := s.get(e); err == nil || !strings.Contains(err.Error(), "is at work") {
		s.t.Errorf("a second run got %v", err)
	}
}

func TestRefusalsComeBeforeAnyDownload(t *testing.T) {
	s := newSite(t)
	e := s.publish("musan", tarOf(t, []string{"musan/a.wav"}))
	huge := e
	huge.Unpacked = 1 << 60
	s.wantRefusal(huge, "this needs about 1.2 EB")
	must.OK(t, os.MkdirAll(filepath.Join(disk.DatasetsDir(s.Home), "musan", "mine"), 0o755))
	if s.wantRefusal(e, "is in the way"); s.requests.Load() != 0 {
		t.Error("something was downloaded")
	}
}

func TestFromAndTo(t *testing.T) {
	s := newSite(t)
	e := s.publish("musan", tarOf(t, []string{"musan/a.wav"}))
	s.From = t.TempDir()
	s.wantRefusal(e, "no musan.tar.gz in")
	s.From, s.To = s.dir, t.TempDir()
	copies, err := s.get(e)
	must.OK(t, err)
	if !cmp.Equal(copies, e.Copies(s.Home)) || copies[0].Dir != filepath.Join(s.To, "musan") || s.requests.Load() != 0 || len(filesIn(t, s.dir)) != 1 {
		t.Errorf("got %+v, and listed %+v", copies, e.Copies(s.Home))
	}
}

func TestThePinFitsTheRealKeyword(t *testing.T) {
	dir := testenv.Data(t, "data/keywords/alexa")
	e, err := Lookup("alexa")
	must.OK(t, err)
	must.OK(t, e.verifyContent(dir, filesIn(t, dir)))
}

func FuzzMember(f *testing.F) {
	for _, name := range []string{"a/b", "../a", "/a", "musan/../../a", "a/../musan/ch01.wav", "ch01.wav", "t/audio/alexa/..", "musan//a"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		if _, err := w.Create(name); errors.Join(err, w.Close()) != nil {
			return // no archive can hold that name
		}
		for _, e := range All() {
			u := download.Unpacker{Place: func(member string) string {
				if to := e.place(member); to != "" && !filepath.IsLocal(to) {
					t.Errorf("%s would put %q at %q", e.Name, name, to)
				}
				return ""
			}}
			_ = u.Unpack(bytes.NewReader(archive.Bytes()), "a.zip", int64(archive.Len()))
		}
	})
}
