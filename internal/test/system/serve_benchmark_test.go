//go:build acceptance

package system

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A benchedServe is a running serve on a port of its own.
type benchedServe struct {
	b   *testing.B
	pid int
	url string
}

func startBenchedServe(b *testing.B, args ...string) benchedServe {
	dir := b.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		b.Fatal(err)
	}
	defer log.Close()
	cmd := native(b).command(b, append([]string{"serve", "--state-dir", dir, "--web.listen-address", "127.0.0.1:0"}, args...)...)
	cmd.Stderr, cmd.Cancel = log, func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		text, _ := os.ReadFile(log.Name())
		if m := regexp.MustCompile(`address=(127\S+)`).FindSubmatch(text); m != nil {
			return benchedServe{b, cmd.Process.Pid, "http://" + string(m[1])}
		}
		if time.Now().After(deadline) {
			b.Fatalf("serve did not start:\n%s", text)
		}
	}
}

// scrape adds up the series of each metric.
func (s benchedServe) scrape() map[string]float64 {
	response, err := http.Get(s.url + "/metrics")
	if err != nil {
		s.b.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	sums := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		if v, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " ")+1:]), 64); err == nil {
			sums[line[:strings.IndexAny(line, "{ ")]] += v
		}
	}
	return sums
}

// cpu is exact, where the ticks in /proc/PID/stat can miss work that comes in short bursts.
func (s benchedServe) cpu() (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.pid))
	for _, path := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	if total == 0 {
		s.b.Fatal("the kernel keeps no schedstat")
	}
	return total
}

// BenchmarkServe reports what serve's own process takes while the installed engines watch
// the paced default replay and it is scraped every 15 s. The aims are under 1%
// of a core and under 40 MB.
func BenchmarkServe(b *testing.B) {
	for b.Loop() {
		s := startBenchedServe(b)
		time.Sleep(5 * time.Second)
		if up := s.scrape()["piwwbench_engine_up"]; up < 4 {
			b.Fatalf("%g engines are running, fewer than four", up)
		}
		var peak float64
		started, before := time.Now(), s.cpu()
		for range 6 {
			time.Sleep(15 * time.Second)
			peak = max(peak, s.scrape()["process_resident_memory_bytes"])
		}
		b.ReportMetric(100*(s.cpu()-before).Seconds()/time.Since(started).Seconds(), "%core")
		b.ReportMetric(peak/1e6, "peak-MB")
	}
}

// BenchmarkServeForADay replays 24 hours of audio unpaced, and reports how much
// the median of each resource grew from hours 1 to 5 to the last four. It fails
// if one did not stay flat.
func BenchmarkServeForADay(b *testing.B) {
	file := filepath.Join(b.TempDir(), "day.yml")
	if err := os.WriteFile(file, []byte(`watch: {replay: "@sample", unpaced: true, engines: template}`), 0o600); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		s := startBenchedServe(b, "--config", file)
		var early, late []map[string]float64
		for hours := 0.0; hours < 24; time.Sleep(time.Second) {
			m := s.scrape()
			if m["piwwbench_engine_restarts_total"]+m["piwwbench_engine_dropped_frames_total"] > 0 || hours > 0 && m["piwwbench_engine_up"] == 0 {
				b.Fatalf("the engine failed or lost audio after %.1f hours", hours)
			}
			switch hours = m["piwwbench_input_audio_seconds_total"] / 3600; {
			case hours >= 20:
				late = append(late, m)
			case hours >= 1 && hours < 5:
				early = append(early, m)
			}
		}
		for _, r := range []struct {
			metric, unit string
			scale, slack float64
		}{
			{"process_resident_memory_bytes", "MB", 1e6, 2},
			{"piwwbench_engine_resident_memory_bytes", "worker-MB", 1e6, 2},
			{"go_goroutines", "goroutines", 1, 1},
			{"process_open_fds", "fds", 1, 1},
		} {
			median := func(scrapes []map[string]float64) float64 {
				var values []float64
				for _, m := range scrapes {
					values = append(values, m[r.metric]/r.scale)
				}
				slices.Sort(values)
				return values[len(values)/2]
			}
			from, to := median(early), median(late)
			b.ReportMetric(to, r.unit)
			if b.ReportMetric(to-from, r.unit+"-grown"); to-from > r.slack {
				b.Errorf("%s grew from %.1f to %.1f", r.metric, from, to)
			}
		}
	}
}
