package decode_test

import (
	"bytes"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

// readAll also checks the verdict on a cut, and that Length agrees with reading.
func readAll(t *testing.T, file []byte, cut bool) []int16 {
	t.Helper()
	dec, err := decode.New(bytes.NewReader(file))
	must.OK(t, err)
	samples, err := audio.Append(nil, dec, math.MaxInt)
	must.OK(t, err)
	if dec.Cut() != cut {
		t.Errorf("Cut = %v", dec.Cut())
	}
	if n, err := dec.Length(); n != int64(len(samples)) || err != nil {
		t.Errorf("Length = %d, %v, but %d samples were read", n, err, len(samples))
	}
	return samples
}

// readAndSeek is readAll that also compares seeking with reading.
func readAndSeek(t *testing.T, file []byte, cut bool) []int16 {
	t.Helper()
	checkSeeks(t, file)
	return readAll(t, file, cut)
}

func TestInterruptedWAVAndFLAC(t *testing.T) {
	samples := hiss(50_000)
	wav := wavOf(16000, samples)
	flac := flacOf(t, wav, "")
	piped := patch(flac, flacTotal, 0, 0, 0, 0)
	stating := func(size uint32) []byte { return pack("RIFF", size+36, "WAVE", mono16, "data", size, samples) }
	tag := pack("TAG", bytes.Repeat([]byte("x"), 125))
	for name, test := range map[string]struct {
		file []byte
		want int
		cut  bool
	}{
		"header too long":       {stating(115_200_000), 50_000, true},
		"header of zero":        {stating(0), 50_000, true},
		"header too short":      {stating(32_000), 50_000, true},
		"data size too short":   {patch(wav, 40, pack(uint32(32_000))...), 50_000, true},
		"piped":                 {stating(0x7ffff000), 50_000, false},
		"killed sox":            {stating(0x7ffff000)[:16*4096], (16*4096 - 44) / 2, true},
		"piped, cut in sample":  {stating(0x7ffff000)[:20_045], 10_000, true},
		"chunk after the audio": {pack(wav, chunk("LIST", hiss(500))), 50_000, false},
		"tags after the audio":  {pack(wav, id3(pcm.Bytes(hiss(500))), tag), 50_000, false},
		"padded with zeros":     {pack(wav, make([]byte, 3000)), 50_000, false},
		"FLAC":                  {flac, 50_000, false},
		"FLAC cut":              {flac[:len(flac)-100], 49_152, true},
		"FLAC cut early":        {flac[:20_000], 8192, true},
		"FLAC cut, then zeros":  {pack(flac[:20_000], make([]byte, 100_000)), 8192, true},
		"FLAC stating too much": {patch(flac, flacTotal, 1), 50_000, true},
		"FLAC piped":            {piped, 50_000, false},
		"FLAC piped and tagged": {pack(piped, tag), 50_000, false},
		"FLAC piped and cut":    {piped[:20_000], 8192, true},
	} {
		t.Run(name, func(t *testing.T) {
			if got := readAndSeek(t, test.file, test.cut); !slices.Equal(got, samples[:test.want]) {
				t.Errorf("%d samples, want the first %d", len(got), test.want)
			}
		})
	}
}

func TestFLACThatChangesItsRateIsRefused(t *testing.T) {
	first := patch(flacOf(t, wavOf(16000, hiss(8192)), ""), flacTotal, 0, 0, 0, 0)
	second := flacOf(t, wavOf(32000, hiss(8192)), "")
	file := pack(first, second[42+bytes.Index(second[42:], []byte{0xff, 0xf8}):])
	wantError(t, "FLAC", file, "changes its sample rate from 16000 to 32000 Hz")
}

func TestInterruptedMP3(t *testing.T) {
	mp3 := mp3Frames(t)
	bare := mp3[frameSize:]
	frames := len(bare) / frameSize
	for name, test := range map[string]struct {
		file []byte
		want int // at 48 kHz
		cut  bool
	}{
		"whole":             {bare, frames * 1152, false},
		"ends in a frame":   {bare[:len(bare)-50], (frames - 1) * 1152, true},
		"cut and tagged":    {pack(bare[:len(bare)-50], "TAG", make([]byte, 125)), (frames - 1) * 1152, true},
		"ends in a header":  {bare[:20*frameSize+2], 20 * 1152, true},
		"fewer than stated": {mp3[:len(mp3)-frameSize], (frames-1)*1152 - 1105, true},
		"starts in a frame": {bare[70:], (frames - 1) * 1152, true},
		"never filled":      {pack(bare, make([]byte, 100_000)), frames * 1152, true},
		"bytes lost":        {pack(bare[:20*frameSize+50], bare[22*frameSize+120:]), (frames - 3) * 1152, true},
		"long hole":         {pack(bare[:20*frameSize], make([]byte, 100_000), bare[20*frameSize:]), (frames - 1) * 1152, true},
	} {
		t.Run(name, func(t *testing.T) {
			if got, want := len(readAndSeek(t, test.file, test.cut)), (test.want+2)/3; got != want {
				t.Errorf("%d samples, want %d", got, want)
			}
		})
	}
}

func TestJoinedStreamsAreReadInTurn(t *testing.T) {
	mono, stereo := must.Read(t, "../testdata/mono16.ogg"), must.Read(t, "../testdata/stereo44.ogg")
	last := bytes.LastIndex(mono, []byte("OggS"))
	opus := must.Read(t, encode(t, wavOf(16000, hiss(20_000)), "a.opus")[0])
	for name, test := range map[string]struct {
		streams [][]byte
		cut     bool
	}{
		"MP3 of two rates":       {[][]byte{mp3Frames(t), must.Read(t, "../testdata/mono16.mp3")}, false},
		"Vorbis twice":           {[][]byte{mono, mono}, false},
		"Ogg of several kinds":   {[][]byte{mono, stereo, opus}, false},
		"last link cut":          {[][]byte{stereo, mono[:len(mono)-50]}, true},
		"first link cut":         {[][]byte{mono[:len(mono)-50], stereo}, true},
		"first link without end": {[][]byte{mono[:last], stereo}, true},
	} {
		t.Run(name, func(t *testing.T) {
			var want []int16
			for _, stream := range test.streams {
				want = append(want, mustDecode(t, stream)...)
			}
			if got := readAndSeek(t, slices.Concat(test.streams...), test.cut); !slices.Equal(got, want) {
				t.Errorf("the samples differ: %d for %d", len(got), len(want))
			}
		})
	}
	if got := readAndSeek(t, pack(mono, stereo[:100]), true); !slices.Equal(got, mustDecode(t, mono)) {
		t.Error("a link that is cut in its headers changed the samples")
	}
	if got := readAndSeek(t, pack(opus, opus), false); len(got) < 40_000 || len(got) > 40_500 {
		t.Errorf("chained Opus has %d samples", len(got))
	}
}

func TestOggJoinedLive(t *testing.T) {
	file := must.Read(t, encode(t, wavOf(16000, hiss(80_000)), "a.ogg")[0])
	pages := bytes.SplitAfter(file, []byte("OggS"))
	whole := mustDecode(t, file)
	got := readAndSeek(t, slices.Concat(slices.Delete(pages, 3, 5)...), true)
	if len(got) < 46_000 || len(got) > 49_000 || !slices.Equal(got, whole[len(whole)-len(got):]) {
		t.Errorf("%d samples, want about the last 3 s", len(got))
	}
}

func TestCutFilesOfOtherFormats(t *testing.T) {
	wav := wavOf(16000, hiss(96_000))
	files := map[string][]byte{"a.amr": pipe(t, wav, "sox -t wav - -t amr-nb -")}
	for _, path := range encode(t, wav,
		"-movflags +faststart a.m4a", "-movflags empty_moov -frag_duration 1000000 fragments.m4a", "a.aac", "a.ogg", "a.opus", "a.webm",
		"a.wma", "-c:a adpcm_ms adpcm.wav", "-rf64 always rf64.wav", "a.w64", "a.aiff", "a.caf", "a.au", "a.wv", "flac.oga",
	) {
		files[filepath.Base(path)] = must.Read(t, path)
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole := readAll(t, file, false)
			got := readAll(t, file[:len(file)*2/3+1], true)
			// The last packet may be lost, and the resampler sees the cut coming.
			if same := len(got) - 2000; len(got) < 44_000 || len(got) > 66_000 || !slices.Equal(got[:same], whole[:same]) {
				t.Errorf("%d samples, want about the first 64000", len(got))
			}
		})
	}
}

func TestKilledFFmpegIsToldFromOneThatFinishedAPipe(t *testing.T) {
	wav := wavOf(16000, hiss(96_000))
	for _, form := range []string{"wav", "wav -rf64 always", "w64", "aiff", "au", "caf", "matroska", "adts"} {
		t.Run(form, func(t *testing.T) {
			t.Parallel()
			file := pipe(t, wav, "ffmpeg -v error -i - -f "+form+" -")
			if got := readAll(t, file, false); len(got) < 96_000 {
				t.Errorf("%d samples of the whole", len(got))
			}
			if got := readAll(t, file[:4*4096], true); len(got) < 8000 {
				t.Errorf("%d samples before the cut", len(got))
			}
		})
	}
}

func TestAnyCutOrGapKeepsLengthAndSeekingTrue(t *testing.T) {
	files := map[string][]byte{"FLAC": flacOf(t, wavOf(16000, hiss(10_000)), "-b 576")}
	for _, name := range []string{"mono48.mp3", "stereo8.mp3", "mono24.mp2", "mono16.ogg"} {
		files[name] = must.Read(t, "../testdata", name)
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			for at := 1; at < len(file); at += len(file)/40 + 1 {
				checkAnyFile(t, file[:at])
				checkAnyFile(t, file[at:])
				checkAnyFile(t, slices.Concat(file[:at], file))
				for _, lost := range []int{100, 3 * frameSize} {
					checkAnyFile(t, slices.Concat(file[:at], file[min(at+lost, len(file)):]))
				}
			}
		})
	}
}
