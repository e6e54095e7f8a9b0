package room

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/test/must"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// shaped is seeded noise under an envelope, which is a function of seconds.
func shaped(seconds float64, envelope func(t float64) float64) []float32 {
	random := rand.New(rand.NewPCG(1, 1))
	samples := make([]float32, int(seconds*audio.SampleRate))
	for i := range samples {
		samples[i] = float32(random.NormFloat64() * envelope(float64(i)/audio.SampleRate))
	}
	return samples
}

func decay(rt60 float64) func(float64) float64 {
	return func(t float64) float64 { return math.Pow(1000, -t/rt60) }
}

// floatWAV holds channels of equal length, with full scale at 1.
func floatWAV(channels ...[]float32) *fstest.MapFile {
	var data []float32
	for i := range channels[0] {
		for _, c := range channels {
			data = append(data, c[i])
		}
	}
	n := uint32(len(channels))
	var b bytes.Buffer
	for _, field := range []any{
		[]byte("RIFF"), uint32(36 + 4*len(data)), []byte("WAVEfmt "), uint32(16), uint16(3), uint16(n),
		uint32(audio.SampleRate), 4 * n * audio.SampleRate, uint16(4 * n), uint16(32), []byte("data"), uint32(4 * len(data)), data,
	} {
		_ = binary.Write(&b, binary.LittleEndian, field)
	}
	return &fstest.MapFile{Data: b.Bytes()}
}

func open(t *testing.T, files fstest.MapFS) (*Set, error) {
	t.Helper()
	set, err := dataset.FromFS("rooms", files)
	must.OK(t, err)
	return Open(t.Context(), []*dataset.Dataset{set})
}

func changed(samples []float32, change func(float32) float32) (out []float32) {
	for _, v := range samples {
		out = append(out, change(v))
	}
	return out
}

func TestLeadLevelOffsetAndOtherChannelsChangeNothing(t *testing.T) {
	plain := shaped(1, decay(0.5))
	want, err := NewResponse(plain)
	must.OK(t, err)
	for name, file := range map[string]*fstest.MapFile{
		"lead":   floatWAV(slices.Concat(make([]float32, 1600), plain)),
		"quiet":  floatWAV(changed(plain, func(v float32) float32 { return v / 65536 })),
		"loud":   floatWAV(changed(plain, func(v float32) float32 { return v * 4 })),
		"offset": floatWAV(changed(plain, func(v float32) float32 { return v + 0.01 })),
		"stereo": floatWAV(plain, shaped(1, decay(0.1))),
	} {
		set, err := open(t, fstest.MapFS{"r.wav": file})
		must.OK(t, err)
		got, err := set.Response(0)
		must.OK(t, err)
		if got.Clarity != want.Clarity {
			t.Errorf("%s: a clarity of %g dB, want %g", name, got.Clarity, want.Clarity)
		}
		for i := range 8000 {
			if math.Abs(float64(got.Taps[i]-want.Taps[i])) > 1e-5 {
				t.Fatalf("%s: tap %d is %g, want %g", name, i, got.Taps[i], want.Taps[i])
			}
		}
	}
}

func TestWhatIsNotAResponseIsRefused(t *testing.T) {
	for want, samples := range map[string][]float32{
		"it is silent":                  make([]float32, 8000),
		"longer than the limit of 10 s": shaped(10.1, decay(1)),
		"it is loudest 0.9":             shaped(1, func(t float64) float64 { return 1 + t*t }),
		"it does not die away":          shaped(5, decay(100)),
		"it swells again 0.40 s":        shaped(1, func(t float64) float64 { return math.Exp(-t) * math.Pow(1000, -math.Mod(t, 0.4)/0.9) }),
	} {
		_, err := open(t, fstest.MapFS{"good.wav": floatWAV(shaped(1, decay(0.5))), "odd.wav": floatWAV(samples)})
		if !errors.Is(err, dataset.ErrUnusable) || !strings.Contains(err.Error(), "odd.wav") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for name, samples := range map[string][]float32{"a click": {1}, "a cathedral": shaped(10, decay(8)), "an echo": slices.Concat([]float32{1}, make([]float32, 4000), []float32{0.7})} {
		if _, err := NewResponse(samples); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNoiseBesideResponsesIsListed(t *testing.T) {
	hum := floatWAV(shaped(11, decay(1000)))
	set, err := open(t, fstest.MapFS{"hall.wav": floatWAV(shaped(1, decay(0.5))), "hall_noise_1.wav": hum})
	must.OK(t, err)
	if set.Len() != 1 || len(set.Skipped) != 1 {
		t.Errorf("%d rooms, and skipped %v", set.Len(), set.Skipped)
	}
	if _, err := open(t, fstest.MapFS{"noise.wav": hum}); !errors.Is(err, dataset.ErrUnusable) {
		t.Errorf("noise alone gave %v", err)
	}
}

func TestALargeSetStaysOnDisk(t *testing.T) {
	files, long := fstest.MapFS{}, floatWAV(shaped(10, decay(8)))
	for i := range 30 {
		files[strconv.Itoa(i)+".wav"] = long
	}
	set, err := open(t, files)
	must.OK(t, err)
	last, err := set.Response(29)
	must.OK(t, err)
	if set.rooms[29].response != nil || !slices.Equal(last.Taps, set.rooms[0].response.Taps) {
		t.Error("the last response is in memory, or is not what its file holds")
	}
}

func quartiles(t *testing.T, set *Set, use func(file string, r *Response) bool) [3]float64 {
	var clarities []float64
	for i := range set.Len() {
		r, err := set.Response(i)
		must.OK(t, err)
		if use(filepath.Base(set.rooms[i].clip.Path), r) {
			clarities = append(clarities, r.Clarity)
		}
	}
	slices.Sort(clarities)
	n := len(clarities)
	return [3]float64{clarities[n/4], clarities[n/2], clarities[3*n/4]}
}

func TestMeasuredRooms(t *testing.T) {
	listed, err := dataset.List(testenv.Data(t, "data/rooms"))
	must.OK(t, err)
	set, err := Open(t.Context(), []*dataset.Dataset{listed})
	must.OK(t, err)
	rows, err := csv.NewReader(bytes.NewReader(must.Read(t, testenv.Data(t, "reference/rooms.csv")))).ReadAll()
	must.OK(t, err)
	homes := quartiles(t, set, func(file string, r *Response) bool {
		row := rows[slices.IndexFunc(rows, func(row []string) bool { return row[0] == file })]
		if want, _ := strconv.ParseFloat(row[3], 64); math.Abs(r.Clarity-want) > 0.2 {
			t.Errorf("%s has a clarity of %g dB, want %g", row[0], r.Clarity, want)
		}
		return row[1] == "home"
	})
	simulated := quartiles(t, Simulated(), func(string, *Response) bool { return true })
	t.Logf("the quartiles of clarity are %v in homes, and %v when simulated", homes, simulated)
	for i := range homes {
		if math.Abs(homes[i]-simulated[i]) > 3 {
			t.Error("the simulated rooms are not like homes")
		}
	}
}

func TestReadSpeechIsNotTakenForARoom(t *testing.T) {
	speech, err := dataset.List(testenv.Data(t, "data/speech/test-other"))
	must.OK(t, err)
	for _, clip := range speech.Clips {
		if _, err := read(speech, clip); !errors.Is(err, ErrNotAResponse) {
			t.Errorf("%s gave %v", clip.Path, err)
		}
	}
}
