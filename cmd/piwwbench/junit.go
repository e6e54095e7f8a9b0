package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/piwwbench/piwwbench/metrics/report"
)

// A junitFile is the path that --junit gives. An empty one writes nothing.
type junitFile string

func junitFlag(cmd *cobra.Command, f *junitFile) {
	cmd.Flags().StringVar((*string)(f), "junit", "", "also write JUnit XML to `FILE`")
}

// clear comes before the work: a file from an earlier run must not pass for this one's, and a bad path should not cost a whole run.
func (f junitFile) clear() error {
	if f == "" {
		return nil
	}
	if !f.replaceable() {
		return fmt.Errorf("--junit would write over %s, which is not a JUnit file of piwwbench: give it a file of its own, such as results.xml", f)
	}
	return f.write(func(io.Writer) error { return nil })
}

// replaceable reports whether writing the file destroys nothing but an earlier verdict.
func (f junitFile) replaceable() bool {
	// These are scenarios and results, for which a name was forgotten after --junit.
	if ext := strings.ToLower(filepath.Ext(string(f))); ext == ".yaml" || ext == ".yml" || ext == ".json" {
		return false
	}
	info, err := os.Stat(string(f))
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return true
	}
	file, err := os.Open(string(f))
	if err != nil {
		return false
	}
	defer file.Close()
	return report.IsJUnit(file)
}

func (f junitFile) write(content func(io.Writer) error) error {
	if f == "" {
		return nil
	}
	var b bytes.Buffer
	if err := content(&b); err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o755); err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	if err := os.WriteFile(string(f), b.Bytes(), 0o644); err != nil {
		return fmt.Errorf("--junit: %w", err)
	}
	return nil
}
