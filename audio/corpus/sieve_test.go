package corpus

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

func wantSifted(t *testing.T, p *Plan, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, s := range p.Skipped() {
		got[s.File] = s.Reason
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// asFloat saves the same samples in another format.
func asFloat(samples []int16) []byte {
	var data []byte
	for _, s := range samples {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(s)/32768))
	}
	return wav(3, 32, second, data)
}

func shifted(samples []int16, offset int16) []int16 {
	samples = slices.Clone(samples)
	pcm.Subtract(samples, -offset)
	return samples
}

func TestEqualAudioCountsOnce(t *testing.T) {
	word, speech := sound("word", second, 9000), sound("speech", 3*second, 9000)
	// These open as the others do, and are no copies.
	longerWord := append(slices.Clone(word), 1)
	otherSpeech := slices.Concat(speech[:2*second], word)
	p := must(New(Options{
		Positives:  folder("pos", wav16(word), asFloat(word), wav16(longerWord)),
		Negatives:  folder("neg", wav16(speech), wav16(speech), wav16(word)),
		Background: folder("bg", wav16(speech), asFloat(speech), wav16(otherSpeech), asFloat(word)),
		Noise:      folder("noise", wav16(word), wav16(speech)),
	}))
	wantSifted(t, p, map[string]string{
		"pos/1.wav":   "left out of the positives: it is the same audio as pos/0.wav",
		"neg/1.wav":   "left out of the negatives: it is the same audio as neg/0.wav",
		"neg/2.wav":   "left out of the negatives: it is one of the positives",
		"bg/1.wav":    "left out of the background: it is the same audio as bg/0.wav",
		"bg/3.wav":    "left out of the background: it is one of the positives",
		"noise/0.wav": "left out of the noise: it is one of the positives",
	})
	if got := []int{len(p.keywords), len(p.negatives), len(p.background), len(p.noise)}; !slices.Equal(got, []int{2, 1, 2, 1}) {
		t.Errorf("the roles have %v clips", got)
	}
}

func TestMarkedPositivesStayOutOfCopiesOfTheirRecording(t *testing.T) {
	day := sound("day", 10*second, 9000)
	parts := func(name string, seconds ...[2]int64) []*dataset.Dataset {
		set := folder(name, wav16(day))[0]
		file := set.Clips[0]
		set.Clips = nil
		for _, s := range seconds {
			file.Details = &dataset.Details{From: s[0] * second, Length: (s[1] - s[0]) * second}
			set.Clips = append(set.Clips, file)
		}
		return []*dataset.Dataset{set}
	}
	p := must(New(Options{
		Positives:  parts("pos", [2]int64{4, 5}),
		Background: slices.Concat(folder("whole", asFloat(day)), parts("parts", [2]int64{0, 4}, [2]int64{3, 7}, [2]int64{7, 10})),
	}))
	const reason = "left out of the background: it is one of the positives"
	wantSifted(t, p, map[string]string{"whole/0.wav": reason, "parts/0.wav from 3.00 s": reason})
}

func TestSilentTakesAreSkipped(t *testing.T) {
	hiss := slices.Repeat(sound("hiss", 320, 12), 100)
	faintWord := slices.Concat(slices.Repeat([]int16{2, -2}, second/2), sound("word", second/2, 30))
	opts, _ := small(9000)
	opts.Positives = folder("pos", wav16(faintWord), wav16(make([]int16, second)), wav16(hiss), wav16(shifted(hiss, -1800)))
	p := must(New(opts))
	const reason = "left out of the positives: it is silent"
	wantSifted(t, p, map[string]string{"pos/1.wav": reason, "pos/2.wav": reason, "pos/3.wav": reason})
	if _, err := p.Damage(0); err != nil {
		t.Errorf("silent takes stop a run: %v", err)
	}
}

func TestDigitalSilenceAddsNoHours(t *testing.T) {
	speech := sound("speech", 2*second, 9000)
	dither := slices.Repeat([]int16{-301, -299, -300, -300}, 10*second)
	opts, _ := small(9000)
	opts.Background = folder("bg",
		wav16(slices.Concat(speech, make([]int16, second), speech, dither, speech, make([]int16, 3*second))),
		wav16(make([]int16, second/2)))
	p := must(New(opts))
	wantSifted(t, p, map[string]string{"bg/1.wav": "left out of the background: it is digital silence, which adds no hours"})
	for _, condition := range []Condition{{}, tenDB} {
		labels, _ := render(t, p, 1, condition)
		var got [][3]int64
		for _, s := range labels.Background {
			if s.File == "bg/0.wav" {
				got = append(got, [3]int64{s.Offset / second, (s.End - s.Start) / second, s.Heard() / second})
			} else if s.Heard() != 0 {
				t.Errorf("%+v adds hours", s)
			}
		}
		// A pause of a second is speech. The first second of a longer one is scored, and adds no time.
		if want := [][3]int64{{0, 6, 5}, {45, 3, 2}}; !slices.Equal(got, want) || labels.Silence != 43*second+second/2 {
			t.Errorf("%v: offset, length and time are %v, and silence %d", condition, got, labels.Silence)
		}
	}
}

func TestPlanningCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	opts, _ := small(9000)
	if _, err := NewContext(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSpansNameTheirSpeaker(t *testing.T) {
	opts, _ := small(9000)
	for _, set := range slices.Concat(opts.Positives, opts.Background) {
		for i := range set.Clips {
			set.Clips[i].Details = &dataset.Details{Columns: map[string]string{"speaker": "of " + set.Name}}
		}
	}
	p := must(New(opts))
	keywords, _ := render(t, p, 0, Condition{})
	background, _ := render(t, p, 1, Condition{})
	if k, b := keywords.Keywords[0].Speaker, background.Background[0].Speaker; k != "of pos" || b != "of bg" {
		t.Errorf("the speakers are %q and %q", k, b)
	}
}
