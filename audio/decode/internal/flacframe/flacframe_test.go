package flacframe_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"os/exec"
	"slices"
	"testing"

	"github.com/mewkiz/flac"
	"github.com/mewkiz/flac/frame"

	"github.com/piwwbench/piwwbench/audio/decode/internal/flacframe"
	"github.com/piwwbench/piwwbench/internal/test/testenv"
)

// frames returns the frames of a file in which noise, silence and clicks take turns.
func frames(t testing.TB, form, options string) (all [][]byte, depth uint8) {
	testenv.Program(t, "sox")
	testenv.Program(t, "flac")
	file, err := exec.CommandContext(t.Context(), "sh", "-c", "sox -R -D -n -r 16000 "+form+
		" -t wav - synth 0.1 brownnoise sine 300 gain -3 pad 0.05 0.02 repeat 1 | flac -s --lax -c "+options+" -").Output()
	if err != nil {
		t.Fatal(err)
	}
	stream, err := flac.New(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	for rest := file[42+bytes.Index(file[42:], []byte{0xff, 0xf8}):]; len(rest) > 0; {
		_, size, err := parse(rest, stream.Info.BitsPerSample)
		if err != nil {
			t.Fatal(err)
		}
		all, rest = append(all, rest[:size]), rest[size:]
	}
	return all, stream.Info.BitsPerSample
}

func parse(data []byte, depth uint8) (*frame.Frame, int, error) {
	r := bytes.NewReader(data)
	f, err := frame.New(r)
	if err == nil {
		f.BitsPerSample = depth
		err = f.Parse()
	}
	return f, len(data) - r.Len(), err
}

// agree checks the fast path against the library, and says whether it took the frame.
func agree(t *testing.T, data []byte, depth uint8) bool {
	got, size := new(flacframe.Decoder).Decode(data, depth)
	if got == nil {
		return false
	}
	want, wantSize, err := parse(data, depth)
	same := func(a, b *frame.Subframe) bool { return slices.Equal(a.Samples, b.Samples) }
	if err != nil || size != wantSize || !slices.EqualFunc(got.Subframes, want.Subframes, same) {
		t.Fatalf("the library reads the frame differently (error %v)", err)
	}
	return true
}

func TestUsualFramesTakeTheFastPath(t *testing.T) {
	for _, form := range []string{"-b 8 -c 1", "-b 16 -c 1", "-b 16 -c 2", "-b 24 -c 2"} {
		for _, options := range []string{"-0", "-5", "-8 -b 256", "-l 32 -b 1000 -r 0"} {
			all, depth := frames(t, form, options)
			for i, data := range all {
				if !agree(t, data, depth) {
					t.Errorf("%s, %s: frame %d was refused", form, options, i)
				}
				if data[len(data)-3]++; agree(t, data, depth) || agree(t, data[:len(data)/2], depth) {
					t.Errorf("%s, %s: frame %d was taken though damaged", form, options, i)
				}
			}
		}
	}
}

func TestRatesThatTheLibraryLogsAreReadInSilence(t *testing.T) {
	defer log.SetOutput(log.Writer())
	for _, rate := range []uint32{24000, 176400} {
		// Small blocks have their size in the header, and numbers of two bytes.
		for _, options := range []string{"-5", "-b 20", "-b 1000"} {
			log.SetOutput(io.Discard)
			all, depth := frames(t, fmt.Sprint("-b 16 -c 1 -r ", rate), options)
			for i, data := range all {
				log.SetOutput(io.Discard)
				want, _, _ := parse(data, depth)
				var logged bytes.Buffer
				log.SetOutput(&logged)
				fast, _ := new(flacframe.Decoder).Decode(data, depth)
				slow, err := flacframe.Parse(bufio.NewReader(bytes.NewReader(data)), depth, 1)
				for _, got := range []*frame.Frame{fast, slow} {
					if got == nil || got.SampleRate != rate || got.Header != want.Header || !slices.Equal(got.Subframes[0].Samples, want.Subframes[0].Samples) {
						t.Fatalf("%d Hz, %s: frame %d is misread (error %v)", rate, options, i, err)
					}
				}
				data[len(data)-1]++
				if _, err := flacframe.Parse(bufio.NewReader(bytes.NewReader(data)), depth, 1); err == nil || logged.Len() > 0 {
					t.Fatalf("%d Hz, %s: frame %d gives %v when damaged, and the log holds %q", rate, options, i, err, &logged)
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	all, depth := frames(f, "-b 16 -c 2", "-8 -b 64")
	for i := 0; i < len(all); i += 6 {
		f.Add(all[i])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if n := len(data) - 2; n > 0 {
			agree(t, binary.BigEndian.AppendUint16(data[:n:n], flacframe.Checksum(data[:n])), depth)
		}
	})
}
