package decode_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func TestFormatsThroughFFmpeg(t *testing.T) {
	const n = 2 * audio.SampleRate
	stereo := make([]int16, 2*n)
	for i := range n {
		stereo[2*i] = int16(16000 * math.Sin(float64(i)/5)) // and silence on the right
	}
	wav := riff(format(1, 2, 16000, 16), chunk("data", stereo))
	want := mustDecode(t, wav)

	tests := []struct {
		form, name string
		lossless   bool
	}{
		{"-ar 44100 index-last.m4a", "M4A", false},
		{"-movflags +faststart index-first.m4a", "M4A", false},
		{"-c:a alac alac.m4a", "M4A", true},
		{"a.aac", "AAC", false},
		{"a.opus", "Opus", false},
		{"a.webm", "WebM", false},
		{"a.wma", "WMA", false},
		{"-c:a adpcm_ms adpcm.wav", "WAV encoding 0x2", false},
		{"-rf64 always rf64.wav", "RF64", true},
		{"a.w64", "Wave64", true},
		{"a.aiff", "AIFF", true},
		{"a.caf", "CAF", true},
		{"a.au", "AU", true},
		{"a.wv", "WavPack", true},
		{"flac.oga", "Ogg other than Vorbis", true},
	}
	var forms []string
	for _, test := range tests {
		forms = append(forms, test.form)
	}
	paths := encode(t, wav, forms...)

	t.Run("without ffmpeg", func(t *testing.T) {
		flac := flacOf(t, wav, "")
		t.Setenv("PATH", "")
		for i, test := range tests {
			wantError(t, test.form, must.Read(t, paths[i]), "reading "+test.name)
		}
		wantError(t, "FLAC", patch(flac, 20, flac[20]|1), "FLAC with 32 bits needs ffmpeg: install it")
	})
	for i, test := range tests {
		t.Run(filepath.Base(paths[i]), func(t *testing.T) {
			t.Parallel()
			file := must.Read(t, paths[i])
			got := mustDecode(t, file)
			level := 10 * math.Log10(float64(pcm.Energy(got))/float64(pcm.Energy(want)))
			if test.lossless && !slices.Equal(got, want) || math.Abs(level) > 0.5 || math.Abs(float64(len(got)-n)) > 1800 {
				t.Errorf("the samples differ: %d for %d, at %+.1f dB", len(got), n, level)
			}
		})
	}
}

func TestPipedRF64(t *testing.T) {
	want := hiss(5000)
	if !slices.Equal(mustDecode(t, pipe(t, wavOf(16000, want), "ffmpeg -v error -i - -rf64 always -f wav -")), want) {
		t.Error("the samples differ")
	}
}

// script puts a shell script on the PATH as ffmpeg.
func script(t *testing.T, body string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ffmpeg"), []byte("#!/bin/sh\n"+body), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestLongFileWithAnAwkwardNameIsDecodedOnce(t *testing.T) {
	want := hiss(600_000) // more than is kept in memory
	path := encode(t, wavOf(16000, want), "a.aiff")[0]
	checkSeeks(t, must.Read(t, path))
	t.Chdir(filepath.Dir(path))
	const name = "-i concat:a|b %d.mp3"
	if err := os.Rename(path, name); err != nil {
		t.Fatal(err)
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for range 2 {
		dec, err := audio.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		got, err := audio.Append(nil, dec, math.MaxInt)
		if err := errors.Join(err, dec.Close()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("the samples differ (error %v)", err)
		}
		script(t, "exit 1")
	}
	if left, err := os.ReadDir(temp); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestPlaylistBehindASignatureIsNotFollowed(t *testing.T) {
	path := encode(t, wavOf(16000, hiss(16000)), "a.aac")[0]
	wantError(t, "playlist", []byte("#EXTftyp\n#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n"+path+"\n#EXT-X-ENDLIST\n"), "decoding M4A")
}

func TestMachineIsToldFromFile(t *testing.T) {
	const header = `printf '.snd\0\0\0\30\377\377\377\377\0\0\0\6\0\0\76\200\0\0\0\1';`
	path := filepath.Join(t.TempDir(), "a.m4a")
	if err := os.WriteFile(path, []byte("\x00\x00\x00\x18ftypM4A "), 0o644); err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]bool{
		header + "kill -9 $$": true,
		header + "exit 255":   true, // after SIGTERM
		"echo 'error while loading shared libraries' >&2; exit 127": true,
		"echo 'Too many open files' >&2; exit 1":                    true,
		"echo 'moov atom not found' >&2; exit 1":                    false,
		"echo 'Operation not permitted' >&2; exit 255":              false,
		"ulimit -c 0; kill -SEGV $$":                                false,
		"exec yes":                                                  false,
	} {
		script(t, body)
		if _, err := audio.Open(path); err == nil || fault.Is(err) != want {
			t.Errorf("%s: error %v, want a fault: %v", body, err, want)
		}
	}
	script(t, header+"head -c 4000000 /dev/zero")
	t.Setenv("TMPDIR", filepath.Join(path, "none"))
	if _, err := audio.Open(path); !fault.Is(err) {
		t.Errorf("without a TMPDIR: %v", err)
	}
}

func TestFFmpegThatMisbehaves(t *testing.T) {
	const header = `printf '.snd\0\0\0\30\377\377\377\377\0\0\0\6\0\0\76\200\0\0\0\1';`
	m4a := []byte("\x00\x00\x00\x18ftypM4A ")
	for body, want := range map[string]string{
		"exit 3":              "exit status 3",
		"exit 0":              "truncated",
		header:                "no audio",
		"exec yes":            "sample rate",
		header + "kill -9 $$": "killed",
		header + "echo '[aac @ 0x55d0] bad frame' >&2": "ffmpeg: bad frame",
	} {
		script(t, body)
		wantError(t, body, m4a, want)
	}

	defer func(d time.Duration) { *decode.FFmpegPatience = d }(*decode.FFmpegPatience)
	*decode.FFmpegPatience = 500 * time.Millisecond
	note := filepath.Join(t.TempDir(), "pid")
	script(t, "echo $$ >"+note+"; exec sleep 60")
	wantError(t, "hung", m4a, "gave no audio for")
	if text, _ := os.ReadFile(note); len(text) > 0 { // a busy machine may not have got that far
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err != nil || syscall.Kill(pid, 0) == nil {
			t.Errorf("process %s is still there", text)
		}
	}
}
