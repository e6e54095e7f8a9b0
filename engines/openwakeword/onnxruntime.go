package openwakeword

import (
	"errors"
	"fmt"
	"os"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

// loadRuntime loads ONNX Runtime, once for the process, and returns its version.
func loadRuntime(library string) (string, error) {
	if !ort.IsInitialized() {
		// Microsoft's builds otherwise report to Microsoft, from threads whose CPU time would count as the engine's.
		if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
			return "", err
		}
		ort.SetSharedLibraryPath(library)
		if err := ort.InitializeEnvironment(); err != nil {
			return "", fmt.Errorf("%s is no ONNX Runtime of version 1.23 or later: %w", library, err)
		}
	}
	return ort.GetVersion(), nil
}

// A session runs one model on one thread, as upstream does, between buffers that are made once.
type session struct {
	*ort.DynamicAdvancedSession
	// input and output are the tensors' data, and the lists hold one tensor each.
	input, output   []float32
	inputs, outputs []ort.Value
}

func newSession(path string, m *onnx.Model) (*session, error) {
	if len(m.Graph.Inputs) != 1 || len(m.Graph.Outputs) == 0 {
		return nil, fmt.Errorf("it has %d inputs and %d outputs, not one of each", len(m.Graph.Inputs), len(m.Graph.Outputs))
	}
	s, err := oneThread(path, []string{m.Graph.Inputs[0].Name}, []string{m.Graph.Outputs[0].Name})
	return &session{DynamicAdvancedSession: s}, err
}

func oneThread(path string, inputs, outputs []string) (*ort.DynamicAdvancedSession, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer options.Destroy() //nolint:errcheck // it fails only when called twice
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1)); err != nil {
		return nil, err
	}
	return ort.NewDynamicAdvancedSession(path, inputs, outputs, options)
}

// resize makes the buffers for an input's shape, and runs to learn the output's.
func (s *session) resize(shape ...int) error {
	s.release()
	var sizes ort.Shape
	for _, size := range shape {
		sizes = append(sizes, int64(size))
	}
	input, err := ort.NewEmptyTensor[float32](sizes)
	if err != nil {
		return err
	}
	s.inputs, s.outputs = []ort.Value{input}, []ort.Value{nil}
	if err := s.run(); err != nil {
		s.outputs = nil // a failure can leave a nil tensor there, which cannot be destroyed
		if errors.Is(err, ort.ZeroShapeLengthError) {
			return errors.New("its output has no dimensions, where upstream needs the shape [1 N]")
		}
		return err
	}
	output, ok := s.outputs[0].(*ort.Tensor[float32])
	if !ok {
		return errors.New("its output is not a float32 tensor")
	}
	s.input, s.output = input.GetData(), output.GetData()
	// Only a run into an existing buffer checks the output against the shape that the file implies.
	return s.run()
}

func (s *session) run() error { return s.Run(s.inputs, s.outputs) }

func (s *session) release() {
	for _, v := range slices.Concat(s.inputs, s.outputs) {
		if v != nil {
			_ = v.Destroy()
		}
	}
	s.inputs, s.outputs = nil, nil
}

func (s *session) Close() error {
	s.release()
	return s.Destroy()
}

type runtimeMel struct{ *session }

func (m runtimeMel) Compute(samples, out []float32) error {
	if len(m.input) != len(samples) {
		if err := m.resize(1, len(samples)); err != nil {
			return err
		}
	}
	if len(m.output) != len(out) {
		return fmt.Errorf("the mel spectrogram gave %d values, not %d", len(m.output), len(out))
	}
	copy(m.input, samples)
	err := m.run()
	copy(out, m.output)
	return err
}

// runtimeEmbedding evaluates the whole window at every step.
type runtimeEmbedding struct{ *session }

func (e runtimeEmbedding) Fill(value float32) ([]float32, error) {
	for i := range e.input {
		e.input[i] = value
	}
	return e.output, e.run()
}

func (e runtimeEmbedding) Next(rows []float32) ([]float32, error) {
	copy(slide(e.input, len(rows)), rows)
	return e.output, e.run()
}

// session opens the model in a role, for an input's shape. The stream closes it.
func (s *setup) session(role string, into *stream, shape func(*onnx.Model) ([]int, error)) (*session, error) {
	return build(s, role, func(m *onnx.Model) (*session, error) {
		sizes, err := shape(m)
		if err != nil {
			return nil, err
		}
		session, err := newSession(s.files[role], m)
		if err != nil {
			return nil, err
		}
		into.closers = append(into.closers, session)
		return session, session.resize(sizes...)
	})
}

func (s *setup) runtimeFeatures(into *stream) error {
	fixed := func(shape ...int) func(*onnx.Model) ([]int, error) {
		return func(*onnx.Model) ([]int, error) { return shape, nil }
	}
	mel, err := s.session("melspectrogram", into, fixed(1, features.Step))
	if err != nil {
		return err
	}
	embedding, err := s.session("embedding", into, fixed(1, features.WindowRows, features.Bands, 1))
	if err != nil {
		return err
	}
	if len(embedding.output) != features.Size {
		return fmt.Errorf("%s: its output has %d values, not %d", s.files["embedding"], len(embedding.output), features.Size)
	}
	if s.livekit {
		into.front = &runtimeLivekit{mel: runtimeMel{mel}, embedding: runtimeEmbedding{embedding}}
	} else {
		into.front = &streaming{mel: runtimeMel{mel}, embedding: runtimeEmbedding{embedding}}
	}
	return nil
}

func (s *setup) runtimeHead(into *stream) (headStage, error) {
	session, err := s.session("model", into, headShape)
	if err != nil {
		return headStage{}, err
	}
	return headStage{input: session.input, output: session.output, run: session.run}, nil
}
