package openwakeword

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/piwwbench/piwwbench/audio"
	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/internal/disk"
)

const (
	sileroFile = "silero_vad.onnx"
	// sileroFrame is half a step. Upstream averages the two halves' values.
	sileroFrame = features.Step / 2
)

// sileroFiles finds the voice detector and the runtime that it needs.
func sileroFiles(c engines.Config) (map[string]string, error) {
	s := &setup{files: map[string]string{}}
	if err := s.takeGiven(c, deploy.VADModel, "library"); err != nil {
		return nil, err
	}
	hasRuntime := s.findRuntime(c.Home)
	switch {
	case !hasRuntime && runtime.GOARCH == "arm":
		return nil, fmt.Errorf("%w: Silero needs ONNX Runtime, which Microsoft does not build for 32-bit ARM: leave out vad=, or measure it on another machine", engines.ErrNotInstalled)
	case !hasRuntime:
		return nil, fmt.Errorf("it is Silero, which needs ONNX Runtime: %w", install.NotInstalled(c.Home, "onnxruntime"))
	case !s.find(deploy.VADModel, filepath.Join(disk.EngineDir(c.Home, "silero"), sileroFile)):
		return nil, install.NotInstalled(c.Home, "silero")
	}
	return s.files, nil
}

func describeSilero(c engines.Config) (info engines.Info, err error) {
	trial, err := openSilero(c)
	if err != nil {
		return info, err
	}
	defer trial.Close()
	if _, err := trial.Process(make([]int16, features.Step)); err != nil {
		return info, fmt.Errorf("%s is not the Silero model that openWakeWord uses: %w", trial.files[deploy.VADModel], err)
	}
	info = engines.Info{
		Version: version, Runtime: "onnxruntime", FrameLength: features.Step, Scores: true, Sweep: []float64{0.5}, DefaultSetting: 0.5,
		Paths: slices.Sorted(maps.Values(trial.files)),
	}
	info.Files, err = disk.Digests(trial.files)
	return info, err
}

// silero scores each step by how likely it is to hold speech.
type silero struct {
	session
	files map[string]string
	// state is the network's two tensors of memory, and next is where it writes them.
	state, next [2][]float32
}

func openSilero(c engines.Config) (_ *silero, err error) {
	s := &silero{}
	if s.files, err = sileroFiles(c); err != nil {
		return nil, err
	}
	if _, err := loadRuntime(s.files["library"]); err != nil {
		return nil, err
	}
	s.DynamicAdvancedSession, err = oneThread(s.files[deploy.VADModel], []string{"input", "h", "c", "sr"}, []string{"output", "hn", "cn"})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.files[deploy.VADModel], err)
	}
	tensor := func(list *[]ort.Value, shape ...int64) []float32 {
		t, tensorErr := ort.NewEmptyTensor[float32](shape)
		if err = errors.Join(err, tensorErr); tensorErr != nil {
			return nil
		}
		*list = append(*list, t)
		return t.GetData()
	}
	s.input = tensor(&s.inputs, 1, sileroFrame)
	s.output = tensor(&s.outputs, 1, 1)
	for i := range s.state {
		s.state[i] = tensor(&s.inputs, 2, 1, 64)
		s.next[i] = tensor(&s.outputs, 2, 1, 64)
	}
	rate, rateErr := ort.NewScalar(int64(audio.SampleRate))
	if err = errors.Join(err, rateErr); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.inputs = append(s.inputs, rate)
	return s, nil
}

func (s *silero) Process(frame []int16) (float64, error) {
	var sum float32
	for half := range slices.Chunk(frame, sileroFrame) {
		for i, v := range half {
			s.input[i] = float32(float64(v) / math.MaxInt16)
		}
		if err := s.run(); err != nil {
			return 0, err
		}
		copy(s.state[0], s.next[0])
		copy(s.state[1], s.next[1])
		sum += s.output[0]
	}
	return float64(sum / 2), nil
}
