package room

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// exponential is a room whose RT60 is known without measuring it.
func exponential(t *testing.T, rt60, directToReverberant float64) *Response {
	random := rand.New(rand.NewPCG(1, 2))
	taps := make([]float32, int(1.5*rt60*audio.SampleRate))
	for i := 40; i < len(taps); i++ {
		taps[i] = float32(random.NormFloat64() * math.Pow(1000, -audio.Seconds(int64(i))/rt60))
	}
	taps[0] = float32(math.Sqrt(energy(taps) * math.Pow(10, directToReverberant/10)))
	r, err := NewResponse(taps)
	must.OK(t, err)
	return r
}

// A loop is a speaker, a room and a microphone.
type loop struct {
	// gain is in decibels, noise and hum are amplitudes, late is in seconds, and drift in parts per million.
	gain, noise, hum, late, drift float64
	// ceiling is where the microphone clips, if before full scale.
	ceiling float32
}

func (l loop) record(t *testing.T, r *Response) []int16 {
	sweeps, err := Sweeps(DefaultLevel)
	must.OK(t, err)
	wet := new(Convolver).Convolve(sweeps, r.Taps)
	gain := math.Pow(10, l.gain/20) / math.Sqrt(energy(r.Taps))
	random := rand.New(rand.NewPCG(3, 4))
	// The speaker is given 1.5 s of silence after the end.
	heard := make([]int16, len(sweeps)+int(audio.Samples(Quiet))+3*audio.SampleRate/2)
	for i := range heard {
		v := gain * interpolate(wet, float64(i)*(1+l.drift/1e6)-l.late*audio.SampleRate)
		v += l.noise*random.NormFloat64() + l.hum*(1+math.Sin(2*math.Pi*50*audio.Seconds(int64(i))))
		if l.ceiling > 0 {
			v = max(-float64(l.ceiling), min(float64(l.ceiling), v))
		}
		heard[i] = pcm.Quantize(float32(v))
	}
	return heard
}

// interpolate is a windowed sinc, which like a sound card's filter loses the top of the band.
func interpolate(samples []float32, at float64) (sum float64) {
	const half = 16
	whole := int(math.Floor(at))
	if at == float64(whole) && whole >= 0 && whole < len(samples) {
		return float64(samples[whole])
	}
	for i := max(0, whole-half+1); i <= min(len(samples)-1, whole+half); i++ {
		x := (float64(i) - at) * math.Pi
		sum += float64(samples[i]) * 0.9 * math.Sin(0.9*x) / (0.9 * x) * (1 + math.Cos(x/half)) / 2
	}
	return sum
}

func TestMeasureRecoversARoom(t *testing.T) {
	for name, c := range map[string]struct {
		rt60, direct float64
		loop
	}{
		"without noise":        {0.6, -5, loop{}},
		"a small room":         {0.2, 0, loop{noise: 10}},
		"a hall":               {2, -10, loop{noise: 10}},
		"close":                {0.5, 10, loop{noise: 10}},
		"quiet":                {0.6, -5, loop{gain: -30, noise: 1}},
		"nearly too noisy":     {0.6, -5, loop{noise: 120}},
		"hum and an offset":    {0.6, -5, loop{noise: 10, hum: 1000}},
		"a late speaker":       {0.6, -5, loop{noise: 10, late: 3}},
		"a fast clock":         {0.6, -5, loop{noise: 10, drift: 37}},
		"a very slow clock":    {0.6, -5, loop{noise: 10, drift: -900}},
		"drift, and all noisy": {1, -5, loop{noise: 80, hum: 200, late: 0.3, drift: 200}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			known := exponential(t, c.rt60, c.direct)
			m, err := Measure(c.record(t, known))
			must.OK(t, err)
			t.Logf("RT60 %.3f s, clarity %.2f dB for %.2f, depth %.0f dB", m.RT60, m.Clarity, known.Clarity, m.Depth)
			if math.Abs(m.RT60/c.rt60-1) > 0.06 || math.Abs(m.Clarity-known.Clarity) > 0.5 {
				t.Error("want the RT60 within 6%, and the clarity within 0.5 dB")
			}
			// By then the room has fallen by 54 dB, and a noise floor has not.
			if late := window(m.Taps, int(0.9*c.rt60*audio.SampleRate), len(m.Taps)); decibels(energy(late)/energy(m.Taps)) > -46 {
				t.Errorf("the end is only %.0f dB down", decibels(energy(late)/energy(m.Taps)))
			}
			want := math.Hypot(c.noise, c.hum/math.Sqrt2)
			if got := pcm.LevelOf(m.Noise).Amplitude(); math.Abs(got-want) > want/10 || (m.Noise == nil) != (want == 0) {
				t.Errorf("%d samples of noise at %.1f, want %.1f", len(m.Noise), got, want)
			}
		})
	}
}

func TestMeasureAWire(t *testing.T) {
	m, err := Measure(loop{noise: 3}.record(t, &Response{Taps: []float32{1}}))
	must.OK(t, err)
	if m.RT60 > 0.1 || m.Clarity < 40 {
		t.Errorf("RT60 %g s and clarity %g dB", m.RT60, m.Clarity)
	}
}

func TestMeasureRefuses(t *testing.T) {
	known := exponential(t, 0.6, -5)
	good := loop{noise: 10, drift: 50}.record(t, known)
	at := func(seconds float64) int { return int(seconds * audio.SampleRate) }
	drop := func(seconds float64, n int) []int16 {
		return slices.Delete(slices.Clone(good), at(seconds), at(seconds)+n)
	}
	replace := func(seconds float64, with []int16) []int16 {
		heard := slices.Clone(good)
		copy(heard[at(seconds):], with)
		return heard
	}
	noise := loop{gain: -200, noise: 10}.record(t, known)
	knock := make([]int16, len(known.Taps))
	for i, tap := range known.Taps {
		knock[i] = int16(20000*tap) + noise[i]
	}
	for name, c := range map[string]struct {
		heard []int16
		want  error
	}{
		"nothing":                      {nil, ErrNotHeard},
		"muted":                        {make([]int16, len(good)), ErrNotHeard},
		"no speaker":                   {noise, ErrNotHeard},
		"a speaker that woke late":     {replace(0, noise[:at(4.5)]), ErrNotHeard},
		"clipped":                      {loop{gain: 20}.record(t, known), ErrClipped},
		"clipped below full scale":     {loop{noise: 10, ceiling: 2000}.record(t, known), ErrClipped},
		"noisy":                        {loop{noise: 500}.record(t, known), ErrNoisy},
		"dropped from the first":       {drop(2, 1280), ErrLostAudio},
		"dropped from the second":      {drop(6.5, 160), ErrLostAudio},
		"dropped early":                {drop(1.6, 32), ErrLostAudio},
		"a few dropped":                {drop(2.7, 3), ErrLostAudio},
		"dropped from the tail":        {drop(3.1, 1280), ErrLostAudio},
		"repeated":                     {slices.Insert(slices.Clone(good), at(6), good[at(6)-320:at(6)]...), ErrLostAudio},
		"silence inserted":             {slices.Insert(slices.Clone(good), at(2), make([]int16, 800)...), ErrLostAudio},
		"a gap":                        {replace(2, make([]int16, 160)), ErrLostAudio},
		"a gap in the noise":           {replace(11, make([]int16, 1280)), ErrLostAudio},
		"a gap under the room's noise": {replace(2.5, noise[:1280]), ErrLostAudio},
		"cut short":                    {good[:at(8)], ErrLostAudio},
		"a knock in the noise":         {replace(11, knock), ErrDisturbed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if m, err := Measure(c.heard); !errors.Is(err, c.want) {
				t.Errorf("got %v (a measurement: %t), want %v", err, m != nil, c.want)
			}
		})
	}
}

func TestMeasureIsRightOrRefusesAfterASound(t *testing.T) {
	known := exponential(t, 0.6, -5)
	quiet := loop{noise: 10}.record(t, known)
	for _, amplitude := range []float64{300, 1500, 4000} {
		// These cover the first sweep and its decay.
		for seconds := 1.2; seconds < 4.5; seconds += 0.4 {
			t.Run(fmt.Sprintf("%g at %.1f s", amplitude, seconds), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(5, 6))
				heard := slices.Clone(quiet)
				burst := window(heard, int(seconds*audio.SampleRate), audio.SampleRate/5)
				for i := range burst {
					burst[i] += int16(amplitude * random.NormFloat64())
				}
				m, err := Measure(heard)
				if err != nil {
					t.Log(err)
					return
				}
				late := decibels(energy(window(m.Taps, 9000, len(m.Taps))) / energy(m.Taps))
				if math.Abs(m.RT60/0.6-1) > 0.1 || math.Abs(m.Clarity-known.Clarity) > 1.5 || late > -leastDepth {
					t.Errorf("RT60 %.2f s, clarity %.1f dB, and the end at %.0f dB", m.RT60, m.Clarity, late)
				}
			})
		}
	}
}

func TestSweepsLevel(t *testing.T) {
	sweeps, err := Sweeps(DefaultLevel)
	must.OK(t, err)
	if peak := pcm.LevelOf(sweeps).Peak(); math.Abs(peak+20) > 0.1 {
		t.Errorf("the peak is %.1f dB", peak)
	}
	for _, level := range []float64{0, 20, -61, math.NaN()} {
		if _, err := Sweeps(level); err == nil {
			t.Errorf("%g dB was accepted", level)
		}
	}
}

// The reference's figures were taken from the same files by a separate program.
func TestMeasureRealRooms(t *testing.T) {
	f, err := os.Open(testenv.Data(t, "reference/rooms.csv"))
	must.OK(t, err)
	defer f.Close()
	rows, err := csv.NewReader(f).ReadAll()
	must.OK(t, err)
	for _, row := range rows[1:] {
		t.Run(row[0], func(t *testing.T) {
			t.Parallel()
			want, err := strconv.ParseFloat(row[2], 64)
			must.OK(t, err)
			decoder, err := audio.Open(testenv.Data(t, "data/rooms/"+row[0]))
			must.OK(t, err)
			defer decoder.Close()
			samples, err := decoder.ReadFloats(int(audio.Samples(MaxLength)))
			must.OK(t, err)
			known, err := NewResponse(samples)
			must.OK(t, err)
			m, err := Measure(loop{gain: -10, noise: 5}.record(t, known))
			must.OK(t, err)
			direct := fitDecay(known.Taps).rt60()
			t.Logf("RT60 %.2f s: %.3f from the file and %.3f by sweep; clarity %.1f dB: %.1f by sweep; depth %.0f", want, direct, m.RT60, known.Clarity, m.Clarity, m.Depth)
			if math.Abs(direct/want-1) > 0.1 || math.Abs(m.RT60/want-1) > 0.1 || math.Abs(m.Clarity-known.Clarity) > 1.5 {
				t.Error("want the RT60 within 10%, and the clarity within 1.5 dB")
			}
		})
	}
}
