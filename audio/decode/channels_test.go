package decode_test

import (
	"bytes"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/test/must"
)

func wavOfChannels(channels ...[]int16) []byte {
	var interleaved []int16
	for i := range channels[0] {
		for _, channel := range channels {
			interleaved = append(interleaved, channel[i])
		}
	}
	return riff(format(1, uint16(len(channels)), 16000, 16), chunk("data", interleaved))
}

// sine lasts two seconds.
func sine(hertz, amplitude float64) []int16 {
	samples := make([]int16, 2*audio.SampleRate)
	for i := range samples {
		samples[i] = int16(amplitude * math.Sin(2*math.Pi*hertz*float64(i)/16000))
	}
	return samples
}

func decodeChannel(file []byte, channel int) ([]int16, error) {
	dec, err := decode.NewChannel(bytes.NewReader(file), channel)
	if err != nil {
		return nil, err
	}
	return audio.Append(nil, dec, math.MaxInt)
}

func decibels(got, want []int16) float64 {
	return 10 * math.Log10(float64(pcm.Energy(got))/float64(pcm.Energy(want)))
}

func TestChannelOfAnArray(t *testing.T) {
	var channels [][]int16
	for i := range 6 {
		// Their levels tell them apart, and lossy codecs keep only low tones of the fourth.
		channels = append(channels, sine(60+5*float64(i), 16000/math.Pow(1.5, float64(i))))
	}
	wav := wavOfChannels(channels...)
	files := map[string][]byte{"a.wav": wav}
	for _, path := range encode(t, wav, "a.flac", "a.ogg", "a.opus", "-c:a alac a.m4a", "a.wv") {
		files[filepath.Base(path)] = must.Read(t, path)
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for channel := range 7 {
				got, err := decodeChannel(file, channel)
				must.OK(t, err)
				if off := decibels(got, channels[max(0, channel-1)]); math.Abs(off) > 1 {
					t.Errorf("channel %d is off by %.1f dB", channel, off)
				}
			}
			if _, err := decodeChannel(file, 7); err == nil || !strings.Contains(err.Error(), "no channel 7: the file has 6") {
				t.Errorf("channel 7 gives %v", err)
			}
		})
	}
}

func TestChannelOfStereoAndMono(t *testing.T) {
	left, right := sine(300, 2000), sine(500, 12000)
	stereo := wavOfChannels(left, right)
	for _, file := range [][]byte{stereo, must.Read(t, encode(t, stereo, "a.mp3")[0])} {
		if got, err := decodeChannel(file, 2); err != nil || math.Abs(decibels(got, right)) > 1 {
			t.Errorf("not the right channel (error %v)", err)
		}
	}
	if got, err := decodeChannel(wavOf(16000, left), 5); err != nil || !slices.Equal(got, left) {
		t.Errorf("mono was not read as it is (error %v)", err)
	}
}

func TestStereoThatCancelsGivesMono(t *testing.T) {
	for _, lead := range []int{0, 25 * 16000} {
		left := append(make([]int16, lead), sine(440, 12000)...)
		dither := hiss(2 * len(left))
		for i := range left {
			left[i] += dither[len(left)+i] / 8000
		}
		for _, gain := range []float64{1, 0.5} {
			right := make([]int16, len(left))
			for i := lead; i < len(left); i++ {
				right[i] = int16(-gain * float64(left[i]))
			}
			for i := range right {
				right[i] += dither[i] / 8000
			}
			wav := wavOfChannels(left, right)
			if !slices.Equal(mustDecode(t, wav), left) || gain < 1 && !slices.Equal(mustDecode(t, wavOfChannels(right, left)), left) {
				t.Errorf("with a lead of %d and a gain of %g, the louder channel was not read", lead, gain)
			}
			checkSeeks(t, wav)
			for _, path := range encode(t, wav, "a.mp3", "a.ogg", "a.wv") {
				if off := decibels(mustDecode(t, must.Read(t, path)), left); math.Abs(off) > 1 {
					t.Errorf("%s with a lead of %d and a gain of %g is off by %.1f dB", filepath.Base(path), lead, gain, off)
				}
			}
		}
	}
}

type countedReader struct {
	*bytes.Reader
	bytes int
}

func (r *countedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.bytes += n
	return n, err
}

func TestOrdinaryStereoIsAveragedInOnePass(t *testing.T) {
	for _, n := range []int{16_000, 500_000} {
		noise := hiss(2 * n)
		file := wavOfChannels(noise[:n], noise[n:])
		r := &countedReader{Reader: bytes.NewReader(file)}
		dec, err := decode.New(r)
		must.OK(t, err)
		got, err := audio.Append(nil, dec, math.MaxInt)
		must.OK(t, err)
		for i := range n {
			if want := math.Round((float64(noise[i]) + float64(noise[n+i])) / 2); float64(got[i]) != want {
				t.Fatalf("sample %d is %d, want %g", i, got[i], want)
			}
		}
		if r.bytes > len(file)+100 {
			t.Errorf("read %d bytes of %d", r.bytes, len(file))
		}
	}
}
