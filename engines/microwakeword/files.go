package microwakeword

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/engines/deploy"
	"github.com/piwwbench/piwwbench/engines/install"
	"github.com/piwwbench/piwwbench/engines/internal/model"
	"github.com/piwwbench/piwwbench/internal/disk"
)

const (
	maxManifestBytes = 1 << 20
	maxModelBytes    = 16 << 20
)

// A source is a model as it was found on disk.
type source struct {
	manifest
	// manifestPath is empty when the manifest is assumed.
	manifestPath, modelPath string
	data                    []byte
	hashes                  map[string]string
	paths                   []string
}

// installed gives the manifests of one generation, of which there is at least one.
func installed(root, generation string) (model.Set, error) {
	set := model.In(filepath.Join(disk.EngineDir(root, name), "v"+generation), ".json")
	delete(set, "vad") // it detects any speech, and is no wake word
	if len(set) == 0 {
		return nil, install.NotInstalled(root, name)
	}
	return set, nil
}

// voiceManifest finds the model that ESPHome uses to tell speech from other sound.
func voiceManifest(c engines.Config) (string, error) {
	if file, err := model.Given(c, deploy.VADModel); file != "" || err != nil {
		return file, err
	}
	file := filepath.Join(disk.EngineDir(c.Home, name), "v2", "vad.json")
	if _, err := os.Stat(file); err != nil {
		return "", install.NotInstalled(c.Home, name)
	}
	return file, nil
}

// read takes a manifest or a model, and finds the other.
func read(file string) (*source, error) {
	s := &source{manifest: assumed, hashes: map[string]string{}}
	switch ext := filepath.Ext(file); strings.ToLower(ext) {
	case ".json":
		s.manifestPath = file
	case ".tflite":
		s.modelPath = file
		beside := strings.TrimSuffix(file, ext) + ".json"
		if _, err := os.Lstat(beside); !errors.Is(err, fs.ErrNotExist) {
			s.manifestPath = beside
		}
	default:
		return nil, fmt.Errorf("%s is neither a manifest (.json) nor a model (.tflite)", file)
	}
	if s.manifestPath != "" {
		text, err := s.readFile("manifest", s.manifestPath, maxManifestBytes)
		if err != nil {
			return nil, err
		}
		if s.manifest, err = parseManifest(text); err != nil {
			return nil, fmt.Errorf("%s: %w", s.manifestPath, err)
		}
	}
	if s.modelPath != "" {
		var err error
		s.data, err = s.readFile("model", s.modelPath, maxModelBytes)
		return s, err
	}
	if s.model == "" {
		return nil, fmt.Errorf("%s: model is missing", file)
	}
	s.modelPath = locate(s.model, filepath.Dir(file))
	var err error
	if s.data, err = s.readFile("model", s.modelPath, maxModelBytes); err != nil {
		return nil, fmt.Errorf("%s: model: %w", file, err)
	}
	return s, nil
}

// locate resolves a manifest's model field. Nothing is downloaded: an address
// stands for the file of that name beside the manifest.
func locate(field, dir string) string {
	if u, err := url.Parse(field); err == nil && u.Host != "" {
		field = path.Base(u.Path)
	}
	if filepath.IsAbs(field) {
		return field
	}
	return filepath.Join(dir, strings.ReplaceAll(field, `\`, "/"))
}

// readFile reads a file, and records the hash of the very bytes that will be used.
func (s *source) readFile(role, file string, limit int64) ([]byte, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", file)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is too large: the limit for a %s is %d MiB", file, role, limit>>20)
	}
	data, err := os.ReadFile(file)
	s.hashes[role] = fmt.Sprintf("%x", sha256.Sum256(data))
	s.paths = append(s.paths, file)
	return data, err
}
