package openwakeword

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/piwwbench/piwwbench/engines/internal/tflite"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/head"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
)

func isTFLite(path string) bool { return strings.EqualFold(filepath.Ext(path), ".tflite") }

// loadModel reads a model's file, and adds the files that it names to those of the setup.
func (s *setup) loadModel(role string) (*onnx.Model, error) {
	path := s.files[role]
	if !isTFLite(path) {
		m, err := onnx.Load(path)
		for i := 0; err == nil && i < len(m.External); i++ {
			s.files[fmt.Sprintf("%s_weights_%d", role, i+1)] = m.External[i]
		}
		return m, err
	}
	if role != "model" {
		return nil, errors.New("only a head can be TensorFlow Lite: give the .onnx file")
	}
	data, err := onnx.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := tflite.Parse(data)
	if err != nil {
		return nil, err
	}
	// Home Assistant's users keep both engines' models in files that look alike.
	const microWakeWordFeatures = 40
	if g := m.Subgraphs[0]; len(g.Inputs) == 1 {
		if shape := g.Tensors[g.Inputs[0]].Shape; len(shape) == 3 && shape[2] == microWakeWordFeatures {
			return nil, fmt.Errorf("its input has the shape %v, as microWakeWord's models have: try microwakeword:model=", shape)
		}
	}
	return head.FromTFLite(m)
}

// build makes a stage from the model in a role. An error names the file.
func build[Stage any](s *setup, role string, from func(*onnx.Model) (Stage, error)) (stage Stage, err error) {
	m, err := s.loadModel(role)
	if err == nil {
		stage, err = from(m)
	}
	if errors.Is(err, head.ErrUnsupported) && !isTFLite(s.files[role]) {
		err = fmt.Errorf("%w; try runtime=onnx", err)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", s.files[role], err)
	}
	return stage, err
}

func (s *setup) nativeFeatures(into *stream) error {
	mel, err := build(s, "melspectrogram", features.NewMel)
	if err != nil {
		return err
	}
	embedding, err := build(s, "embedding", func(m *onnx.Model) (*features.Embedding, error) { return features.NewEmbedding(m, s.kernel) })
	if err != nil {
		return err
	}
	if s.livekit {
		into.front = &nativeLivekit{mel: mel, embedding: embedding}
	} else {
		into.front = &streaming{mel: mel, embedding: embedding}
	}
	return nil
}

func nativeHead(m *onnx.Model, k kernel.Kernel) (headStage, error) {
	shape, err := headShape(m)
	if err != nil {
		return headStage{}, err
	}
	n, err := head.Compile(m, shape, k)
	if err != nil {
		return headStage{}, err
	}
	return headStage{input: n.Input, output: n.Output, run: n.Run, foresee: n.Foresee}, nil
}

// headShape is the shape of a head's input. Upstream keeps 120 embeddings.
func headShape(m *onnx.Model) ([]int, error) {
	if len(m.Graph.Inputs) != 1 || len(m.Graph.Outputs) == 0 {
		return nil, fmt.Errorf("it has %d inputs and %d outputs, where an openWakeWord head has one of each", len(m.Graph.Inputs), len(m.Graph.Outputs))
	}
	in := m.Graph.Inputs[0]
	if s := in.Shape; in.Type != onnx.Float32 || len(s) != 3 || s[0] > 1 || s[1] < 1 || s[1] > 120 || s[2] != features.Size {
		return nil, fmt.Errorf("its input is %v of the shape %v, where an openWakeWord head takes float32 of [1 N %d], with N up to 120", in.Type, s, features.Size)
	}
	return []int{1, in.Shape[1], features.Size}, nil
}
