package exec

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/audio/pcm"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
)

const (
	protocol = 1
	maxLine  = 64 << 10
	// grace is how long a plug-in has to end by itself. Its worker has a second.
	grace = 500 * time.Millisecond
)

type request struct {
	Protocol int    `json:"protocol"`
	Keyword  string `json:"keyword"`
	// Setting is null when only the hello is wanted.
	Setting *float64 `json:"setting"`
}

type hello struct {
	Protocol       int               `json:"protocol"`
	FrameLength    int               `json:"frame_length"`
	Scores         bool              `json:"scores"`
	Sweep          []float64         `json:"sweep"`
	DefaultSetting *float64          `json:"default_setting"`
	Version        string            `json:"version"`
	Runtime        string            `json:"runtime"`
	Files          map[string]string `json:"files"`
	Note           string            `json:"note"`
	Error          string            `json:"error"`
}

// A plugin is the running program. Its worker keeps what it prints, times it
// out, measures it, and ends whatever it leaves behind.
type plugin struct {
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Reader
	hello hello
}

func start(c engines.Config, setting *float64) (*plugin, error) {
	if c.Options["command"] == "" {
		return nil, fmt.Errorf(`%w: give a program, as in "exec:command=python3 my_engine.py"`, engines.ErrNoModel)
	}
	argv, err := words(c.Options["command"])
	if err != nil {
		return nil, fmt.Errorf("%w: command: %w", engines.ErrOption, err)
	}
	for i, arg := range argv {
		argv[i] = disk.ExpandHome(arg)
	}
	p := &plugin{cmd: exec.Command(argv[0], argv[1:]...)}
	p.cmd.Dir, p.cmd.Stderr = c.Options["dir"], os.Stderr
	if stat, err := os.Stat(p.cmd.Dir); p.cmd.Dir != "" && (err != nil || !stat.IsDir()) {
		return nil, fmt.Errorf("%w: dir=%s is not a folder", engines.ErrOption, p.cmd.Dir)
	}
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if p.in, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.out = bufio.NewReaderSize(out, maxLine)
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting the plug-in: %w", err)
	}
	if err := p.greet(request{protocol, c.Keyword, setting}); err != nil {
		_ = p.Close()
		return nil, err
	}
	return p, nil
}

func (p *plugin) greet(r request) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	line, err := p.exchange(append(text, '\n'))
	if err == nil {
		p.hello, err = parseHello(line)
	}
	return err
}

func parseHello(line []byte) (h hello, err error) {
	// A misspelt key, such as "score" or "file", would otherwise spoil the results in silence.
	dec := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(line, []byte("\ufeff"))))
	dec.DisallowUnknownFields()
	switch err := dec.Decode(&h); {
	case h.Error != "":
		return h, fmt.Errorf("the plug-in refused: %.500s", h.Error)
	case err != nil:
		return h, fmt.Errorf("the plug-in's first line, %.80q, is no hello (%w); other output belongs on standard error", line, err)
	case h.Protocol != protocol:
		return h, fmt.Errorf("the plug-in's hello has protocol %d, and this release speaks %d", h.Protocol, protocol)
	case h.FrameLength < 1 || h.FrameLength > audio.SampleRate:
		return h, fmt.Errorf("the plug-in's frame_length of %d is outside 1 to %d", h.FrameLength, audio.SampleRate)
	}
	return h, nil
}

func (p *plugin) Process(frame []int16) (float64, error) {
	if len(frame) != p.hello.FrameLength {
		return 0, fmt.Errorf("the plug-in's frame_length has changed from %d to %d", len(frame), p.hello.FrameLength)
	}
	line, err := p.exchange(pcm.Bytes(frame))
	if err != nil {
		return 0, err
	}
	score, err := strconv.ParseFloat(string(line), 64)
	switch {
	case err != nil:
		return 0, fmt.Errorf("the plug-in answered a frame with %.80q, which is no number", line)
	case p.out.Buffered() > 0:
		// Each later answer would be taken for that of the wrong frame.
		return 0, errors.New("the plug-in answered a frame with more than one line")
	case !p.hello.Scores && score != 0 && score != 1:
		return 0, fmt.Errorf(`the plug-in answered %v, but without "scores": true in its hello it may answer only 0 or 1`, score)
	}
	return score, nil
}

// exchange returns a line that is good until its next call.
func (p *plugin) exchange(message []byte) ([]byte, error) {
	// The write fails when the plug-in has gone, and its last line may say why.
	_, _ = p.in.Write(message)
	line, err := p.out.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return nil, fmt.Errorf("the plug-in wrote a line of over %d bytes", maxLine)
	}
	if err != nil {
		_ = p.Close()
		return nil, fmt.Errorf("the plug-in ended (%v)", p.cmd.ProcessState)
	}
	return bytes.TrimSpace(line), nil
}

// Close may be called more than once.
func (p *plugin) Close() error {
	if p.cmd.ProcessState == nil {
		_ = p.in.Close()
		defer time.AfterFunc(grace, func() { _ = p.cmd.Process.Kill() }).Stop()
		_ = p.cmd.Wait()
	}
	return nil
}
