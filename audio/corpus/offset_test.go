package corpus

import (
	"math"
	"slices"
	"testing"
)

func TestDCOffsetIsNoSignal(t *testing.T) {
	word := slices.Concat(sound("room", second/2, 30), sound("word", second/2, 900), sound("after", second, 30))
	speech, noise := sound("speech", 3*second, 900), sound("noise", 8*second, 300)
	mixed := func(clipOffset, noiseOffset int16) (labels [2]Labels, clips [2][]int16) {
		p := must(New(Options{
			Positives:  folder("pos", wav16(shifted(word, clipOffset))),
			Background: folder("bg", wav16(shifted(speech, clipOffset))),
			Noise:      folder("noise", wav16(shifted(noise, noiseOffset))),
		}))
		for i := range labels {
			var samples []int16
			labels[i], samples = render(t, p, i, tenDB)
			span := slices.Concat(labels[i].Keywords, labels[i].Background)[0]
			clips[i] = samples[span.Start:span.End]
		}
		return labels, clips
	}
	plain, plainClips := mixed(0, 0)
	if end := plain[0].Keywords[0]; end.WordEnd-end.Start != second {
		t.Errorf("the word ends at %d", end.WordEnd-end.Start)
	}
	for _, offsets := range [][2]int16{{-1800, 0}, {0, 4000}, {200, -100}} {
		labels, clips := mixed(offsets[0], offsets[1])
		if got, want := labels[0].Keywords[0].WordEnd, plain[0].Keywords[0].WordEnd; got != want {
			t.Errorf("offsets %v: the word ends at %d, want %d", offsets, got, want)
		}
		for i := range labels {
			if got, want := labels[i].RMSSNRSum, plain[i].RMSSNRSum; math.Abs(got-want) > 0.1 {
				t.Errorf("offsets %v: an SNR of %.2f dB by RMS, want %.2f", offsets, got, want)
			}
			// The offset is estimated to within a few steps.
			if !slices.EqualFunc(clips[i], plainClips[i], func(a, b int16) bool { return max(a-b, b-a) <= 10 }) {
				t.Errorf("offsets %v: segment %d is another mix", offsets, i)
			}
		}
	}
}
