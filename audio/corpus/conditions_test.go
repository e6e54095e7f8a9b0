package corpus

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/effect"
	"github.com/piwwbench/piwwbench/audio/pcm"
)

func renderIn(t *testing.T, p *Plan, index int, c effect.Condition) (Labels, []int16) {
	t.Helper()
	s, err := p.Render(t.Context(), index, c)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	return s.Labels, must(audio.Append(nil, s.Source(), math.MaxInt))
}

// echoes is a response with a lead, whose last echo comes after the 0.5 s before a keyword.
func echoes(lead int) (file []byte, taps map[int]float64) {
	taps = map[int]float64{0: 0.5, 37: -1, 900: 0.25, 9000: 0.125}
	samples := make([]int16, lead+9001)
	for at, tap := range taps {
		samples[lead+at] = int16(16000 * tap)
	}
	return wav16(samples), taps
}

// addReverberated adds a direct convolution with the clip's own energy.
func addReverberated(sum []float64, at int64, clip []int16, taps map[int]float64) {
	wet := make([]float64, len(clip)+9000)
	for i, s := range clip {
		for delay, tap := range taps {
			wet[i+delay] += tap * float64(s)
		}
	}
	var energy float64
	for _, v := range wet {
		energy += v * v
	}
	gain := math.Sqrt(pcm.LevelOf(clip).Energy() / energy)
	for i, v := range wet {
		sum[int(at)+i] += v * gain
	}
}

func TestARoomIsADirectConvolutionWhoseTailRingsOn(t *testing.T) {
	opts, _ := small(12000)
	file, taps := echoes(0)
	opts.Rooms = folder("rooms", file)
	p := must(New(opts))
	for index := range p.Segments() {
		labels, dry := renderIn(t, p, index, effect.Clean)
		want := make([]float64, len(dry)+9000)
		addReverberated(want, 0, dry[:warmUpLength], taps)
		for _, s := range labels.Background {
			addReverberated(want, s.Start, dry[s.Start:s.End], taps)
		}
		for _, s := range labels.Keywords {
			lead := s.Start - gapLength - leadLength
			addReverberated(want, lead, dry[lead:lead+leadLength], taps)
			addReverberated(want, s.Start, dry[s.Start:s.End-second], taps)
		}
		_, got := renderIn(t, p, index, "room")
		for i, s := range got {
			if math.Abs(float64(s)-want[i]) > 1 {
				t.Fatalf("segment %d: sample %d is %d, want %.1f", index, i, s, want[i])
			}
		}
	}
}

func TestAResponsesLeadChangesNothing(t *testing.T) {
	var labels [2]Labels
	for i, lead := range []int{0, second / 10} {
		opts, _ := small(12000)
		file, _ := echoes(lead)
		opts.Rooms = folder("rooms", file)
		labels[i], _ = renderIn(t, must(New(opts)), 0, "room")
	}
	if diff := cmp.Diff(labels[0], labels[1]); diff != "" {
		t.Error(diff)
	}
}

func TestConditionsKeepTheClipsWhereTheyAre(t *testing.T) {
	opts, _ := small(30000)
	opts.Negatives = folder("near", wav16(sound("near", 9000, 9000)))
	p := must(New(opts))
	conditions, _, _ := effect.Expand([]string{"home", "command+talker:snr=0+level:db=30+room"}, true)
	var hashes []string
	for index := range p.Segments() {
		clean, _ := renderIn(t, p, index, effect.Clean)
		for _, c := range conditions {
			got, _ := renderIn(t, p, index, c)
			if diff := cmp.Diff(slices.Concat(clean.Keywords, clean.Background, clean.Negatives), slices.Concat(got.Keywords, got.Background, got.Negatives),
				cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Clarity" }, cmp.Ignore())); diff != "" {
				t.Errorf("%s: %s", c, diff)
			}
			shared, _ := renderIn(t, p, index, c.OutsideKeywords())
			if same := c == c.OutsideKeywords() || index > 0; same != (got.Hash == shared.Hash) || (got.Hash == clean.Hash) != (c == "command" && index > 0) {
				t.Errorf("segment %d in %s is wrongly like, or unlike, another condition's", index, c)
			}
			hashes = append(hashes, got.Hash)
		}
	}
	// The system tests run this on arm64 and ARMv7 too.
	if got := pcm.Hash(pcm.Samples([]byte(strings.Join(hashes, ""))))[:16]; got != "ff9ed45a279eff43" {
		t.Errorf("the conditions' audio is now %s, so stored runs cannot go on", got)
	}
}

func TestRoomsAreDealtEvenly(t *testing.T) {
	opts, _ := small(12000)
	var takes [][]byte
	for i := range 180 {
		takes = append(takes, wav16(sound(strings.Repeat("x", i), 4000, 9000)))
	}
	opts.Positives = folder("pos", takes...)
	p := must(New(opts))
	uses := map[float64]int{}
	for index := range p.KeywordSegments() {
		labels, _ := renderIn(t, p, index, "room")
		for _, s := range labels.Keywords {
			uses[*s.Clarity]++
		}
	}
	for clarity, n := range uses {
		if n != 6 || p.KeywordSegments() < 2 {
			t.Errorf("the room with a clarity of %g dB has %d of 180 clips in %d segments", clarity, n, p.KeywordSegments())
		}
	}
}

func loudestFrame(samples []int16) (peak float64) {
	for frame := range slices.Chunk(samples, 512) {
		peak = max(peak, float64(pcm.Energy(frame)))
	}
	return peak
}

func minus(a, b []int16) []int16 {
	difference := slices.Clone(a)
	for i := range difference {
		difference[i] -= b[i]
	}
	return difference
}

func TestATalkerHasItsSNRAndComesFromTheTalkers(t *testing.T) {
	opts, clips := small(12000)
	// The talker is the only audio whose samples alternate, and has long digital silences.
	voice := slices.Repeat([]int16{900, -900}, 2*second)
	opts.Talkers = folder("tv", wav16(slices.Concat(voice, make([]int16, 20*second))), []byte("not audio"), wav16(clips["pos/0.wav"]))
	p := must(New(opts))
	if sifted := p.Sifted(); len(sifted) != 1 || !strings.Contains(sifted[0].Reason, "talkers: it is one of the positives") {
		t.Errorf("left out %v", sifted)
	}
	labels, dry := renderIn(t, p, 1, effect.Clean)
	mixed, wet := renderIn(t, p, 1, "talker:snr=6")
	for _, s := range labels.Background {
		added := minus(wet[s.Start:s.End], dry[s.Start:s.End])
		if snr := 10 * math.Log10(loudestFrame(dry[s.Start:s.End])/loudestFrame(added)); math.Abs(snr-6) > 0.1 || added[0] != -added[1] {
			t.Errorf("%s has an SNR of %.2f dB, over %v", s.File, snr, added[:4])
		}
	}
	if len(mixed.Skipped) != 1 || mixed.Skipped[0].File != "tv/1.wav" {
		t.Errorf("skipped %v", mixed.Skipped)
	}
	opts.Talkers = folder("tv", wav16(make([]int16, 5*second)))
	if err := must(New(opts)).Check(); !errors.Is(err, dataset.ErrUnusable) {
		t.Errorf("silent talkers gave %v", err)
	}
}

func TestACommandFollowsTheWordAtOnce(t *testing.T) {
	opts, _ := small(3000)
	word := sound("word", 8000, 9000)
	opts.Positives = folder("pos", wav16(slices.Concat(word, make([]int16, second))))
	p := must(New(opts))
	labels, dry := renderIn(t, p, 0, effect.Clean)
	_, wet := renderIn(t, p, 0, "command")
	added := minus(wet, dry)
	start := slices.IndexFunc(added, func(s int16) bool { return s != 0 })
	if pause := audio.Seconds(int64(start) - labels.Keywords[0].WordEnd); pause < 0 || pause > 0.06 {
		t.Fatalf("the command starts %.3f s after the word", pause)
	}
	if gain := 10 * math.Log10(loudestFrame(added[start:start+second])/loudestFrame(word)); math.Abs(gain) > 1 {
		t.Errorf("the command is %.1f dB louder than the word", gain)
	}
}

func TestALevelRoundsAndClipsWithoutTheOffset(t *testing.T) {
	opts, _ := small(12000)
	opts.Background = folder("bg", wav16(slices.Repeat([]int16{2014, 1986, 9000, -5000}, second)))
	p := must(New(opts))
	for c, want := range map[effect.Condition][]int16{"level": {1, -1, 700, -700}, "level:db=20": {140, -140, 32767, -32768}} {
		labels, got := renderIn(t, p, 1, c)
		if got = got[labels.Background[0].Start:][:4]; !slices.Equal(got, want) {
			t.Errorf("%s gave %v, want %v", c, got, want)
		}
	}
}
