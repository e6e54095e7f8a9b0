package decode_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/decode"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/internal/rng"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// pack joins values in little-endian order.
func pack(values ...any) (b []byte) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			v = []byte(s)
		}
		var err error
		if b, err = binary.Append(b, binary.LittleEndian, v); err != nil {
			panic(err)
		}
	}
	return b
}

func chunk(id string, body ...any) []byte {
	b := pack(body...)
	return pack(id, uint32(len(b)), b, make([]byte, len(b)%2))
}

func riff(chunks ...any) []byte { return chunk("RIFF", "WAVE", pack(chunks...)) }

func format(tag, channels uint16, rate uint32, bits uint16, more ...any) []byte {
	align := channels * (bits / 8)
	return chunk("fmt ", tag, channels, rate, rate*uint32(align), align, bits, pack(more...))
}

var mono16 = format(1, 1, 16000, 16)

func wavOf(rate uint32, samples []int16) []byte {
	return riff(format(1, 1, rate, 16), chunk("data", samples))
}

// hiss does not compress, so its FLAC files are long and hold false sync codes.
func hiss(n int) []int16 {
	random, samples := rng.New(1, "hiss"), make([]int16, n)
	for i := range samples {
		samples[i] = int16(random.Below(32000) - 16000)
	}
	return samples
}

func decodeAll(file []byte) ([]int16, error) {
	dec, err := decode.New(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	return audio.Append(nil, dec, math.MaxInt)
}

func mustDecode(t *testing.T, file []byte) []int16 {
	t.Helper()
	samples, err := decodeAll(file)
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

// pipe runs a peer as a filter.
func pipe(t *testing.T, in []byte, command string) []byte {
	t.Helper()
	args := strings.Fields(command)
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, args[0]), args[1:]...)
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(in), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", command, err, &stderr)
	}
	return out
}

func flacOf(t *testing.T, wav []byte, options string) []byte {
	t.Helper()
	return pipe(t, wav, "flac --silent --no-padding --no-seektable --stdout "+options+" -")
}

// patch returns a copy of file with bytes overwritten.
func patch(file []byte, at int, b ...byte) []byte {
	file = slices.Clone(file)
	copy(file[at:], b)
	return file
}

// Offsets in a FLAC file's STREAMINFO.
const flacBlockSizes, flacTotal = 8, 22

func TestWAVForms(t *testing.T) {
	three := []int16{1, -2, 3}
	data, plain := chunk("data", three), wavOf(16000, three)
	extensible := func(tag, bits uint16) []byte {
		return format(0xfffe, 1, 16000, bits, uint16(22), bits, uint32(4), tag, make([]byte, 14))
	}
	for name, test := range map[string]struct {
		file []byte
		want []int16
	}{
		"8-bit":            {riff(format(1, 1, 16000, 8), chunk("data", []byte{0, 128, 255})), []int16{-32768, 0, 32512}},
		"16-bit":           {plain, three},
		"24-bit":           {riff(format(1, 1, 16000, 24), chunk("data", []byte{0, 0, 0x80, 0xc0, 1, 0, 0xff, 0xff, 0x7f})), []int16{-32768, 2, 32767}},
		"32-bit":           {riff(format(1, 1, 16000, 32), chunk("data", []int32{-5 << 16, math.MaxInt32})), []int16{-5, 32767}},
		"float saturates":  {riff(format(3, 1, 16000, 32), chunk("data", []float32{0.5, -1, 2})), []int16{16384, -32768, 32767}},
		"double":           {riff(format(3, 1, 16000, 64), chunk("data", []float64{-0.25})), []int16{-8192}},
		"extensible PCM":   {riff(extensible(1, 16), data), three},
		"extensible float": {riff(extensible(3, 32), chunk("data", []float32{0.5})), []int16{16384}},
		"stereo":           {riff(format(1, 2, 16000, 16), chunk("data", []int16{100, 300, 32767, 32767})), []int16{200, 32767}},
		"extra chunks":     {riff(chunk("JUNK", "odd"), mono16, chunk("fact", uint32(3)), data, chunk("LIST", "INFO")), three},
		"no samples":       {riff(mono16, chunk("data"), chunk("LIST", "INFO")), nil},
		"piped, size 0":    {pack(riff(mono16, chunk("data")), three), three},
		"piped, size 2^31": {pack("RIFF", uint32(0x7ffff024), "WAVE", mono16, "data", uint32(0x7ffff000), three), three},
		"piped, size 2^32": {pack("RIFF", ^uint32(0), "WAVE", mono16, "data", ^uint32(0), three, "x"), three},
		"ID3":              {pack("ID3\x03\x00\x00\x00\x00\x01\x02", make([]byte, 130), plain), three},
		"ID3 with footer":  {pack("ID3\x04\x00\x10\x00\x00\x00\x02", make([]byte, 12), plain), three},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, mustDecode(t, test.file), cmpopts.EquateEmpty()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestG711AgreesWithSox(t *testing.T) {
	codes := make([]byte, 256)
	for i := range codes {
		codes[i] = byte(i)
	}
	for name, tag := range map[string]uint16{"A-law": 6, "mu-law": 7} {
		file := riff(format(tag, 1, 16000, 8, uint16(0)), chunk("data", codes))
		want := pcm.Samples(pipe(t, file, "sox -t wav - -t raw -e signed -b 16 -"))
		if diff := cmp.Diff(want, mustDecode(t, file)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// padded reads as its head and then zeros.
type padded []byte

func (p padded) ReadAt(b []byte, at int64) (int, error) {
	clear(b)
	copy(b, p[min(at, int64(len(p))):])
	return len(b), nil
}

func TestPipedWAVLongerThanItsPlaceholderSize(t *testing.T) {
	head := pack("RIFF", uint32(0x7ffff024), "WAVE", mono16, "data", uint32(0x7ffff000))
	dec, err := decode.New(io.NewSectionReader(padded(head), 0, int64(len(head))+3<<30))
	if err != nil {
		t.Fatal(err)
	}
	if n, err := dec.Length(); n != 3<<29 || err != nil {
		t.Errorf("Length = %d, %v, want all of 3 GiB", n, err)
	}
}

func TestBadFiles(t *testing.T) {
	data, good := chunk("data", hiss(10)), wavOf(16000, hiss(10000))
	flac := flacOf(t, good, "")
	for name, test := range map[string]struct {
		file []byte
		want string
	}{
		"empty":          {nil, "empty"},
		"text":           {[]byte("this is not audio"), "not an audio file"},
		"short":          {[]byte("RIFF"), "not an audio file"},
		"cut header":     {good[:30], "truncated"},
		"no data":        {riff(mono16), "truncated"},
		"no format":      {riff(data), "no format chunk"},
		"short format":   {riff(chunk("fmt ", "xx"), data), "too short"},
		"huge chunk":     {riff(mono16, "JUNK", ^uint32(0), data), "truncated"},
		"endless chunks": {riff(mono16, make([]byte, 9000)), "no audio data"},
		"rate 0":         {wavOf(0, hiss(10)), "sample rate"},
		"huge rate":      {wavOf(math.MaxUint32, hiss(10)), "sample rate"},
		"no channels":    {riff(format(1, 0, 16000, 16), data), "channels"},
		"many channels":  {riff(format(1, 9999, 16000, 16), data), "channels"},
		"0 bits":         {riff(format(1, 1, 16000, 0), data), "not supported"},
		"alignment":      {patch(good, 32, 7), "inconsistent"},
		"NaN":            {riff(format(3, 1, 16000, 32), chunk("data", float32(math.NaN()))), "not numbers"},
		"FLAC header":    {flac[:20], "truncated"},
		"FLAC damaged":   {patch(flac, 9000, 1, 2, 3), "decoding FLAC at 0.3 s"},
	} {
		if _, err := decodeAll(test.file); err == nil || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: error %v, want %q", name, err, test.want)
		}
	}
}

func TestFLACEqualsItsWAV(t *testing.T) {
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)

	for _, form := range []string{"-b 8", "-b 16", "-b 24", "-c 2", "-c 6", "-r 8000", "-r 11025", "-r 24000", "-r 44100 -c 2 -b 24", "-r 176400"} {
		t.Run(form, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "in.wav")
			pipe(t, nil, "sox -R -n -r 16000 -c 1 -b 16 "+form+" "+path+" synth 0.6 sine 300 pinknoise gain -6")
			wav, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			want, flac := mustDecode(t, wav), flacOf(t, wav, "--channel-map=none")
			if len(want) != 9600 {
				t.Errorf("0.6 s became %d samples", len(want))
			}
			for i, file := range [][]byte{flac, patch(flac, flacTotal, 0, 0, 0, 0), pack(flac, "TAG", make([]byte, 125))} {
				if !slices.Equal(want, mustDecode(t, file)) {
					t.Errorf("variant %d differs from the WAV", i)
				}
			}
		})
	}
	if log.Writer() != &logged || logged.Len() > 0 {
		t.Errorf("the program's log goes to a %T, and holds %.300q", log.Writer(), &logged)
	}
}

func TestOtherRatesKeepPitchLevelAndTime(t *testing.T) {
	tone := func(i int, rate uint32) float64 { return 10000 * math.Sin(2*math.Pi*1000*float64(i)/float64(rate)) }
	for _, rate := range []uint32{8000, 22050, 44100, 48000} {
		in := make([]int16, rate/2)
		for i := range in {
			in[i] = int16(math.Round(tone(i, rate)))
		}
		got := mustDecode(t, wavOf(rate, in))
		for i := 500; i < 7500; i++ {
			if want := tone(i, 16000); math.Abs(float64(got[i])-want) > 2 {
				t.Fatalf("%d Hz: sample %d is %d, want %.1f", rate, i, got[i], want)
			}
		}
	}
}

func TestSeekEqualsReadingFromTheStart(t *testing.T) {
	samples := hiss(100_003)
	wav := wavOf(16000, samples)
	flac := flacOf(t, wav, "")
	// The same header with the frames of a longer stream but its first.
	frames := func(f []byte) int { return 42 + bytes.Index(f[42:], []byte{0xff, 0xf8}) }
	longer, one := flacOf(t, wavOf(16000, append(hiss(4096), samples...)), ""), flacOf(t, wavOf(16000, hiss(4096)), "")
	cut := pack(flac[:frames(flac)], longer[frames(longer)+len(one)-frames(one):])

	for name, file := range map[string][]byte{
		"WAV":                 wav,
		"WAV 8000":            wavOf(8000, samples[:20_001]),
		"WAV 44100":           wavOf(44100, samples),
		"WAV 48000":           wavOf(48000, samples),
		"FLAC":                flac,
		"FLAC small blocks":   flacOf(t, wav, "-b 192"),
		"FLAC huge blocks":    flacOf(t, wav, "--lax -b 32768"),
		"FLAC 22050":          flacOf(t, wavOf(22050, samples), ""),
		"FLAC unknown length": patch(flac, flacTotal, 0, 0, 0, 0),
		"FLAC loose bounds":   patch(flac, flacBlockSizes, 0, 16, 0x20, 0),
		"FLAC cut from front": cut,
	} {
		t.Run(name, func(t *testing.T) { checkSeeks(t, file) })
	}
}

// checkSeeks compares Length, SeekSample and Trim with reading from the start.
func checkSeeks(t *testing.T, file []byte) {
	t.Helper()
	whole := mustDecode(t, file)
	end := int64(len(whole))
	dec, err := decode.New(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range []int64{end / 2, 0, end + 5000, 1, end, 4095, end - 1, 4096, 32768, end - 700, end / 3, end * 5 / 6} {
		if err := dec.SeekSample(n); err != nil {
			t.Fatal(err)
		}
		if length, err := dec.Length(); length != end || err != nil {
			t.Fatalf("Length = %d, %v, want %d", length, err, end)
		}
		got, err := audio.Append(nil, dec, 5000)
		if err != nil || !slices.Equal(got, whole[min(n, end):min(n+5000, end)]) {
			t.Errorf("wrong samples after seeking to %d (error %v)", n, err)
		}
	}
	if dec.SeekSample(-1) == nil {
		t.Error("seeking to -1 succeeded")
	}
	if err := dec.Trim(end/4, 1000); err != nil {
		t.Fatal(err)
	}
	if got, err := audio.Append(nil, dec, 5000); err != nil || !slices.Equal(got, whole[end/4:][:1000]) {
		t.Errorf("wrong samples after trimming (error %v)", err)
	}
	if err := dec.Trim(300, 1000); err != nil {
		t.Fatal(err)
	}
	if got, err := audio.Append(nil, dec, 5000); err != nil || !slices.Equal(got, whole[end/4:][300:1000]) {
		t.Errorf("wrong samples after trimming twice (error %v)", err)
	}
}

func TestWriteWAV(t *testing.T) {
	for _, n := range []int{0, 1, 16000, 20001} {
		f, err := os.Create(filepath.Join(t.TempDir(), "out.wav"))
		if err != nil {
			t.Fatal(err)
		}
		src := audio.Concat(audio.Silence(-time.Second), audio.FromSamples(hiss(n)))
		if err := errors.Join(audio.WriteWAV(f, src), f.Close()); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(f.Name()); err != nil || !bytes.Equal(got, wavOf(16000, hiss(n))) {
			t.Errorf("%d samples: not the canonical WAV file (error %v)", n, err)
		}
	}
}
