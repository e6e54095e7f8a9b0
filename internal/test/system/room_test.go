//go:build system

package system

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/shlex"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/audio/room"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/metrics"
)

// air is what a microphone hears of the raw samples that a speaker plays: a room, and a faint hiss.
type air struct {
	speaker   io.Reader
	taps      []float32
	gain      float64
	random    *rand.Rand
	convolver room.Convolver
	ringing   []float32
	ready     bytes.Buffer
}

func (a *air) Read(p []byte) (int, error) {
	const block, hiss = audio.SampleRate / 10, 5
	if a.ready.Len() > 0 {
		return a.ready.Read(p)
	}
	played := make([]byte, 2*block)
	if _, err := io.ReadFull(a.speaker, played); err != nil {
		return 0, err
	}
	wet := a.convolver.Convolve(pcm.Samples(played), a.taps)
	for i, v := range a.ringing {
		wet[i] += v
	}
	heard := make([]int16, block)
	for i := range heard {
		heard[i] = pcm.Quantize(float32(a.gain*float64(wet[i]) + hiss*a.random.NormFloat64()))
	}
	a.ringing = append(a.ringing[:0], wet[block:]...)
	a.ready.Write(pcm.Bytes(heard))
	return a.ready.Read(p)
}

// virtualRoom has a response between the sinks "speaker" and "mic". With a gain of 0 dB it keeps the level of white noise.
func virtualRoom(t *testing.T, response *room.Response, gain float64) *sound {
	s := pulseAudio(t, sink("speaker", "rate=48000", "channels=2"), sink("mic"))
	var energy float64
	for _, tap := range response.Taps {
		energy += float64(tap * tap)
	}
	r, w, err := os.Pipe()
	must.OK(t, err)
	defer w.Close()
	t.Cleanup(func() { _ = r.Close() })
	through := &air{speaker: r, taps: response.Taps, gain: math.Pow(10, gain/20) / math.Sqrt(energy), random: rand.New(rand.NewPCG(1, 2))}

	format := []string{"--raw", "--rate=16000", "--channels=1", "--format=s16le", "--latency-msec=200", "-d"}
	record := s.program("parec").command(t, append(format, "speaker.monitor")...)
	record.Stdout = w
	play := s.program("pacat").command(t, append(format, "mic")...)
	// This much in hand keeps a busy machine from starving the microphone.
	play.Stdin = io.MultiReader(bytes.NewReader(make([]byte, 2*audio.Samples(1500*time.Millisecond))), through)
	start(t, record)
	start(t, play)
	return s
}

// exponentialRoom has an RT60 that is known without measuring it.
func exponentialRoom(t *testing.T, rt60 float64) *room.Response {
	random := rand.New(rand.NewPCG(3, 4))
	taps := make([]float32, int(1.5*rt60*audio.SampleRate))
	for i := range taps {
		taps[i] = float32(random.NormFloat64() * math.Pow(1000, -audio.Seconds(int64(i))/rt60))
	}
	taps[0] = 10
	response, err := room.NewResponse(taps)
	must.OK(t, err)
	return response
}

type measuredRoom struct {
	RT60                     float64 `json:"rt60_seconds"`
	Clarity                  float64 `json:"clarity_db"`
	Response, Noise, Command string
}

// runDataRoom tries again when audio was lost, as a user of a busy machine is told to.
func (s *sound) runDataRoom(out string) (r *running) {
	s.t.Helper()
	for range 3 {
		r = start(s.t, s.with(native(s.t)).command(s.t, "data", "room", "--json", "--out", out, "--speaker", "speaker", "--device", "mic"))
		if r.status() == 0 || !strings.Contains(r.stderr.String(), "audio was lost") {
			break
		}
		s.t.Log(r.stderr.String())
	}
	return r
}

// measureRoom wants the figures of the room that is there.
func (s *sound) measureRoom(out string, rt60, clarity float64) measuredRoom {
	t := s.t
	t.Helper()
	r := s.runDataRoom(out)
	if r.status() != 0 {
		t.Fatal("the measurement failed")
	}
	m := decode[measuredRoom](t, []byte(r.stdout.String()))[0]
	t.Logf("RT60 %.3f s for %.2f, and clarity %.2f dB for %.2f", m.RT60, rt60, m.Clarity, clarity)
	if math.Abs(m.RT60/rt60-1) > 0.1 || math.Abs(m.Clarity-clarity) > 1.5 {
		t.Error("want the RT60 within 10%, and the clarity within 1.5 dB")
	}
	return m
}

func TestDataRoomRecoversAKnownRoom(t *testing.T) {
	t.Parallel()
	const rt60 = 0.6
	known := exponentialRoom(t, rt60)
	m := virtualRoom(t, known, 0).measureRoom(filepath.Join(t.TempDir(), "Ann's kitchen"), rt60, known.Clarity)

	command, err := shlex.Split(m.Command)
	must.OK(t, err)
	args := slices.Concat(command[1:], []string{"--json", "--no-profile", "--out", t.TempDir(), "--engine", "template", "--max-settings", "2"})
	results := decode[metrics.Results](t, native(t).run(t, args...))[0]
	if len(results.CurvesIn("room")) != 1 || len(results.CurvesIn("room+noise")) != 1 {
		t.Errorf("%s gave %+v", m.Command, results.Curves)
	}
}

func TestDataRoomRefusesAndWritesNothing(t *testing.T) {
	t.Parallel()
	for message, gain := range map[string]float64{"was clipped": 30, "too noisy": -45, "was not heard": -200} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			out := filepath.Join(t.TempDir(), "kitchen")
			r := virtualRoom(t, exponentialRoom(t, 0.6), gain).runDataRoom(out)
			if r.status() != 1 || !strings.Contains(r.stderr.String(), message) || r.stdout.String() != "" {
				t.Errorf("exit status %d, want 1 with %q and no result", r.status(), message)
			}
			if _, err := os.Stat(out); err == nil {
				t.Error("the folder was made")
			}
		})
	}
}
