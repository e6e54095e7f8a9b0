package decode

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
)

// maxForeignLength bounds what a small file can make ffmpeg write.
const maxForeignLength = 24 * time.Hour

// ffmpegPatience is how long ffmpeg may go without output.
var ffmpegPatience = time.Minute

// A decoding is one run of ffmpeg over a file. No process outlives it.
type decoding struct {
	program string
	format  foreignFormat // as examined
	// input must be a file, since an M4A's index may come last. ffmpeg gets its descriptor and never a name.
	input   *os.File
	channel int // as the user counts them
	// start is the timestamp, in seconds, to seek to.
	start float64
	// clock, if not nil, receives the timestamps of the audio: see readClock.
	clock *os.File

	polarity polarityMeter // used when stereo is averaged
	cut      bool
	stream   floatStream
}

func (d *decoding) arguments() []string {
	line := "-nostdin -v error -threads 1 -err_detect crccheck+explode -protocol_whitelist file"
	if d.start > 0 {
		line += fmt.Sprintf(" -ss %.6f", d.start)
	}
	line += " -f " + d.format.demuxer + " -i file:/proc/self/fd/3 -map 0:a:0 -map_metadata -1 -c:a pcm_f32be -f au pipe:1"
	if d.clock != nil {
		line += fmt.Sprintf(" -map 0:a:0 -map_metadata -1 -af asetnsamples=n=%d:p=0 -c:a pcm_u8 -f framecrc pipe:4", clockStep)
	}
	return strings.Fields(line)
}

// run gives read the chosen channel, at the file's own rate. An error from read stops ffmpeg, and is returned.
func (d *decoding) run(read func(codec) error) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	cmd := exec.CommandContext(ctx, d.program, d.arguments()...)
	var complaint firstBytes
	cmd.ExtraFiles = []*os.File{d.input, d.clock}
	cmd.Stderr = &complaint
	cmd.WaitDelay = time.Second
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
	d.stream = floatStream{r: stdout, progress: func() { watchdog.Reset(ffmpegPatience) }}
	err = d.readAU(read)
	if err != nil && !errors.Is(err, errTruncated) { // if its output ended, it is about to say why
		cancel(err)
	}
	exit := cmd.Wait()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case exit != nil && hindered(cmd.ProcessState, complaint):
		return fault.Mark(fmt.Errorf("ffmpeg could not do its work: %w", errors.Join(exit, complaint.err())))
	case d.stream.frames > 0 && cmd.ProcessState.Exited() && (d.format.cut || complaint.isOfTheEnd()):
		d.cut = true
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

// readAU hands ffmpeg's output to read. Mixing and resampling are
// left to this package, so that they are the same for every format.
func (d *decoding) readAU(read func(codec) error) error {
	r := d.stream.r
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
	index, err := channelIndex(channels, d.channel)
	if err != nil {
		return err
	}
	d.stream.sampleRate = int(rate)
	d.stream.channelCount = channels
	d.stream.raw = make([]byte, 4*channels*2048)
	if index == bothChannels {
		d.stream.polarity = &d.polarity
	}
	return read(&mono{codec: &d.stream, index: index})
}

// A floatStream is a codec that can only be read through.
type floatStream struct {
	r                        io.Reader
	sampleRate, channelCount int
	raw                      []byte
	polarity                 *polarityMeter // may be nil
	progress                 func()
	frames                   int64 // read so far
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
	s.progress()
	s.frames += int64(n / 4 / s.channelCount)
	if s.frames > int64(maxForeignLength.Seconds())*int64(s.sampleRate) {
		return dst, fmt.Errorf("it is longer than the limit of %.0f hours", maxForeignLength.Hours())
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
