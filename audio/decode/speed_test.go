//go:build acceptance

package decode_test

import (
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// BenchmarkAgainstFFmpeg sets the CPU time of decoding ten minutes of speech to
// 16 kHz mono beside ffmpeg's, less what ffmpeg takes to start.
func BenchmarkAgainstFFmpeg(b *testing.B) {
	ffmpeg := func(before string, path string, after string) time.Duration {
		args := append(append(strings.Fields("-v error -y "+before), path), strings.Fields(after)...)
		cmd := exec.CommandContext(b.Context(), testenv.Program(b, "ffmpeg"), args...)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, out)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	var clips []string
	for _, pattern := range []string{"*.flac", "*/*/*.flac"} {
		found, _ := filepath.Glob(filepath.Join(testenv.Data(b, "data/speech/train-clean-100"), pattern))
		clips = append(clips, found...)
	}
	speech := filepath.Join(b.TempDir(), "speech.wav")
	if out, err := exec.CommandContext(b.Context(), testenv.Program(b, "sox"), append(clips, speech, "trim", "0", "600")...).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}

	for _, form := range []struct {
		name, options string
		most          float64 // times ffmpeg, or 0 for no target
	}{
		{"mono48.mp3", "-ar 48000 -b:a 64k -compression_level 7", 2},
		{"stereo44.mp3", "-ar 44100 -ac 2 -b:a 128k -compression_level 7", 2},
		{"mono48.ogg", "-ar 48000", 0},
		{"mono16.flac", "-frame_size 4096", 0},
	} {
		b.Run(form.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), form.name)
			ffmpeg("-i", speech, form.options+" "+path)
			const convert = "-ar 16000 -ac 1 -f s16le /dev/null"
			var ours, theirs time.Duration
			var samples int64
			for b.Loop() {
				for range 3 {
					theirs += ffmpeg("-threads 1 -i", path, convert) - ffmpeg("-threads 1 -t 0.01 -i", path, convert)
					before := cpuTime(b)
					samples += drain(b, path)
					ours += cpuTime(b) - before
				}
			}
			ratio := ours.Seconds() / theirs.Seconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds()/audio.Seconds(samples)*3600, "cpu-s/hour")
			b.ReportMetric(ratio, "x-ffmpeg")
			if form.most > 0 && ratio > form.most {
				b.Errorf("%.2f times ffmpeg's CPU time, want at most %g", ratio, form.most)
			}
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func drain(b *testing.B, path string) (samples int64) {
	dec, err := audio.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer dec.Close()
	for block := make([]int16, audio.SampleRate); ; {
		n, err := dec.Read(block)
		if samples += int64(n); errors.Is(err, io.EOF) {
			return samples
		} else if err != nil {
			b.Fatal(err)
		}
	}
}
