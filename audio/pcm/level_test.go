package pcm

import (
	"math"
	"slices"
	"testing"
)

func TestLevelLeavesOutTheOffset(t *testing.T) {
	for _, offset := range []int16{0, -1800, 20000} {
		samples := slices.Repeat([]int16{offset + 3277, offset - 3277}, 1000)
		var l Level
		l.Add(samples[:333])
		l.Add(samples[333:])
		if math.Abs(l.RMS()+20) > 0.01 || math.Abs(l.Peak()+20) > 0.01 || l.Flat() || Offset(samples) != offset {
			t.Errorf("offset %d: RMS %.2f, peak %.2f, estimated offset %d", offset, l.RMS(), l.Peak(), Offset(samples))
		}
		if l := LevelOf(slices.Repeat([]int16{offset}, 999)); l.RMS() != FloorDB || l.Peak() != FloorDB || !l.Flat() {
			t.Errorf("a constant %d has RMS %.2f and peak %.2f", offset, l.RMS(), l.Peak())
		}
	}
}

func TestRumbleIsNoOffset(t *testing.T) {
	rumble := make([]int16, 40000)
	for i := range rumble {
		rumble[i] = int16(9000 * math.Sin(float64(i)*2*math.Pi/16000))
	}
	if got := Offset(rumble); got != 0 {
		t.Errorf("two and a half cycles of 1 Hz have the offset %d", got)
	}
}

func TestSilenceDoesNotDependOnBlocks(t *testing.T) {
	loud := slices.Repeat([]int16{100, -100}, 1600)
	samples := slices.Concat(make([]int16, 32000), loud, make([]int16, LongestPause), loud, make([]int16, 16001))
	for _, block := range []int{1, 333, len(samples)} {
		var f SilenceFinder
		for chunk := range slices.Chunk(samples, block) {
			f.Add(chunk)
		}
		got, _ := f.Finish()
		if want := []Stretch{{0, 32000}, {54400, 70401}}; !slices.Equal(got, want) {
			t.Errorf("in blocks of %d: %v, want %v", block, got, want)
		}
	}
}

func TestSilenceAsProgramsWriteIt(t *testing.T) {
	repeat := func(samples ...int16) []int16 { return slices.Repeat(samples, 16000) }
	for name, samples := range map[string][]int16{
		"dithered 8-bit":  repeat(0, 256, 0, -256),
		"dithered mu-law": repeat(0, 8, 0, -8),
		"lossy dither":    repeat(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, -2),
	} {
		var f SilenceFinder
		f.Add(samples)
		if _, soundless := f.Finish(); !soundless || !Silent(samples) {
			t.Errorf("%s: soundless is %v, and silent %v", name, soundless, Silent(samples))
		}
	}
	if resampledOffset := slices.Concat([]int16{500, 1100}, repeat(1000), []int16{1100, 500}); !Silent(resampledOffset) {
		t.Error("the edges of an offset pass for a word")
	}
	var f SilenceFinder
	faintWord := slices.Concat(repeat(2, -2), repeat(20, -20)[:4000])
	f.Add(faintWord)
	if _, soundless := f.Finish(); soundless || Silent(faintWord) {
		t.Error("a faint word is taken for silence")
	}
}

func TestFaintPausesAreSpeechUnlessLong(t *testing.T) {
	word := slices.Repeat([]int16{100, -100}, 1600)
	faint := func(seconds int) []int16 {
		return slices.Repeat([]int16{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, -2}, 1000*seconds)
	}
	var f SilenceFinder
	f.Add(slices.Concat(word, faint(3), word, faint(6), make([]int16, 32000), faint(6), word))
	if got, _ := f.Finish(); !slices.Equal(got, []Stretch{{54400, 54400 + 14*16000}}) {
		t.Errorf("got %v", got)
	}
}
