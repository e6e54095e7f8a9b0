package decode_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// encode has ffmpeg save a file under each of "OPTIONS NAME", and returns the paths.
func encode(t *testing.T, file []byte, forms ...string) (paths []string) {
	t.Helper()
	dir, command := t.TempDir(), "ffmpeg -v error -i -"
	for _, form := range forms {
		at := strings.LastIndexByte(form, ' ') + 1
		paths = append(paths, filepath.Join(dir, form[at:]))
		command += " " + form[:at] + paths[len(paths)-1]
	}
	pipe(t, file, command)
	return paths
}

func wantError(t *testing.T, name string, file []byte, want string) {
	t.Helper()
	if _, err := decodeAll(file); err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: error %v, want %q", name, err, want)
	}
}

// Stored runs hold hashes of decoded audio, and shards from different machines must agree on them.
// This test runs no other program, so that it can run under an emulator.
func TestSamplesAreTheSameEverywhere(t *testing.T) {
	for name, want := range map[string]string{
		"mono48.mp3":   "6108d7406f4e78cc",
		"stereo44.mp3": "81aaec75506bce08",
		"mono16.mp3":   "1f34e1a8c428c7b8",
		"stereo8.mp3":  "845a95f956bbbe0e",
		"mono24.mp2":   "7cc776f3bf76168d",
		"stereo44.ogg": "2d99ef994f3eb737",
		"mono16.ogg":   "00a52fa389939030",
	} {
		if got := pcm.Hash(mustDecode(t, must.Read(t, "../testdata", name)))[:16]; got != want {
			t.Errorf("%s: hash %s, want %s; on %s, see cross/go.sh for the build flags", name, got, want, runtime.GOARCH)
		}
	}
	for rate, want := range map[uint32]string{8000: "03b1f7851c5ebc20", 44100: "b1d09aad7652b4f5", 44101: "ee7688158ae08d1f", 48000: "53115861e2eae26f"} {
		if got := pcm.Hash(mustDecode(t, wavOf(rate, hiss(50_000))))[:16]; got != want {
			t.Errorf("WAV at %d Hz: hash %s, want %s", rate, got, want)
		}
	}
}

func TestLossyFormatsAgreeWithFFmpeg(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/*.[mo][pg][23g]")
	// Long enough for an index with many marks.
	paths = append(paths, encode(t, wavOf(16000, hiss(100_003)),
		"-ar 32000 -q:a 5 vbr.mp3", "-ar 24000 -ac 2 -b:a 8k lean.mp3", "-ar 11025 -write_xing 0 bare.mp3",
		"-q:a 9 dense.ogg", "-ac 6 -page_duration 1 six.ogg")...)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			file := must.Read(t, path)
			sample := "pcm_s16le" // MP3 is decoded to 16 bits, and so clips before it is mixed
			if filepath.Ext(path) == ".ogg" {
				sample = "pcm_f32le"
			}
			got, want := mustDecode(t, file), mustDecode(t, pipe(t, nil, "ffmpeg -v error -i "+path+" -c:a "+sample+" -f wav -"))
			if len(got) != len(want) {
				t.Fatalf("%d samples, want %d", len(got), len(want))
			}
			for i := range want {
				if math.Abs(float64(got[i])-float64(want[i])) > 3 {
					t.Fatalf("sample %d is %d, want %d", i, got[i], want[i])
				}
			}
			checkSeeks(t, file)
		})
	}
}

// There the page's position trims the end, though it is also the first.
func TestVorbisOfOnePage(t *testing.T) {
	if got := mustDecode(t, pipe(t, wavOf(16000, hiss(4800)), "sox -t wav - -t ogg -")); len(got) != 4800 {
		t.Errorf("%d samples, want 4800", len(got))
	}
}

func id3(body []byte) []byte {
	n := len(body)
	return pack("ID3\x04\x00\x00", []byte{0, byte(n >> 14), byte(n >> 7 & 127), byte(n & 127)}, body)
}

// In mono48.mp3, every frame has this size, and the first holds the encoder's information.
const frameSize = 192

func mp3Frames(t *testing.T) []byte {
	file := must.Read(t, "../testdata/mono48.mp3")
	return file[bytes.IndexByte(file, 0xff):]
}

func TestTagsAndJunkChangeNothing(t *testing.T) {
	mp3, ogg := mp3Frames(t), must.Read(t, "../testdata/mono16.ogg")
	// Cover art can hold anything, even frames.
	art := slices.Concat(pcm.Bytes(hiss(50_000)), mp3)
	v1 := pack("TAG", bytes.Repeat([]byte{0xff}, 125))
	ape := func(flags uint32) []byte {
		return pack("APETAGEX", uint32(2000), uint32(len(art)+32), uint32(1), flags, uint64(0))
	}
	for name, test := range map[string]struct{ file, plain []byte }{
		"ID3v2":       {pack(id3(art), mp3), mp3},
		"two ID3v2":   {pack(id3(art), id3(nil), mp3), mp3},
		"ID3v2 last":  {pack(mp3, id3(art)), mp3},
		"ID3v1":       {pack(mp3, v1), mp3},
		"APE":         {pack(mp3, ape(0xa0000000), art, ape(0x80000000), v1), mp3},
		"APE footer":  {pack(mp3, art, ape(0)), mp3},
		"lyrics":      {pack(mp3, "LYRICSBEGININD0000210000022LYRICS200", v1), mp3},
		"padding":     {pack(id3(nil), make([]byte, 3000), mp3, make([]byte, 3000)), mp3},
		"junk":        {pack(hiss(10_000), mp3[:4], "junk", mp3), mp3},
		"ID3 and Ogg": {pack(id3(art), ogg, v1), ogg},
	} {
		if got, err := decodeAll(test.file); err != nil || !slices.Equal(got, mustDecode(t, test.plain)) {
			t.Errorf("%s: the samples differ (error %v)", name, err)
		}
	}
}

func TestVorbisWithCoverArt(t *testing.T) {
	tags := filepath.Join(t.TempDir(), "tags")
	if err := os.WriteFile(tags, []byte(";FFMETADATA1\nMETADATA_BLOCK_PICTURE_="+strings.Repeat("A", 200_000)), 0o644); err != nil {
		t.Fatal(err)
	}
	plain := must.Read(t, "../testdata/mono16.ogg")
	file := pipe(t, plain, "ffmpeg -v error -i - -i "+tags+" -map_metadata 1 -c copy -f ogg -")
	if len(file) < 200_000 || !slices.Equal(mustDecode(t, file), mustDecode(t, plain)) {
		t.Errorf("the samples of %d bytes differ", len(file))
	}
}

func TestCutAndJoinedMP3(t *testing.T) {
	mp3 := mp3Frames(t)
	frames := len(mp3)/frameSize - 1
	for name, test := range map[string]struct {
		file []byte
		want int // at 48 kHz
	}{
		"cut from the front": {mp3[10*frameSize+7:], (frames - 10) * 1152},
		"joined":             {pack(mp3, "TAG", make([]byte, 125), id3(nil), mp3), (2*frames+1)*1152 - 1105},
	} {
		if got := len(mustDecode(t, test.file)); got != (test.want+2)/3 {
			t.Errorf("%s: %d samples, want %d", name, got, (test.want+2)/3)
		}
		checkSeeks(t, test.file)
	}
}

func TestBadLossyFiles(t *testing.T) {
	mp3, ogg := mp3Frames(t), must.Read(t, "../testdata/mono16.ogg")
	last := bytes.LastIndex(ogg, []byte("OggS"))
	penultimate := bytes.LastIndex(ogg[:last], []byte("OggS"))
	book := bytes.Index(ogg, []byte("BCV"))
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"random":            {pcm.Bytes(hiss(500_000)), "not an audio file"},
		"zeros":             {make([]byte, 100_000), "not an audio file"},
		"ones":              {bytes.Repeat([]byte{0xff}, 100_000), "not an audio file"},
		"UTF-16":            {pack("\xff\xfe", bytes.Repeat([]byte("a\x00"), 5000)), "not an audio file"},
		"one header":        {pack(mp3[:4], hiss(5000)), "not an audio file"},
		"playlist":          {[]byte("#EXTM3U\n#EXTINF:1,\n../testdata/mono48.mp3\n"), "not an audio file"},
		"concat script":     {[]byte("ffconcat version 1.0\nfile ../testdata/mono48.mp3\n"), "not an audio file"},
		"only a tag":        {id3([]byte("title")), "truncated"},
		"MP3 bad frame":     {patch(mp3, 21*frameSize+6, 0xff, 0xff, 0xff, 0xff), "decoding MP3 at 0.5 s"},
		"Ogg header":        {ogg[:40], "truncated"},
		"Ogg damaged":       {patch(ogg, last-20, 1, 2, 3), "checksum"},
		"Ogg page lost":     {pack(ogg[:penultimate], ogg[last:]), "a page is missing"},
		"Vorbis rate":       {decode.SealOgg(patch(ogg, 40, 0xff, 0xff, 0xff, 0xff)), "sample rate"},
		"Vorbis channels":   {decode.SealOgg(patch(ogg, 39, 255)), "channels"},
		"Vorbis blocks":     {decode.SealOgg(patch(ogg, 56, 0xff)), "blocks"},
		"Vorbis huge book":  {decode.SealOgg(patch(ogg, book+3, 0xff, 0xff, 0xff, 0xff, 0xff)), "limit"},
		"Vorbis empty book": {decode.SealOgg(patch(ogg, book+5, 0, 0, 0)), "malformed"},
	} {
		wantError(t, name, test.file, test.want)
	}
}

type countedFile struct {
	*os.File
	bytes int
}

func (f *countedFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	f.bytes += n
	return n, err
}

func TestReopeningReadsLittleUntilTheFileChanges(t *testing.T) {
	for _, path := range encode(t, wavOf(48000, hiss(1_000_000)), "-b:a 320k -compression_level 9 long.mp3", "-q:a 10 long.ogg") {
		open := func() (samples int64, bytes int) {
			f, err := os.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer f.Close()
			counted := &countedFile{File: f}
			dec, err := decode.New(counted)
			if err != nil {
				t.Fatal(err)
			}
			samples, _ = dec.Length()
			if err := dec.SeekSample(samples - 100); err != nil {
				t.Fatal(err)
			}
			if rest, err := audio.Append(nil, dec, 1000); len(rest) != 100 || err != nil {
				t.Fatalf("%s: read %d samples, %v", path, len(rest), err)
			}
			return samples, counted.bytes
		}
		_, first := open()
		if _, again := open(); again > first/4 {
			t.Errorf("%s: read %d bytes, and then %d", path, first, again)
		}
		other := pack(id3(make([]byte, 300_000)), must.Read(t, "../testdata/mono16"+filepath.Ext(path)))
		if err := os.WriteFile(path, other, 0o644); err != nil {
			t.Fatal(err)
		}
		if samples, _ := open(); samples != 19200 {
			t.Errorf("%s: %d samples after it was replaced", path, samples)
		}
	}
}
