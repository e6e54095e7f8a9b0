package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/worker"
	"github.com/piwwbench/piwwbench/harness/watch/watchtest"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

func TestMain(m *testing.M) { watchtest.Main(m) }

func same(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-3), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

// A rig is a watch on a microphone that the test speaks into.
type rig struct {
	*Watch
	t       *testing.T
	events  chan any // a Block or an error
	refusal error    // of the next Open

	log   watchtest.Log
	mu    sync.Mutex
	heard map[string][]float64
}

func (*rig) Source() string { return sourceMicrophone }

func (r *rig) Open(ctx context.Context) (Stream, error) {
	err := r.refusal
	r.refusal = nil
	return spoken{ctx, r.events}, err
}

type spoken struct {
	ctx    context.Context
	events chan any
}

func (spoken) Name() string { return "rig" }
func (spoken) Close()       {}

func (s spoken) Next() (Block, error) {
	select {
	case e := <-s.events:
		b, _ := e.(Block)
		err, _ := e.(error)
		return b, err
	case <-s.ctx.Done():
		return Block{}, s.ctx.Err()
	}
}

func newRig(t *testing.T, opts Options, specs ...string) *rig {
	r := &rig{t: t, events: make(chan any), heard: map[string][]float64{}}
	for _, text := range specs {
		spec, err := engines.ParseSpec(text)
		must.OK(t, err)
		e, err := worker.Prepare(t.Context(), spec, "alexa", worker.Options{Timeout: time.Hour})
		must.OK(t, err)
		opts.Engines = append(opts.Engines, e)
	}
	if opts.Input == nil {
		opts.Input = r
	}
	opts.Log = r.log.Logger()
	opts.OnDetection = func(d Detection) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.heard[d.Engine] = append(r.heard[d.Engine], d.Seconds)
	}
	var err error
	r.Watch, err = New(opts)
	must.OK(t, err)
	return r
}

func (r *rig) start() (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	done := make(chan error, 1)
	go func() { done <- r.Run(ctx) }()
	stop = sync.OnceFunc(func() { cancel(); must.OK(r.t, <-done) })
	r.t.Cleanup(stop)
	return stop
}

func (r *rig) await(what string, holds func(metrics.Live) bool) (s metrics.Live) {
	r.t.Helper()
	must.Await(r.t, what, func() bool { s = r.State(); return holds(s) })
	return s
}

// block is 100 ms, five of the fake's frames, of which the first has the given peak.
func block(peak int16) Block {
	b := Block{Samples: make([]int16, 1600)}
	b.Samples[0] = peak
	return b
}

// say sends a block, and waits until the first engine has had it.
func (r *rig) say(b Block) {
	r.t.Helper()
	before := r.State().Engines[0].Frames
	r.events <- b
	r.await("the block processed", func(s metrics.Live) bool { return s.Engines[0].Frames > before })
}

func TestASlowEngineLosesOnlyItsOwnAudio(t *testing.T) {
	r := newRig(t, Options{}, "fake:label=quick", "fake:label=slow")
	stop := r.start()
	r.say(block(0))
	pid := r.await("both at work", func(s metrics.Live) bool { return s.Engines[1].Frames == 5 }).Engines[1].PID
	must.OK(t, syscall.Kill(pid, syscall.SIGSTOP))
	r.await("the worker stopped", func(metrics.Live) bool {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
		return !slices.ContainsFunc(threads, func(path string) bool {
			status, _ := os.ReadFile(path)
			return !strings.Contains(string(status), "(stopped)")
		})
	})
	r.say(block(0))
	r.await("a block in hand", func(s metrics.Live) bool { return s.Input.Seconds == 0.2 && len(r.lanes[1].queue) == 0 })
	// The word at 1 s fits in the queue, and the one at 4 s does not.
	for i := 2; i < 50; i++ {
		r.say(block(map[int]int16{10: 30000, 40: 30000}[i]))
	}
	r.await("all audio offered", func(s metrics.Live) bool { return s.Input.Seconds == 5 })
	must.OK(t, syscall.Kill(pid, syscall.SIGCONT))
	r.await("the queue emptied", func(s metrics.Live) bool { return s.Engines[1].Frames == 5*(2+queueBlocks) })
	r.say(block(30000))
	s := r.await("the last word", func(s metrics.Live) bool { return s.Engines[0].Detections == 3 && s.Engines[1].Detections == 2 })
	stop()

	same(t, map[string][]float64{"quick": {1.02, 4.02, 5.02}, "slow": {1.02, 5.02}}, r.heard)
	same(t, []int64{0, 5 * (48 - queueBlocks)}, []int64{s.Engines[0].DroppedFrames, s.Engines[1].DroppedFrames})
	same(t, 1, r.log.Count("cannot keep up"))
	if syscall.Kill(pid, 0) == nil || r.State().Engines[1].PID != 0 {
		t.Error("a worker outlived the watch")
	}
}

func TestACrashedWorkerRestartsWithBackOff(t *testing.T) {
	r := newRig(t, Options{}, "fake:label=sound", "fake:label=frail,fault=abort,at=0.15,print=oops")
	stop := r.start()
	for restarts := range int64(2) {
		r.await("a worker", func(s metrics.Live) bool { return s.Engines[1].PID != 0 && s.Engines[1].Restarts == restarts })
		r.say(block(0))
		r.await("it working", func(s metrics.Live) bool { return s.Engines[1].Problem == "" })
		r.say(block(0))
		r.await("its last words", func(s metrics.Live) bool { return strings.Contains(s.Engines[1].Problem, "oops") })
	}
	r.await("a third worker", func(s metrics.Live) bool { return s.Engines[1].PID != 0 && s.Engines[1].Restarts == 2 })
	r.say(block(30000))
	s := r.await("the word", func(s metrics.Live) bool { return s.Engines[0].Detections+s.Engines[1].Detections == 2 })
	stop()

	same(t, map[string][]float64{"sound": {0.42}, "frail": {0.42}}, r.heard)
	same(t, []int{1, 1}, []int{r.log.Count("until_restart=1s"), r.log.Count("until_restart=2s")})
	same(t, []int64{0, 10}, []int64{s.Engines[0].DroppedFrames, s.Engines[1].DroppedFrames})
	if err := s.Failure(); err == nil || strings.Contains(err.Error(), "sound") {
		t.Errorf("the failure is %v", err)
	}
}

func TestAFailingInputIsReopened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{})
		r.refusal = errors.New("no such device")
		if err := r.Run(t.Context()); err == nil {
			t.Error("a device that was never there is no error")
		}

		r = newRig(t, Options{Persist: true})
		r.refusal = errors.New("no such device")
		r.start()
		expect := func(up bool, problem string, losses int64) {
			t.Helper()
			synctest.Wait()
			in := r.State().Input
			same(t, []any{up, problem, losses}, []any{in.Up, in.Problem, in.Losses})
		}
		expect(false, "no such device", 0)
		r.events <- block(0)
		expect(true, "", 0)
		r.events <- fmt.Errorf("unplugged: %w", io.EOF)
		r.events <- errors.New("still gone")
		expect(false, "still gone", 1)
		r.events <- Block{Samples: make([]int16, 1600), Gaps: 2}
		expect(true, "", 1)
		same(t, []any{0.2, int64(2), 2}, []any{r.State().Input.Seconds, r.State().Input.Gaps, r.log.Count("no input")})
	})
}

func TestLevelClippingAndMuting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{})
		r.start()
		play := func(length int, wave ...int16) metrics.Input {
			r.events <- Block{Samples: slices.Repeat(wave, length/len(wave))}
			synctest.Wait()
			return r.State().Input
		}
		const second = audio.SampleRate
		same(t, -6.0206, play(second/2, 16384, -16384).LevelDB)
		in := play(second/2, 0)
		same(t, []any{-9.0309, -6.0206, int64(0), 0}, []any{in.LevelDB, in.PeakDB, in.ClippedSamples, r.log.Count("clipping")})
		in = play(second, math.MinInt16, 0, math.MaxInt16, 0)
		same(t, []any{0.0, int64(second / 2), 1}, []any{in.PeakDB, in.ClippedSamples, r.log.Count("clipping")})
		same(t, float64(pcm.FloorDB), play(second, 0).LevelDB)
		for i := 2; i <= 6; i++ {
			same(t, i >= 5, play(second, 100, 101).Muted)
		}
		same(t, []any{false, 1}, []any{play(second, 3, -3).Muted, r.log.Count("digital silence")})
	})
}

func recordings(t *testing.T, files map[string][]int16) []*dataset.Dataset {
	dir := t.TempDir()
	for name, samples := range files {
		if samples != nil {
			watchtest.WriteWAV(t, filepath.Join(dir, name), samples)
		} else {
			must.OK(t, os.WriteFile(filepath.Join(dir, name), []byte("no audio"), 0o600))
		}
	}
	set, err := dataset.Open(dir)
	must.OK(t, err)
	return []*dataset.Dataset{set}
}

func TestEveryEngineHearsTheWholeReplay(t *testing.T) {
	// The firings at 2.00, 2.08, 2.96, 3.04 and 5.00 s are three detections.
	first := make([]int16, 6*audio.SampleRate)
	for _, ms := range []int{2000, 2080, 2960, 3040, 5000} {
		first[16*ms-1] = 30000
	}
	sets := recordings(t, map[string][]int16{"a.wav": first, "b.wav": nil, "c.wav": block(12000).Samples})
	r := newRig(t, Options{Input: Replay{Sets: sets, Unpaced: true}, Lossless: true}, "fake:label=deaf", "fake:label=keen,scores=true,setting=0.3")
	must.OK(t, r.Run(t.Context()))
	same(t, map[string][]float64{"deaf": {2, 3.04, 5}, "keen": {2, 3.04, 5, 7.02}}, r.heard)
	for _, e := range r.State().Engines {
		same(t, []any{8.1, uint64(405), int64(0)}, []any{e.AudioSeconds, e.Frames, e.DroppedFrames})
		if e.FrameTimes.Count != e.Frames || e.FrameTimes.Buckets()[0.25] == 0 || e.CPUSeconds <= 0 {
			t.Errorf("its costs are %+v", e)
		}
	}

	r = newRig(t, Options{Input: Replay{Sets: recordings(t, map[string][]int16{"b.wav": nil}), Loop: true}})
	if err := r.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "no usable audio") {
		t.Errorf("a loop of nothing gave %v", err)
	}
}

func TestALoopIsPacedAndCountsOnAfterAPause(t *testing.T) {
	sets := recordings(t, map[string][]int16{"a.wav": make([]int16, audio.SampleRate)})
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, Options{Input: Replay{Sets: sets, Loop: true}})
		for _, want := range []float64{10, 20} {
			stop := r.start()
			time.Sleep(10*time.Second + time.Millisecond)
			stop()
			in := r.State().Input
			same(t, []any{want, false, false, int64(0)}, []any{in.Seconds, in.Up, in.Muted, in.Losses})
		}
	})
}

func TestRealTimeFactorFollowsTheLastMinute(t *testing.T) {
	l := lane{engine: &worker.Engine{Info: engines.Info{FrameLength: 1600}}}
	l.state.FrameTimes = metrics.NewHistogram(0.0005, 0.001, 0.25)
	for i := range 660 {
		cpu := 100 * time.Millisecond
		if i >= 600 {
			cpu *= 3
		}
		l.account(worker.Output{Frames: 10, CPU: cpu, FrameTimes: []time.Duration{time.Millisecond, time.Second}}, worker.Footprint{})
	}
	same(t, []float64{0.3 - 0.2/math.E, 78, 660}, []float64{l.state.RealTimeFactor, l.state.CPUSeconds, l.state.AudioSeconds})
	same(t, map[float64]uint64{0.0005: 0, 0.001: 660, 0.25: 660}, l.state.FrameTimes.Buckets())
}

func TestConfirmer(t *testing.T) {
	at := func(seconds float64) time.Time { return time.Unix(1e9, int64(seconds*1e9)) }
	// An event is a press or a detection at a time, in the order that they are reported.
	for events, want := range map[string]metrics.Confirmations{
		"d10 p11":         {Hits: 1},
		"d10 p13":         {Hits: 1},
		"p10 d11":         {Hits: 1},
		"p10 p13 d9.5":    {Hits: 1, Misses: 1},
		"d10 p13.1":       {Misses: 1, Unconfirmed: 1},
		"p10 d11.1":       {Misses: 1, Unconfirmed: 1},
		"d10 d11 p12":     {Hits: 1, Unconfirmed: 1},
		"d10 p11 d12 p14": {Hits: 2},
		"d10 p11 p11.5":   {Hits: 1},
		"d10 p12.9 d16.5": {Hits: 1, Unconfirmed: 1},
	} {
		t.Run(events, func(t *testing.T) {
			c := NewConfirmer([]string{"a", "deaf"})
			for event := range strings.FieldsSeq(events) {
				var seconds float64
				if _, err := fmt.Sscanf(event, "p%g", &seconds); err == nil {
					c.Press(at(seconds))
				} else {
					_, _ = fmt.Sscanf(event, "d%g", &seconds)
					c.Detect("a", at(seconds))
				}
			}
			same(t, metrics.Confirmations{}, c.Counts(at(13))["a"])
			same(t, map[string]metrics.Confirmations{"a": want, "deaf": {Misses: want.Hits + want.Misses}}, c.Counts(at(60)))
		})
	}
}
