package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// A junitFile is the path that --junit gives. An empty one writes nothing.
type junitFile string

func junitFlag(cmd *cobra.Command, f *junitFile) {
	cmd.Flags().StringVar((*string)(f), "junit", "", "also write JUnit XML to `FILE`")
}

// clear comes before the work: a file from an earlier run must not pass for this one's, and a bad path should not cost a whole run.
func (f junitFile) clear() error {
	if ext := strings.ToLower(filepath.Ext(string(f))); ext == ".yaml" || ext == ".yml" || ext == ".json" {
		return fmt.Errorf("--junit would write over %s: give it a file of its own, such as results.xml", f)
	}
	return f.write(func(io.Writer) error { return nil })
}

func (f junitFile) write(content func(io.Writer) error) error {
	if f == "" {
		return nil
	}
	var b bytes.Buffer
	if err := errors.Join(content(&b), os.MkdirAll(filepath.Dir(string(f)), 0o755), os.WriteFile(string(f), b.Bytes(), 0o644)); err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	return nil
}
