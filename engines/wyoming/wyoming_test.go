package wyoming

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/corpus"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/enginetest"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/bench"
	"github.com/piwwbench/piwwbench/harness/profile"
	"github.com/piwwbench/piwwbench/internal/child"
	"github.com/piwwbench/piwwbench/internal/sample"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/report"
)

func TestMain(m *testing.M) {
	child.Main()
	os.Exit(m.Run())
}

// sound has a frame for each character, which is loud for a #.
func sound(pattern string) []int16 {
	samples := make([]int16, len(pattern)*frameLength)
	for i, c := range pattern {
		if c == '#' {
			samples[i*frameLength] = 20000
		}
	}
	return samples
}

func parse(t *testing.T, text string) engines.Spec {
	t.Helper()
	spec, err := engines.ParseSpec(text)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

// hear returns the frames, counted from 1, that had a detection.
func hear(t *testing.T, options, pattern string, timeout time.Duration) (frames []int64, err error) {
	t.Helper()
	e, err := worker.Prepare(t.Context(), parse(t, "wyoming:"+options), "alexa", worker.Options{Timeout: timeout})
	if err != nil {
		return nil, err
	}
	out, err := e.Run(t.Context(), 0, audio.FromSamples(sound(pattern)))
	for _, step := range out.Steps {
		frames = append(frames, step.End/frameLength)
	}
	if out.CPU != 0 {
		t.Errorf("the client's %v of CPU passed for the service's", out.CPU)
	}
	return frames, err
}

func TestConformance(t *testing.T) {
	t.Parallel()
	enginetest.Conform(t, "wyoming:pace=false,uri="+(&service{version: "2.1.0"}).start(t, "unix"), "alexa", sound(".#."))
}

func TestDetectionsArePlacedAndNoneIsLost(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, options string
		service       *service
		want          []int64
	}{
		{"1.x", "", &service{version: "1.10.0"}, []int64{2, 10}},
		{"1.8", "", &service{version: "1.8.2"}, []int64{2, 10}},
		{"2.x", "", &service{version: "2.1.0", refractory: 200 * time.Millisecond}, []int64{2, 10}},
		{"2.x unpaced", ",pace=false", &service{version: "2.1.0"}, []int64{2, 10}},
		{"another name", ",name=okay_nabu,pace=false", &service{version: "2.1.0"}, []int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got, err := hear(t, "uri="+c.service.start(t, "tcp")+c.options, ".#.......#", 0)
			if err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got %v, %v, want %v", got, err, c.want)
			}
		})
	}
}

func TestLiveAudioIsNotHeldBack(t *testing.T) {
	t.Parallel()
	e := testenv.Prepare(t, "wyoming:uri="+(&service{version: "2.1.0"}).start(t, "tcp"), "alexa")
	started := time.Now()
	_, err := e.Live().Run(t.Context(), 0, audio.FromSamples(sound(strings.Repeat("#", 750))))
	if took := time.Since(started); err != nil || took > 30*time.Second {
		t.Errorf("a minute's backlog took %v: %v", took, err)
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ version, fault, options, want string }{
		{"2.1.0", "hang", "", "it hung"},
		{"2.1.0", "die", "", "closed the connection"},
		{"2.1.0", "HTTP/1.1 400 Bad Request\n", "", `"HTTP/1.1 400 Bad Request", which is no Wyoming event`},
		{"2.1.0", `{"type": "detection", "payload_length": 99999999999}` + "\n", "", "the limit"},
		{"2.1.0", strings.Repeat("x", maxPart+1), "", "a line of over"},
		{"2.1.0", `{"type": "detection", "data": {"timestamp": "now"}}` + "\n", "", "detection event is malformed"},
		{"2.1.0", `{"type": "error", "data": {"text": "out of memory"}}` + "\n", "", "out of memory"},
		{"2.1.0", "untimed", "pace=false", "no timestamp"},
		{"1.10.0", "", "pace=false", "loses audio"},
		{"1.10.0", "", "name=alexa", "the service has alexa_v0.1, okay_nabu"},
		{"2.1.0", "", "setting=0.5", "the threshold is a flag of the service"},
		{"2.1.0", "", "pid=python", "not a process ID"},
		{"2.1.0", "", "pid=2147483647", "no process 2147483647"},
		{"2.1.0", "", "unit=piwwbench-test-none", "has no process"},
		{"2.1.0", "", "pid=1,unit=a", "only one of"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			var timeout time.Duration
			if c.fault == "hang" {
				timeout = 2 * time.Second
			}
			uri := (&service{version: c.version, fault: c.fault}).start(t, "tcp")
			if _, err := hear(t, "uri="+uri+","+c.options, "#.", timeout); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
		})
	}
	for options, want := range map[string]error{"": engines.ErrNoModel, "uri=stdio://": engines.ErrOption, "uri=tcp://nowhere": engines.ErrOption} {
		if _, err := hear(t, options, "", 0); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", options, err, want)
		}
	}
}

func TestCostNeedsTheProcess(t *testing.T) {
	t.Parallel()
	spec := "wyoming:pace=false,uri=" + (&service{version: "2.1.0"}).start(t, "tcp")
	pidfile := filepath.Join(t.TempDir(), "pid")
	if err := os.WriteFile(pidfile, fmt.Appendf(nil, "%d\r\n", os.Getpid()), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := profile.Run(t.Context(), profile.Options{
		Keyword: "alexa", Runs: 1, Audio: profile.Audio{Samples: make([]int16, audio.SampleRate)},
		Engines: []engines.Spec{parse(t, spec+",label=unknown"), parse(t, spec+",label=known,pidfile="+pidfile)},
	})
	if err != nil || len(p.Engines) != 2 {
		t.Fatalf("%+v, %v", p, err)
	}
	if c := p.Engines[0]; c.Engine.Engine != "known" || c.RealTimeFactor <= 0 || c.PeakRSSBytes < c.EngineMemoryBytes || c.MemoryKind != metrics.MemoryProcess {
		t.Errorf("first is %+v", c)
	}
	if c := p.Engines[1]; c.Measured != metrics.MeasuredNothing || c.RealTimeFactor != 0 || c.PeakRSSBytes != 0 {
		t.Errorf("last is %+v", c)
	}
}

func TestBenchSendsOneStreamAndMeasuresAServiceEveryTime(t *testing.T) {
	t.Parallel()
	s := &service{version: "2.1.0"}
	clip := func(name string) []*dataset.Dataset {
		return []*dataset.Dataset{{Name: "clips", FS: sample.Folder("positives"), Clips: []dataset.Clip{{Path: name}}}}
	}
	opts := bench.Options{Keyword: "alexa", Out: t.TempDir(), Jobs: 4, Corpus: corpus.Options{Positives: clip("slt-slow.flac"), Background: clip("slt-quick.flac")}}
	opts.Engines = []engines.Spec{parse(t, "wyoming:pace=false,uri="+s.start(t, "tcp"))}
	for range 3 {
		r, err := bench.Run(t.Context(), opts)
		if err != nil || r.Failure() != nil {
			t.Fatalf("%+v, %v", r, err)
		}
		if r.Work.PassesComputed != 2 || r.Work.PassesReused != 0 {
			t.Errorf("its flags may have changed, and the work was %+v", r.Work)
		}
	}
	if most := s.mostStreams.Load(); most != 1 {
		t.Errorf("%d streams at once", most)
	}
}

// A service that sleeps can only be later than these bounds on a busy machine, never earlier.
func TestASlowServiceIsSaidToBe(t *testing.T) {
	t.Parallel()
	clip := func(pattern string) []*dataset.Dataset {
		samples := sound(pattern)
		for i := 1; i < len(samples); i += 2 {
			samples[i] = max(samples[i], 9)
		}
		for i, c := range pattern {
			if c != '.' {
				copy(samples[i*frameLength+1:], slices.Repeat([]int16{2000, -2000}, frameLength/2-1))
			}
		}
		f, err := os.Create(filepath.Join(t.TempDir(), "clip.wav"))
		must.OK(t, err)
		must.OK(t, errors.Join(audio.WriteWAV(f, audio.FromSamples(samples)), f.Close()))
		set, err := dataset.Open(f.Name())
		must.OK(t, err)
		return []*dataset.Dataset{set}
	}
	for _, pace := range []string{"true", "false"} {
		t.Run("pace="+pace, func(t *testing.T) {
			t.Parallel()
			slow := &service{version: "2.1.0", chunkTime: frameMilliseconds * time.Millisecond * 3 / 2}
			r, err := bench.Run(t.Context(), bench.Options{
				Keyword: "alexa", Out: t.TempDir(), Engines: []engines.Spec{parse(t, "wyoming:pace="+pace+",uri="+slow.start(t, "tcp"))},
				Corpus: corpus.Options{Positives: clip("..wwww#..."), Background: clip("w.w")},
			})
			must.OK(t, err)
			// The word ends 13 s into its segment, when the service is half as much behind.
			if d := r.Curves[0].Detail; d.Delay.Median < 6 || d.TooSlow < 1.45 {
				t.Errorf("a delay of %+v, at %g s for each second", d.Delay, d.TooSlow)
			}
			var table strings.Builder
			must.OK(t, report.Table(&table, r))
			if !strings.Contains(table.String(), " s (cannot keep up)") || !strings.Contains(table.String(), "wyoming cannot keep up: it needs") {
				t.Error(&table)
			}
		})
	}
}

func FuzzReadEvent(f *testing.F) {
	f.Add([]byte(`{"type":"detection","data":{"name":"a"},"data_length":15,"payload_length":2}` + "\n" + `{"timestamp":8}ab`))
	f.Add([]byte(`{"type":"info","data":{"wake":[{"models":[{"name":"alexa_v0.1"}]}]}}` + "\n"))
	r := newReader(nil)
	f.Fuzz(func(t *testing.T, text []byte) {
		r.Reset(bytes.NewReader(text))
		s := stream{paced: true}
		for e, err := readEvent(r); err == nil; e, err = readEvent(r) {
			if e.decode(&s.info) == nil {
				_, _, _ = s.info.choose("alexa", "")
			}
			_ = s.take(arrival{event: e, sent: 10})
		}
		var last int64
		for _, d := range s.found {
			if d.End <= last || d.End > 10*frameLength {
				t.Errorf("detections at %v in 10 frames", s.found)
			}
			last = d.End
		}
	})
}
