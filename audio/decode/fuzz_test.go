package decode_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// checkAnyFile holds that no file panics, and that one which reads to its end
// has the length that it claims and can be sought in.
func checkAnyFile(t *testing.T, file []byte) {
	t.Setenv("PATH", "") // ffmpeg is not under test
	dec, err := decode.New(bytes.NewReader(file))
	if err != nil {
		return
	}
	const limit = 100_000
	samples, err := audio.Append(nil, dec, limit)
	if err != nil || len(samples) == limit {
		return
	}
	if n, err := dec.Length(); n != int64(len(samples)) || err != nil {
		t.Fatalf("Length = %d, %v, but %d samples were read", n, err, len(samples))
	}
	half := len(samples) / 2
	if err := dec.SeekSample(int64(half)); err != nil {
		t.Fatal(err)
	}
	if rest, err := audio.Append(nil, dec, limit); err != nil || !slices.Equal(rest, samples[half:]) {
		t.Fatalf("wrong samples after seeking to %d (error %v)", half, err)
	}
}

// FuzzDecoder starts from WAV, FLAC and the signatures of other formats.
func FuzzDecoder(f *testing.F) {
	f.Add(wavOf(16000, hiss(20)))
	f.Add(wavOf(8000, hiss(20)))
	f.Add(riff(format(3, 2, 48000, 32), chunk("LIST", "x"), chunk("data", []float32{0.5, -1})))
	for _, head := range []string{"RF64....WAVE", "FORM....AIFF", "\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa1\xdc\xab\x8c\x47\xa9\xcf\x11", "\xff\xf1\x60\x40\x01\x1f"} {
		f.Add(pack(head, hiss(30)))
	}
	f.Fuzz(checkAnyFile)
}

func FuzzMP3(f *testing.F) {
	for _, name := range []string{"mono16.mp3", "stereo8.mp3", "stereo44.mp3", "mono24.mp2"} {
		f.Add(must.Read(f, "../testdata", name))
	}
	f.Fuzz(checkAnyFile)
}

// FuzzVorbis mends the checksums, which would keep every change from the decoder.
func FuzzVorbis(f *testing.F) {
	f.Add(must.Read(f, "../testdata/mono16.ogg"))
	f.Add(must.Read(f, "../testdata/stereo44.ogg"))
	f.Fuzz(func(t *testing.T, file []byte) { checkAnyFile(t, decode.SealOgg(file)) })
}

// FuzzContainers holds that the search for a cut ends without a panic, whatever sizes a file states.
func FuzzContainers(f *testing.F) {
	for _, head := range []string{
		"\x00\x00\x00\x01mdat", "caff\x00\x01\x00\x00data", "#!AMR\n", "wvpk", "\xff\xf1", "FORMSSND\x00\x00\x00\x00", "data\xf3\xac\xd3\x11",
	} {
		f.Add(pack(head, hiss(30)))
	}
	f.Fuzz(func(t *testing.T, file []byte) { must.OK(t, decode.ExamineAsEachFormat(file)) })
}
