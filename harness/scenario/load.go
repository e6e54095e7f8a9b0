package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/harness/listener"
	"github.com/piwwbench/piwwbench/internal/disk"
	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// Load reads scenario files, and the .yaml and .yml files in and below folders.
func Load(paths ...string) ([]*Scenario, error) {
	var scenarios []*Scenario
	var errs []error
	for _, path := range paths {
		files, err := find(path)
		errs = append(errs, err)
		for _, file := range files {
			s, err := loadFile(file)
			if err != nil {
				errs = append(errs, err)
			} else if i := slices.IndexFunc(scenarios, func(other *Scenario) bool { return other.Name == s.Name }); i >= 0 {
				errs = append(errs, fmt.Errorf("%s and %s are both named %q: give one another name", scenarios[i].File, file, s.Name))
			} else {
				scenarios = append(scenarios, s)
			}
		}
	}
	return scenarios, errors.Join(errs...)
}

func loadFile(file string) (*Scenario, error) {
	if slices.Contains([]string{".wav", ".flac", ".mp3", ".ogg"}, strings.ToLower(filepath.Ext(file))) {
		return nil, fmt.Errorf("%s is audio, and a scenario is YAML: write one with the line\n  audio: [{silence: 2.5s}, {file: %q}, {silence: 3s}]\nand have --record add what it expects", file, filepath.Base(file))
	}
	text, err := strictyaml.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return Parse(text, file)
}

func find(path string) (files []string, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w: give a scenario's YAML file, or a folder of them", path, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []string{path}, nil
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case name != "." && (strings.HasPrefix(d.Name(), ".") || d.Name() == "__MACOSX"):
			if d.IsDir() {
				return fs.SkipDir
			}
		case !d.IsDir() && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("found no .yaml or .yml files in %s", path)
	}
	return files, err
}

// Parse reads one scenario. Relative paths in it start at file's folder.
func Parse(text []byte, file string) (*Scenario, error) {
	s := script{file: file, config: listener.DefaultConfig()}
	err := strictyaml.CheckFormat(text, newestFormat)
	if err == nil {
		s.doc, err = strictyaml.Decode(text, &s.spec)
	}
	if err == nil {
		err = s.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	name := cmp.Or(s.Title, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	return &Scenario{Name: name, File: file, script: s}, nil
}

func (s *script) path(p string) string {
	return disk.Within(filepath.Dir(s.file), disk.ExpandHome(p))
}
