package corpus

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/rng"
)

const second = audio.SampleRate

var tenDB = Condition{Noisy: true, SNR: 10}

// sound is noise that swells to level and fades, so that its peak and RMS
// levels differ. It takes no floating point, and is the same everywhere.
func sound(name string, n int, level int64) []int16 {
	random, samples := rng.New(0, name), make([]int16, n)
	for i := range samples {
		swell := int64(n/4 + 3*min(i, n-i)/2)
		samples[i] = int16((random.Below(2*level+1) - level) * swell / int64(n))
	}
	return samples
}

// wav makes a mono file with the size left open, as from a pipe.
func wav(tag, bits uint16, rate uint32, data []byte) []byte {
	le := binary.LittleEndian
	b := le.AppendUint16(le.AppendUint16([]byte("RIFF\x00\x00\x00\x00WAVEfmt \x10\x00\x00\x00"), tag), 1)
	b = le.AppendUint16(le.AppendUint16(le.AppendUint32(le.AppendUint32(b, rate), rate*uint32(bits/8)), bits/8), bits)
	return append(append(b, "data\x00\x00\x00\x00"...), data...)
}

func wav16(samples []int16) []byte { return wav(1, 16, second, pcm.Bytes(samples)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// folder is a dataset in memory, whose clips are named 0.wav, 1.wav and so on.
func folder(name string, files ...[]byte) []*dataset.Dataset {
	fsys := fstest.MapFS{}
	for i, data := range files {
		fsys[fmt.Sprint(i, ".wav")] = &fstest.MapFile{Data: data}
	}
	return []*dataset.Dataset{must(dataset.FromFS(name, fsys))}
}

// small is a corpus of one keyword segment and one background segment. Its
// clips are returned by their names in labels.
func small(level int64) (Options, map[string][]int16) {
	clips := map[string][]int16{}
	set := func(name string, level int64, lengths ...int) []*dataset.Dataset {
		var files [][]byte
		for i, n := range lengths {
			file := fmt.Sprintf("%s/%d.wav", name, i)
			clips[file] = sound(file, n, level/int64(i+1))
			files = append(files, wav16(clips[file]))
		}
		return folder(name, files...)
	}
	return Options{
		Positives:  set("pos", level, 12000, 16001, 9000, 300),
		Background: set("bg", level, 40000, 25000, 33333),
		Noise:      set("noise", 5000, 30000, 90000),
		Seed:       1,
	}, clips
}

func render(t *testing.T, p *Plan, index int, c Condition) (Labels, []int16) {
	t.Helper()
	s, err := p.Render(t.Context(), index, c)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	samples := must(audio.Append(make([]int16, 0, s.Samples+second), s.Source(), math.MaxInt))
	if s.Samples != int64(len(samples)) || s.Hash != pcm.Hash(samples) {
		t.Errorf("segment %d: the labels' length and hash are not those of the audio", index)
	}
	return s.Labels, samples
}

// listing has no files, so no clip can be read.
func listing(prefix string, sizes []int64) []*dataset.Dataset {
	d := &dataset.Dataset{FS: vanished{}}
	for i, size := range sizes {
		d.Clips = append(d.Clips, dataset.Clip{Path: fmt.Sprintf("%s%03d.%s", prefix, i, []string{"wav", "flac"}[i%2]), Size: size})
	}
	return []*dataset.Dataset{d}
}

func TestPlanHoldsEveryClipOnce(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	sizes := rapid.SliceOfN(rapid.Int64Range(1, 10e6), 1, 60)
	rapid.Check(t, func(t *rapid.T) {
		opts := Options{Positives: listing("k", sizes.Draw(t, "positives")), Background: listing("b", sizes.Draw(t, "background")), Seed: rapid.Uint64().Draw(t, "seed")}
		p := must(New(opts))
		var got, want []string
		for i, s := range p.segments {
			if len(s.pieces) == 0 || len(s.pieces) > 1 && p.Estimate(i) > 11*time.Minute {
				t.Fatalf("segment %d has %d pieces in %v", i, len(s.pieces), p.Estimate(i))
			}
			for _, c := range s.pieces {
				got = append(got, fmt.Sprint(c.file(), s.role == dataset.Positives))
			}
		}
		for _, c := range slices.Concat(opts.Background[0].Clips, opts.Positives[0].Clips) {
			want = append(want, fmt.Sprint(c.Path, c.Path[0] == 'k'))
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Fatalf("planned %v, want %v", got, want)
		}

		opts.Positives[0].Name, opts.Positives[0].Clips[0].Modified = "moved", time.Unix(1, 0)
		opts.Noise, opts.Tail = listing("n", []int64{1e9}), DefaultTail
		if must(New(opts)).Hash() != p.Hash() {
			t.Fatal("the plan depends on more than the listing")
		}
		opts.Seed++
		if must(New(opts)).Hash() == p.Hash() {
			t.Fatal("the plan ignores the seed")
		}
	})
}

// Stored runs depend on these hashes, on every architecture. If one has to
// change, so does planVersion.
func TestGolden(t *testing.T) {
	sizes := make([]int64, 200)
	for i := range sizes {
		sizes[i] = int64(20000 + i*i*37%400000)
	}
	got := []string{must(New(Options{Positives: listing("k", sizes), Background: listing("b", sizes), Seed: 1})).Hash()}

	opts, _ := small(30000)
	other := pcm.Bytes(sound("other", 20000, 20000))
	muLaw := slices.Clone(other[:4000])
	for i := range muLaw {
		muLaw[i] ^= byte(i&2) << 6 // so that its signs cancel, and it has no DC offset
	}
	opts.Background = append(opts.Background, folder("rates", wav(1, 16, 44100, other), wav(1, 16, 44101, other), wav(7, 8, 8000, muLaw))...)
	p := must(New(opts))
	for _, c := range []Condition{{}, tenDB, {Noisy: true, SNR: -3.5}} {
		for i := range p.Segments() {
			labels, _ := render(t, p, i, c)
			got = append(got, labels.Hash)
		}
	}
	want := []string{
		"bb23ec4c546d4909c60b24aa01f0de75e2e0ac345dbffd19bfc5d33cfee4b299", // the plan
		"fc0353192b758e9663bb6019cb07459aa77f227aaaa6774ce167f45546d2e0b5", // clean
		"55ac45440f9ea47202006d51e2424aaa63e83f04988968ab055866ed56e0747d",
		"44a2ea7da6e467d959d19a31064062bd5432af29ca9b4f4828a84b9089bfd67a", // 10 dB
		"e28e10767bc5efa5cee5400d92ed2cf9656dd23df70d2f1ea925c983f688ff02",
		"38b0608474d6456e5379f5a2219b667ead48cd2eeecdf0fd76cfe61477bd6a8f", // -3.5 dB
		"41084d89dfd12ae4a5d28186ba964c70c11bf4ddaf64d5ca2cd386a3455d9ff6",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLayout(t *testing.T) {
	for option, tail := range map[time.Duration]int{0: second, 250 * time.Millisecond: second / 4} {
		opts, clips := small(9000)
		opts.Tail = option
		p := must(New(opts))

		labels, background := render(t, p, 1, Condition{})
		at, loop := int64(10*second), []int16(nil)
		for _, span := range labels.Background {
			if span.Start != at || !slices.Equal(background[span.Start:span.End], clips[span.File]) {
				t.Errorf("%+v is not its clip, starting at %d", span, at)
			}
			at, loop = span.End, append(loop, clips[span.File]...)
		}
		if len(labels.Background) != 3 || len(labels.Keywords) != 0 || at != labels.Samples {
			t.Errorf("background labels: %+v", labels)
		}
		isBackground := func(s []int16) bool {
			return strings.Contains(strings.Repeat(string(pcm.Bytes(loop)), 4), string(pcm.Bytes(s)))
		}

		labels, keywords := render(t, p, 0, Condition{})
		at = 10 * second
		if !isBackground(keywords[:at]) || !isBackground(background[:at]) {
			t.Error("a segment does not open with 10 s of background")
		}
		for _, span := range labels.Keywords {
			want := slices.Concat(make([]int16, second/2), clips[span.File], make([]int16, tail))
			if span.Start != at+5*second/2 || !isBackground(keywords[at:at+2*second]) || !slices.Equal(keywords[at+2*second:span.End], want) {
				t.Errorf("%+v is not 2 s of background, 0.5 s of silence, the clip and its tail", span)
			}
			at = span.End
		}
		if len(labels.Keywords) != 4 || len(labels.Background) != 0 || at != labels.Samples {
			t.Errorf("keyword labels: %+v", labels)
		}
	}
}

func TestLongFileIsSplit(t *testing.T) {
	opts, _ := small(9000)
	whole := slices.Repeat(sound("long", 100_003, 9000), 97) // 606 s
	opts.Background = folder("long", wav16(whole))
	p := must(New(opts))
	got := make([]int16, len(whole))
	var total, pieces int64
	for i := 1; i < p.Segments(); i++ {
		labels, samples := render(t, p, i, Condition{})
		for _, span := range labels.Background {
			copy(got[span.Offset:], samples[span.Start:span.End])
			total, pieces = total+span.End-span.Start, pieces+1
		}
	}
	if pieces != 3 || total != int64(len(whole)) || !slices.Equal(got, whole) {
		t.Errorf("%d pieces of %d samples in all do not make up the %d of the file", pieces, total, len(whole))
	}
}

func TestUnreadableClipIsListedAndTakesNoTime(t *testing.T) {
	opts, clips := small(9000)
	good := must(New(opts))
	_, before := render(t, good, 0, Condition{})
	clear(opts.Positives[0].FS.(fstest.MapFS)["1.wav"].Data)
	p := must(New(opts))
	if p.Hash() != good.Hash() {
		t.Error("a boundary moved")
	}
	labels, after := render(t, p, 0, Condition{})
	want := []dataset.Skipped{{File: "pos/1.wav", Reason: "not an audio file of a known format"}}
	if !slices.Equal(labels.Skipped, want) || len(labels.Keywords) != 3 || len(before)-len(after) != len(clips["pos/1.wav"])+7*second/2 {
		t.Errorf("keyword labels: %+v", labels)
	}

	// This clip fails only after its first five minutes have been written.
	late := slices.Concat(make([]float32, 301*second), []float32{float32(math.NaN())})
	opts.Background = append(opts.Background, folder("late", wav(3, 32, second, must(binary.Append(nil, binary.LittleEndian, late))))...)
	opts.Background[1].Clips[0].Size = 1000 // not split
	labels, _ = render(t, must(New(opts)), 1, Condition{})
	if len(labels.Skipped) != 1 || labels.Skipped[0].File != "late/0.wav" || len(labels.Background) != 3 || labels.Samples != 10*second+98333 {
		t.Errorf("background labels: %+v", labels)
	}
}

func TestNoFileCountsTwice(t *testing.T) {
	t.Chdir(t.TempDir())
	files := fstest.MapFS{"pos/k.wav": {}, "bg/a.wav": {}, "bg/more/b.wav": {}}
	if err := errors.Join(os.CopyFS(".", files), os.Symlink("../pos", "bg/linked")); err != nil {
		t.Fatal(err)
	}
	for _, background := range [][]string{{"."}, {"bg"}, {"bg", "bg/more"}, {"bg", "bg"}} {
		opts := Options{Positives: []*dataset.Dataset{must(dataset.Open("pos")), must(dataset.Open("pos/k.wav"))}}
		listed := 2
		for _, name := range background {
			set := must(dataset.Open(name))
			opts.Background, listed = append(opts.Background, set), listed+len(set.Clips)
		}
		if p := must(New(opts)); len(p.keywords) != 1 || len(p.background) != 2 || len(p.Skipped()) != listed-3 {
			t.Errorf("%v: %d keywords and %d background clips, skipping %v", background, len(p.keywords), len(p.background), p.Skipped())
		}
	}
}

// measure takes a known clip and noise apart again, and returns the clip's
// scale and the SNR by peak frame and by RMS. The two must be orthogonal,
// as a clip of equal pairs of samples is to noise of opposite pairs.
func measure(mixed, clip []int16) (scale, peakSNR, rmsSNR float64) {
	var dot, norm float64
	for i, s := range clip {
		dot, norm = dot+float64(s)*float64(mixed[i]), norm+float64(s)*float64(s)
	}
	scale = dot / norm
	var peakClip, peakNoise, allNoise float64
	for at := 0; at < len(clip); at += 512 {
		var c, n float64
		for i := at; i < at+512; i++ {
			s := scale * float64(clip[i])
			c, n = c+s*s, n+(float64(mixed[i])-s)*(float64(mixed[i])-s)
		}
		peakClip, peakNoise, allNoise = max(peakClip, c), max(peakNoise, n), allNoise+n
	}
	return scale, 10 * math.Log10(peakClip/peakNoise), 10 * math.Log10(scale*scale*norm/allNoise)
}

func TestSNROfTheOutput(t *testing.T) {
	// The noise swells too, so a gain taken from the wrong stretch would show.
	noise := sound("noise", 3*second, 8000)
	for i := range noise {
		if noise[i] = max(noise[i], -noise[i], 1); i%2 == 1 {
			noise[i] = -noise[i-1]
		}
	}
	var worst float64
	for _, level := range []int64{1000, 32767} {
		clip := sound("clip", 40*512, level)
		for i := range clip {
			clip[i] = clip[i&^1]
		}
		// Each differs from the others in one sample, so that none is left out as a copy.
		take := func(n int16) []byte { return wav16(append([]int16{clip[0] ^ n}, clip[1:]...)) }
		p := must(New(Options{Positives: folder("pos", take(0), take(1)), Background: folder("bg", take(2), take(3)), Noise: folder("noise", wav16(noise))}))
		for _, snr := range []float64{-5, 0, 10, 30} {
			for index := range 2 {
				labels, samples := render(t, p, index, Condition{Noisy: true, SNR: snr})
				var rmsSum float64
				for _, span := range slices.Concat(labels.Keywords, labels.Background) {
					scale, got, rms := measure(samples[span.Start:], clip)
					worst, rmsSum = max(worst, math.Abs(got-snr)), rmsSum+rms
					if !(math.Abs(got-snr) <= 0.1) {
						t.Errorf("level %d, %s: measured %.3f dB, want %g", level, span.File, got, snr)
					}
					full := slices.DeleteFunc(slices.Clone(samples[span.Start:span.End]), func(s int16) bool { return s > -32767 && s < 32767 })
					if level == 1000 && math.Abs(scale-1) > 0.01 || level == 32767 && snr <= 10 && (scale > 0.99 || len(full) > 2) {
						t.Errorf("level %d at %g dB: scaled by %.3f, with %d samples at full scale", level, snr, scale, len(full))
					}
				}
				if labels.Mixes != 2 || math.Abs(labels.RMSSNRSum-rmsSum) > 0.2 {
					t.Errorf("%d mixes add up to %.2f dB by RMS, want 2 and %.2f", labels.Mixes, labels.RMSSNRSum, rmsSum)
				}
			}
		}
	}
	t.Logf("the largest error is %.4f dB", worst)
}

func TestNoiseRunsFromLeadToTail(t *testing.T) {
	opts, _ := small(3000)
	// Only the last is usable. Being of one magnitude, it shows the gain at every sample.
	opts.Noise = folder("noise", []byte("junk"), wav16(make([]int16, 100)), wav16(slices.Repeat([]int16{700, -700}, 500)))
	p := must(New(opts))
	cleanLabels, clean := render(t, p, 0, Condition{})
	labels, noisy := render(t, p, 0, tenDB)
	if !slices.Equal(labels.Keywords, cleanLabels.Keywords) || labels.Mixes != 4 {
		t.Fatalf("noisy labels %+v, clean labels %+v", labels, cleanLabels)
	}
	added := func(i int64) int16 { return max(noisy[i]-clean[i], clean[i]-noisy[i]) }
	for _, span := range append(labels.Keywords, Span{File: "warm-up", Start: 5 * second / 2, End: 10 * second}) {
		for i := span.Start - 5*second/2; i < span.End; i++ {
			if added(i) == 0 || added(i) != added(span.Start) {
				t.Fatalf("%s: noise of %d at sample %d, want %d", span.File, added(i), i, added(span.Start))
			}
		}
	}
}

func TestUnusable(t *testing.T) {
	junk := []byte("junk")
	for want, spoil := range map[string]func(*Options){
		"positives in x: found no audio":  func(o *Options) { o.Positives = folder("x") },
		"x/0.wav (not an audio":           func(o *Options) { o.Positives = folder("x", junk) },
		"x/0.wav (longer than":            func(o *Options) { o.Positives = folder("x", wav16(make([]int16, 61*second))) },
		"background in x: found no audio": func(o *Options) { o.Background = folder("x") },
		"background in x: every clip was": func(o *Options) { o.Background = folder("x", junk, wav16(nil)) },
		"noise in x: found no audio":      func(o *Options) { o.Noise = folder("x") },
		"noise in x: every clip was":      func(o *Options) { o.Noise = folder("x", junk, wav16(nil)) },
		"9 of them for this reason: votes": func(o *Options) {
			o.Background = []*dataset.Dataset{{LeftOut: []dataset.LeftOut{{Reason: "votes", Clips: 9}, {Reason: "words", Clips: 1}}}}
		},
		"x/0.wav (left out of the positives: it is silent": func(o *Options) { o.Positives = folder("x", wav16(make([]int16, second))) },
		"x/0.wav (it is digital silence":                   func(o *Options) { o.Background = folder("x", wav16(make([]int16, second))) },
		"noise in x: it is silent":                         func(o *Options) { o.Noise = folder("x", wav16(make([]int16, second))) },
	} {
		opts, _ := small(9000)
		spoil(&opts)
		p, err := New(opts)
		if err == nil {
			err = p.Check()
		}
		if !errors.Is(err, dataset.ErrUnusable) || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

type vanished struct{}

func (vanished) Open(string) (fs.File, error) { return nil, fs.ErrNotExist }

func TestRefusals(t *testing.T) {
	opts, _ := small(9000)
	opts.Noise = nil
	p := must(New(opts))
	if err := p.Check(); err != nil {
		t.Fatal(err)
	}
	if _, err := p.Render(t.Context(), 0, tenDB); !errors.Is(err, dataset.ErrUnusable) {
		t.Errorf("without noise: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Render(ctx, 0, Condition{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	opts.Background[0].FS = vanished{}
	if _, err := p.Render(t.Context(), 0, Condition{}); !errors.Is(err, dataset.ErrUnusable) {
		t.Errorf("with the background gone: %v", err)
	}
	for _, opts.Tail = range []time.Duration{-1, MaxTail + 1} {
		if _, err := New(opts); err == nil {
			t.Errorf("a tail of %v was accepted", opts.Tail)
		}
	}
}
