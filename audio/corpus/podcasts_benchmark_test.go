//go:build acceptance

package corpus_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// BenchmarkPodcasts plans, checks and renders 3 and then 30 one-hour M4A files, with noise. An hour
// of the 30 may cost 1.5 times the CPU of an hour of the 3, and temporary files must stay under 300 MB.
func BenchmarkPodcasts(b *testing.B) {
	minutes := encodeMinutes(b, 33)
	few, many := podcasts(b, minutes, 0, 3), podcasts(b, minutes, 3, 33)
	temp := b.TempDir()
	b.Setenv("TMPDIR", temp)
	for b.Loop() {
		peak := watchOpenFiles(temp)
		small, large := cpuPerHour(b, few), cpuPerHour(b, many)
		megabytes := float64(peak()) / 1e6
		b.ReportMetric(small, "CPU-s/h-of-3")
		b.ReportMetric(large, "CPU-s/h-of-30")
		b.ReportMetric(megabytes, "temp-MB")
		if large > 1.5*small || megabytes >= 300 {
			b.Errorf("an hour took %.1f CPU-seconds of 3 and %.1f of 30, with %.0f MB of temporary files", small, large, megabytes)
		}
	}
}

func openData(b *testing.B, path string) []*dataset.Dataset {
	set, err := dataset.Open(path)
	must.OK(b, err)
	return []*dataset.Dataset{set}
}

// encodeMinutes makes M4A files that each hold another minute of speech.
func encodeMinutes(b *testing.B, n int) (paths []string) {
	dir := b.TempDir()
	speech := openData(b, testenv.Data(b, "data/speech"))[0]
	const minute = 60 * audio.SampleRate
	var samples []int16
	for i := 0; len(paths) < n; i++ {
		clip, err := speech.Load(speech.Clips[i], time.Minute)
		must.OK(b, err)
		if samples = append(samples, clip...); len(samples) < minute {
			continue
		}
		path := filepath.Join(dir, fmt.Sprint(len(paths), ".m4a"))
		ffmpeg(b, string(pcm.Bytes(samples[:minute])), "-f s16le -ar 16000 -i - -ar 22050 -aac_coder fast -b:a 32k", path)
		paths = append(paths, path)
		samples = samples[minute:]
	}
	return paths
}

// podcasts makes a folder of hours, each of which opens with a minute of its own.
func podcasts(b *testing.B, minutes []string, from, to int) string {
	dir := b.TempDir()
	random := rand.New(rand.NewPCG(1, uint64(from)))
	for i := from; i < to; i++ {
		list := fmt.Sprintf("file 'file:%s'\n", minutes[i])
		for range 59 {
			list += fmt.Sprintf("file 'file:%s'\n", minutes[random.IntN(len(minutes))])
		}
		ffmpeg(b, list, "-f concat -safe 0 -protocol_whitelist file,pipe,fd -i - -c copy", filepath.Join(dir, fmt.Sprint(i, ".m4a")))
	}
	return dir
}

func ffmpeg(b *testing.B, input, args, output string) {
	cmd := exec.Command(testenv.Program(b, "ffmpeg"), append(strings.Fields("-v error "+args), output)...)
	cmd.Stdin = strings.NewReader(input)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
}

// cpuPerHour does with a background all that a run does, apart from the engines.
func cpuPerHour(b *testing.B, background string) float64 {
	before := cpuSeconds(b)
	opts := corpus.Options{
		Positives:  openData(b, testenv.Data(b, "data/keywords/alexa")),
		Background: openData(b, background),
		Noise:      openData(b, testenv.Data(b, "data/noise")),
	}
	// Few takes, so that their fixed cost does not flatter the larger background.
	opts.Positives[0].Clips = opts.Positives[0].Clips[:5]
	plan, err := corpus.New(opts)
	must.OK(b, err)
	must.OK(b, plan.Check())
	damage, err := plan.Damage(0)
	must.OK(b, err)
	var hours float64
	for i := range plan.Segments() {
		segment, err := plan.Render(b.Context(), i, corpus.Condition{Noisy: true, SNR: 10})
		must.OK(b, err)
		must.OK(b, damage.Add(i, segment.Skipped))
		for _, span := range segment.Background {
			hours += audio.Seconds(span.End-span.Start) / 3600
		}
		must.OK(b, segment.Close())
	}
	if files := float64(len(opts.Background[0].Clips)); hours < 0.99*files {
		b.Fatalf("%.0f files gave only %.2f hours", files, hours)
	}
	return (cpuSeconds(b) - before) / hours
}

// cpuSeconds includes the children that have ended.
func cpuSeconds(b *testing.B) (seconds float64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var used syscall.Rusage
		must.OK(b, syscall.Getrusage(who, &used))
		seconds += time.Duration(used.Utime.Nano() + used.Stime.Nano()).Seconds()
	}
	return seconds
}

// watchOpenFiles samples the size of the files that are open in dir, deleted or not, until peak is called.
func watchOpenFiles(dir string) (peak func() int64) {
	result := make(chan int64)
	go func() {
		var most int64
		for {
			select {
			case result <- most:
				return
			case <-time.After(100 * time.Millisecond):
				most = max(most, openBytes(dir))
			}
		}
	}()
	return func() int64 { return <-result }
}

func openBytes(dir string) (total int64) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, fd := range descriptors {
		target, _ := os.Readlink(fd)
		if info, err := os.Stat(fd); err == nil && strings.HasPrefix(target, dir) {
			total += info.Size()
		}
	}
	return total
}
