package store

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/metrics"
)

// The files in a run's folder, beside a CSV file for each curve.
const (
	ResultsFile = "results.json"
	// ManifestFile marks a folder in which a benchmark can go on, and ClipsFolder holds the audio that its page plays.
	ManifestFile = "run.json"
	ClipsFolder  = "clips"
	// JournalFile holds the labels and the firings, and TakesFolder what the microphone recorded in an acoustic run.
	JournalFile = "firings.jsonl"
	TakesFolder = "takes"
	PlotsFolder = "plots"
	ProfileFile = "profile.json"
	CheckFile   = "check.json"
	JUnitFile   = "junit.xml"
	PageFile    = "report.html"
	// ComparisonFile is there for a run that was held against a baseline.
	ComparisonFile = "comparison.json"
	// SummaryFile takes the place of ResultsFile in the folder of an average across keywords.
	SummaryFile = "summary.json"
)

// FolderOf is the folder of a run that is named by that, by its results or by its page.
func FolderOf(name string) string {
	if base := filepath.Base(name); base == ResultsFile || base == PageFile {
		return filepath.Dir(name)
	}
	return filepath.Clean(name)
}

// ReadResults reads the results in a run's folder.
func ReadResults(dir string) (*metrics.Results, error) {
	return ReadJSON[metrics.Results](dir, ResultsFile)
}

// ReadJSON reads one of the folder's JSON files, as [metrics.Decode] does.
func ReadJSON[T any](dir, name string) (*T, error) {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return nil, err
	}
	v, err := metrics.Decode[T](text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
	}
	return v, nil
}

// Write replaces a file whole or not at all, and makes its folder. It streams, because a page with its audio may be larger than the rest of the process.
func Write(dir, name string, content func(io.Writer) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("writing %s: %w", name, err)
		}
	}()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o644), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer func() { _ = f.Cleanup() }()
	w := bufio.NewWriter(f)
	if err := content(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

// WriteJSON writes a value into a file, as Encode does.
func WriteJSON(dir, name string, v any) error {
	return Write(dir, name, func(w io.Writer) error { return Encode(w, v) })
}

// Encode writes a value as the folder's JSON files hold theirs.
func Encode(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// Exists reports whether a folder holds something under a name, even a link that leads nowhere.
func Exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN]+`)

// FileName makes a short name for a file out of any text.
func FileName(text string) string {
	name := []rune(strings.Trim(unsafeInName.ReplaceAllString(text, "-"), "-"))
	return string(name[:min(len(name), 48)])
}
