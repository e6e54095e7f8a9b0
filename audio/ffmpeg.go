package audio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/piwwbench/piwwbench/audio/internal/fault"
	"github.com/piwwbench/piwwbench/internal/pcm"
)

// maxForeignLength bounds what a small file can make ffmpeg write.
const maxForeignLength = 24 * time.Hour

// ffmpegPatience is how long ffmpeg may go without output.
var ffmpegPatience = time.Minute

// openForeign decodes the whole file at once. ffmpeg cannot seek to an exact
// sample or tell an exact length, and this way no process outlives the call.
func openForeign(r io.ReadSeeker, format *foreignFormat, channel int) (codec, error) {
	program, err := exec.LookPath("ffmpeg")
	if err != nil {
		return nil, format
	}
	decoded, err := remember(r, channel, func() (*conversion, int64, error) {
		c, err := convert(program, format, r, channel)
		if err == nil && c.polarity.index() != bothChannels {
			c.out.discard()
			c, err = convert(program, format, r, c.polarity.index()+1)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("decoding %s: %w", format.name, err)
		}
		return c, c.out.cost(), nil
	})
	if err != nil {
		return nil, err
	}
	return &wavCodec{
		r: decoded.out.reader(), frames: decoded.out.size / 2, cut: decoded.cut,
		sampleRate: SampleRate, channelCount: 1, width: 2, sample: wavSamples[[2]int{wavPCM, 2}],
	}, nil
}

// A conversion is one run of ffmpeg over a file.
type conversion struct {
	channel  int // as the user counts them
	out      spool
	polarity polarityMeter // used when stereo is averaged
	cut      bool
}

func convert(program string, format *foreignFormat, r io.ReadSeeker, channel int) (*conversion, error) {
	examined, err := format.examine(r)
	if err != nil {
		return nil, err
	}
	c := &conversion{channel: channel, cut: examined.cut}
	err = c.run(program, examined, r)
	if err == nil && c.out.size == 0 { // as Debian 12's does with 32-bit FLAC
		err = errors.New("ffmpeg found no audio that it can decode")
	}
	if err != nil {
		c.out.discard()
		return nil, err
	}
	return c, nil
}

func (c *conversion) run(program string, format foreignFormat, r io.ReadSeeker) error {
	// ffmpeg gets a descriptor and never a name. It must be a file, since an M4A's index may come last.
	input, ok := r.(*os.File)
	if !ok || format.sizes != nil {
		var err error
		if input, err = copyToFile(r); err != nil {
			return err
		}
		defer input.Close()
		for _, field := range format.sizes {
			if _, err := input.WriteAt(field.value, format.start+int64(field.offset)); err != nil {
				return fault.Mark(err)
			}
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	cmd := exec.CommandContext(ctx, program, strings.Fields("-nostdin -v error -threads 1 -err_detect crccheck+explode"+
		" -protocol_whitelist file -f "+format.demuxer+" -i file:/proc/self/fd/3"+
		" -map 0:a:0 -map_metadata -1 -c:a pcm_f32be -f au pipe:1")...)
	var complaint firstBytes
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{input}, &complaint, time.Second
	// In a group of its own it misses a Ctrl-C, which would make a good file seem bad.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	runtime.LockOSThread() // the signal comes when the starting thread ends
	defer runtime.UnlockOSThread()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return fault.Mark(err)
	}
	if err := cmd.Start(); err != nil {
		return fault.Mark(err)
	}
	watchdog := time.AfterFunc(ffmpegPatience, func() {
		cancel(fault.Mark(fmt.Errorf("ffmpeg gave no audio for %v", ffmpegPatience)))
		_ = stdout.Close()
	})
	defer watchdog.Stop()
	err = c.readAU(stdout, func() { watchdog.Reset(ffmpegPatience) })
	if err != nil && !errors.Is(err, errTruncated) { // if its output ended, it is about to say why
		cancel(err)
	}
	exit := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exit != nil && hindered(cmd.ProcessState, complaint):
		return fault.Mark(fmt.Errorf("ffmpeg could not do its work: %w", errors.Join(exit, complaint.err())))
	case c.out.size > 0 && cmd.ProcessState.Exited() && (c.cut || complaint.isOfTheEnd()):
		c.cut = true
	case len(complaint) > 0: // it goes on after many errors, and exits with 0
		return complaint.err()
	case exit != nil:
		return fmt.Errorf("ffmpeg: %w", exit)
	}
	return err
}

// hindrances leaves out ffmpeg's words for memory and I/O, which it also has for damaged files.
var hindrances = regexp.MustCompile(`Immediate exit requested|Too many open files|Resource temporarily unavailable`)

// hindered reports whether ffmpeg failed for a reason other than its input.
func hindered(state *os.ProcessState, complaint firstBytes) bool {
	const notLoaded, caughtSignal = 127, 255
	if state == nil {
		return true
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		// A crash is the file's doing, and would come again.
		return !slices.Contains([]syscall.Signal{syscall.SIGSEGV, syscall.SIGABRT, syscall.SIGFPE, syscall.SIGBUS}, status.Signal())
	}
	return state.ExitCode() == notLoaded || state.ExitCode() == caughtSignal && len(complaint) == 0 || hindrances.Match(complaint)
}

// ffmpegPrefix holds an address, and reasons must be the same from run to run.
var ffmpegPrefix = regexp.MustCompile(`\[[^\]]* @ [^\]]*\] |file:/proc/self/fd/3: `)

type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 300-len(*b))]...)
	return len(p), nil
}

// earlyEnds are ffmpeg's words for a cut that a container of unstated size does not show.
var earlyEnds = regexp.MustCompile(`File ended prematurely|Invalid PCM packet|Input packet size too small`)

// isOfTheEnd reports whether nothing was wrong before the file ended.
func (b *firstBytes) isOfTheEnd() bool {
	line, _, _ := bytes.Cut(*b, []byte("\n"))
	return earlyEnds.Match(line)
}

// err is the first line, or nil.
func (b *firstBytes) err() error {
	if len(*b) == 0 {
		return nil
	}
	line, _, _ := strings.Cut(strings.TrimSpace(string(*b)), "\n")
	return fmt.Errorf("ffmpeg: %s", ffmpegPrefix.ReplaceAllString(line, ""))
}

// readAU writes ffmpeg's output as 16-bit samples. Mixing and resampling are
// left to this package, so that they are the same for every format.
func (c *conversion) readAU(r io.Reader, progress func()) error {
	head := make([]byte, 24)
	if _, err := io.ReadFull(r, head); err != nil {
		return truncation(err)
	}
	rate, channels := int64(be.Uint32(head[16:])), int(be.Uint32(head[20:]))
	if err := checkFormat(rate, channels); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, r, int64(be.Uint32(head[4:]))-int64(len(head))); err != nil {
		return truncation(err)
	}
	index, err := channelIndex(channels, c.channel)
	if err != nil {
		return err
	}
	stream := &floatStream{r: r, sampleRate: int(rate), channelCount: channels, raw: make([]byte, 4*channels*2048)}
	if index == bothChannels {
		stream.polarity = &c.polarity
	}
	dec := decoderOf(&mono{codec: stream, index: index})
	var block []int16
	for total := int64(0); total <= Samples(maxForeignLength); total += SampleRate {
		if block, err = Append(block[:0], dec, SampleRate); err != nil {
			return err
		}
		if _, err := c.out.Write(pcm.Bytes(block)); err != nil || len(block) < SampleRate {
			return err
		}
		progress()
	}
	return fmt.Errorf("it is longer than the limit of %.0f hours", maxForeignLength.Hours())
}

// A floatStream is a codec that can only be read through.
type floatStream struct {
	r                        io.Reader
	sampleRate, channelCount int
	raw                      []byte
	polarity                 *polarityMeter // may be nil
}

func (s *floatStream) rate() int               { return s.sampleRate }
func (s *floatStream) channels() int           { return s.channelCount }
func (*floatStream) cuts() []int64             { return nil }
func (*floatStream) length() (int64, error)    { return 0, errors.ErrUnsupported }
func (*floatStream) seek(int64) (int64, error) { return 0, errors.ErrUnsupported }

func (s *floatStream) next(dst []float32) ([]float32, error) {
	n, err := io.ReadFull(s.r, s.raw)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return dst, err
	}
	before := len(dst)
	for at := 0; at+4 <= n; at += 4 {
		dst = append(dst, math.Float32frombits(be.Uint32(s.raw[at:]))*32768)
	}
	if s.polarity != nil {
		s.polarity.add(dst[before:])
	}
	return dst, nil
}
