// Package report presents results: as a table for a terminal, and as the
// files of a run's folder.
package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/metrics"
)

// The files in a run's folder, beside a CSV file for each curve.
const (
	ResultsFile = "results.json"
	// ManifestFile marks a folder in which a benchmark can go on, and ClipsFolder holds the audio that its page plays.
	ManifestFile = "run.json"
	ClipsFolder  = "clips"
	ProfileFile  = "profile.json"
	CheckFile    = "check.json"
	JUnitFile    = "junit.xml"
	PageFile     = "report.html"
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

// ReadFolder reads the results in a run's folder.
func ReadFolder(dir string) (*metrics.Results, error) {
	f, err := os.Open(filepath.Join(dir, ResultsFile))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	results, err := metrics.ReadResults(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return results, nil
}

// WriteFolder writes each file whole or not at all. It removes the CSV files and
// plots that the folder's last results had and these do not, and refuses to
// replace any other file. The page embeds the audio that the results name, which
// must lie within the folder.
func WriteFolder(dir string, r *metrics.Results) error {
	if err := checkAudioNames(r); err != nil {
		return err
	}
	if err := checkRunFiles(dir, filesFor(r)); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("writing %s: %w", ResultsFile, err)
	}
	defer root.Close()
	names, page := csvNames(r.Curves), newRunPage(r, root)
	if old, err := ReadFolder(dir); err == nil {
		removeStale(dir, csvNames(old.Curves), names)
		removeStale(dir, plotFiles(chartsOf(old)), plotFiles(page.charts))
	}
	if err := write(dir, ResultsFile, func(w io.Writer) error { return JSON(w, r) }); err != nil {
		return err
	}
	for i, c := range r.Curves {
		if err := write(dir, names[i], func(w io.Writer) error { return CSV(w, c) }); err != nil {
			return err
		}
	}
	if err := write(dir, PageFile, page.write); err != nil {
		return err
	}
	return writePlots(dir, page.charts)
}

func removeStale(dir string, old, current []string) {
	for _, name := range old {
		if !slices.Contains(current, name) {
			RemoveOurs(dir, name)
		}
	}
}

// WriteResults writes results.json alone, for a shard, which has nothing to draw.
func WriteResults(dir string, r *metrics.Results) error {
	return write(dir, ResultsFile, func(w io.Writer) error { return JSON(w, r) })
}

// ReadProfile reads the profile in a folder.
func ReadProfile(dir string) (*metrics.Profile, error) {
	var p metrics.Profile
	if err := read(dir, ProfileFile, &p, &p.Format); err != nil {
		return nil, err
	}
	return &p, nil
}

// read decodes a file into v, whose format field it then checks.
func read(dir, name string, v any, format *int) error {
	text, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	if err = json.Unmarshal(text, v); err == nil {
		err = metrics.CheckFormat(*format)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
	}
	return nil
}

// WriteProfile writes a profile and its page into a folder.
func WriteProfile(dir string, p *metrics.Profile) error {
	if err := write(dir, ProfileFile, func(w io.Writer) error { return indented(w, p) }); err != nil {
		return err
	}
	return write(dir, PageFile, func(w io.Writer) error { return pages().ExecuteTemplate(w, "profile.html", p) })
}

// write streams, because a page with its audio may be larger than the rest of the process.
func write(dir, name string, content func(io.Writer) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("writing %s: %w", name, err)
		}
	}()
	path := filepath.Join(dir, name)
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

// JSON writes results as results.json holds them.
func JSON(w io.Writer, r *metrics.Results) error { return indented(w, r) }

func indented(w io.Writer, r any) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(r)
}
