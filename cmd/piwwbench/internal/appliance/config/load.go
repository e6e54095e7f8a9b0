package config

import (
	"fmt"
	"path/filepath"

	"github.com/piwwbench/piwwbench/internal/strictyaml"
)

// Load reads a file, or gives the default for an empty path. It checks what
// can be checked without looking at engines, datasets or devices.
func Load(path string) (*Config, error) {
	if path == "" {
		return Default(), nil
	}
	text, err := strictyaml.ReadFile(path)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	c, err := Parse(text, dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse reads a configuration whose relative paths start at dir.
func Parse(text []byte, dir string) (*Config, error) {
	if err := strictyaml.CheckFormat(text, Format); err != nil {
		return nil, err
	}
	c := &Config{}
	doc, err := strictyaml.Decode(text, c)
	if err != nil {
		return nil, err
	}
	if err := c.resolve(doc, dir); err != nil {
		return nil, err
	}
	c.fillDefaults()
	return c, nil
}
