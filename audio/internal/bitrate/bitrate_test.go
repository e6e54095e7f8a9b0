package bitrate

import "testing"

func TestSamples(t *testing.T) {
	for name, want := range map[string]int64{"a.FLAC": 7000, "a.wav": 4000, "mp3": 4000, "a.b/c.Mp3": 16000, "a.opus": 32000} {
		if got := Samples(name, 8000); got != want {
			t.Errorf("%s: %d, want %d", name, got, want)
		}
	}
}
