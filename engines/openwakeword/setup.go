package openwakeword

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/internal/model"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/features"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/kernel"
	"github.com/piwwbench/piwwbench/engines/openwakeword/internal/onnx"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// headSuffix ends the names of the heads that are installed.
const headSuffix = "_v0.1.onnx"

// A setup is a configuration whose files have been found.
type setup struct {
	// files are by role: model, melspectrogram and embedding, and library when that runs them.
	files map[string]string
	// runtimeVersion is ONNX Runtime's, and empty for the native runtime.
	runtimeVersion string
	kernel         kernel.Kernel
	class          string
	// livekit is true when the front end is livekit-wakeword's, not openWakeWord's.
	livekit bool
	// threshold is the default setting.
	threshold float64
}

func installed(root string) model.Set { return model.In(disk.EngineDir(root, name), headSuffix) }

func configure(c engines.Config) (*setup, error) {
	which, err := c.Choice("runtime", "native", "onnx")
	if err != nil {
		return nil, err
	}
	s := &setup{files: map[string]string{}, kernel: kernel.Best(), class: c.Options["class"], threshold: defaultThreshold}
	if err := s.findModels(c); err != nil {
		return nil, err
	}
	if err := s.chooseFrontEnd(c); err != nil {
		return nil, err
	}
	switch {
	case which == "native" && s.files["library"] != "":
		return nil, fmt.Errorf("%w: library= goes with runtime=onnx", engines.ErrOption)
	case which == "native":
	case s.findRuntime(c.Home):
		s.runtimeVersion, err = loadRuntime(s.files["library"])
	case runtime.GOARCH == "arm":
		err = fmt.Errorf("%w: Microsoft has no ONNX Runtime for 32-bit ARM: leave out runtime=onnx, or give your own build with library=FILE", engines.ErrNotInstalled)
	default:
		err = install.NotInstalled(c.Home, "onnxruntime")
	}
	return s, err
}

// takeGiven takes the files that the options give for some roles.
func (s *setup) takeGiven(c engines.Config, roles ...string) error {
	for _, role := range roles {
		path, err := model.Given(c, role)
		if err != nil {
			return err
		}
		if path != "" {
			s.files[role] = path
		}
	}
	return nil
}

// findModels takes the files that the options give, and looks for the other models.
func (s *setup) findModels(c engines.Config) (err error) {
	if err := s.takeGiven(c, "model", "melspectrogram", "embedding", "library"); err != nil {
		return err
	}
	if isManifest(s.files["model"]) {
		if err := s.followManifest(); err != nil {
			return err
		}
	}
	for role, file := range map[string]string{"melspectrogram": "melspectrogram.onnx", "embedding": "embedding_model.onnx"} {
		// Upstream keeps these two beside its heads.
		beside := s.files["model"] != "" && s.find(role, filepath.Join(filepath.Dir(s.files["model"]), file))
		if !beside && !s.find(role, filepath.Join(disk.EngineDir(c.Home, name), file)) {
			return install.NotInstalled(c.Home, name)
		}
	}
	if s.files["model"] == "" {
		s.files["model"], err = installed(c.Home).For(name, c.Keyword)
	}
	return err
}

// chooseFrontEnd takes the one that the head was trained on, unless an option names one.
func (s *setup) chooseFrontEnd(c engines.Config) error {
	which, err := c.Choice("frontend", "auto", name, livekit)
	if err != nil {
		return err
	}
	s.livekit = which == livekit
	if which == "auto" && !isTFLite(s.files["model"]) {
		s.livekit, err = build(s, "model", func(m *onnx.Model) (bool, error) { return exportedByLivekit(m), nil })
	}
	return err
}

// find reports whether a role has a file, after giving it this one if it had none and this one exists.
func (s *setup) find(role, path string) bool {
	if _, err := os.Stat(path); err == nil && s.files[role] == "" {
		s.files[role] = path
	}
	return s.files[role] != ""
}

// findRuntime is find for ONNX Runtime's library.
func (s *setup) findRuntime(home string) bool {
	return s.find("library", filepath.Join(disk.EngineDir(home, "onnxruntime"), "libonnxruntime.so.1"))
}

// nativeHead is true also under ONNX Runtime for a head that it cannot read.
func (s *setup) nativeHead() bool { return s.runtimeVersion == "" || isTFLite(s.files["model"]) }

// openStream opens the head of each setup, and the front end of the first.
func openStream(setups ...*setup) (_ *stream, err error) {
	into := &stream{}
	defer func() {
		if err != nil {
			err = errors.Join(err, into.Close())
		}
	}()
	for _, s := range setups {
		if err := s.addHead(into); err != nil {
			return nil, err
		}
	}
	return into, setups[0].addFront(into)
}

// addFront comes after the heads, and starts the stream.
func (s *setup) addFront(into *stream) (err error) {
	if s.runtimeVersion == "" {
		err = s.nativeFeatures(into)
	} else {
		err = s.runtimeFeatures(into)
	}
	if err != nil {
		return err
	}
	return into.start()
}

func (s *setup) addHead(into *stream) (err error) {
	h := &scorer{file: s.files["model"], muted: mutedSteps}
	if s.nativeHead() {
		h.headStage, err = build(s, "model", func(m *onnx.Model) (headStage, error) { return nativeHead(m, s.kernel) })
	} else {
		h.headStage, err = s.runtimeHead(into)
	}
	if err != nil {
		return err
	}
	if h.class, err = s.chooseClass(len(h.output)); err != nil {
		return err
	}
	if s.livekit {
		h.muted = livekitMutedSteps
		if n := len(h.input) / features.Size; n != livekitEmbeddings {
			return fmt.Errorf("%s takes %d embeddings, and livekit-wakeword gives %d: try frontend=openwakeword", h.file, n, livekitEmbeddings)
		}
	}
	into.heads = append(into.heads, h)
	return nil
}

func (s *setup) chooseClass(outputs int) (int, error) {
	if s.class == "" && outputs == 1 {
		return 0, nil
	}
	class, err := strconv.Atoi(s.class)
	if err != nil || class < 0 || class >= outputs {
		return 0, fmt.Errorf("%w: %s has %d outputs: choose the keyword's with class=0 to class=%d", engines.ErrOption, s.files["model"], outputs, outputs-1)
	}
	return class, nil
}
