package deploy

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// A Model is the files of a user's own model, as absolute paths.
type Model struct {
	// Network is the .onnx or .tflite file that ran, and Manifest the .json that came with it, if any.
	Network, Manifest string
	// TFLite is a file of that kind beside an ONNX network, with the same name.
	TFLite string
	// Misnamed means that the manifest's "model" is not the network's path, as the targets read it.
	Misnamed bool
	// Version is the manifest's.
	Version int
}

// ModelOf finds the files of a described engine or voice detector. It is nil for an installed model.
func ModelOf(spec engines.Spec, info engines.Info, voice bool) *Model {
	given := spec.Options["model"]
	if voice {
		given = spec.Options[VADModel]
	}
	if given == "" {
		return nil
	}
	m := &Model{Network: disk.Absolute(given)}
	for _, path := range info.Paths {
		if hasExtension(path, ".json") {
			m.Manifest = disk.Absolute(path)
		} else if hasExtension(given, ".json") && hasDigest(path, info.Files["model"]) {
			m.Network = disk.Absolute(path)
		}
	}
	if beside := withExtension(m.Network, ".tflite"); hasExtension(m.Network, ".onnx") && isFile(beside) {
		m.TFLite = beside
	}
	if m.Manifest != "" {
		read, _ := readManifest(m.Manifest) // the engine has read it
		m.Misnamed = within(filepath.Dir(m.Manifest), read.Model) != m.Network
		m.Version = map[json.Number]int{"1": 1, "2": 2}[read.Version]
	}
	return m
}

// A manifest is what this package needs of a model's. The engines check the rest.
type manifest struct {
	WakeWord string `json:"wake_word"`
	Model    string
	Version  json.Number
}

func readManifest(path string) (m manifest, err error) {
	text, err := strictyaml.ReadFile(path)
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(text, &m)
	return m, err
}

func hasDigest(path, want string) bool {
	digest, err := disk.Digest(path)
	return err == nil && digest == want
}

// within cleans the path too, so that it can be compared.
func within(dir, path string) string { return filepath.Clean(disk.Within(dir, path)) }

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

// stem is the name that the targets give a model's file.
func stem(path string) string { return withExtension(filepath.Base(path), "") }

var versionSuffix = regexp.MustCompile(`_v[0-9.]+$`)

// unversioned makes "alexa" of "alexa_v0.1".
func unversioned(name string) string { return versionSuffix.ReplaceAllString(name, "") }
