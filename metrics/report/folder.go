// Package report presents results: as a table for a terminal, and as the
// files of a run's folder.
package report

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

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
		return fmt.Errorf("writing %s: %w", store.ResultsFile, err)
	}
	defer root.Close()
	names, page := csvNames(r.Curves), newRunPage(r, root)
	if old, err := store.ReadResults(dir); err == nil {
		removeStale(dir, csvNames(old.Curves), names)
		removeStale(dir, plotFiles(chartsOf(old)), plotFiles(page.charts))
	}
	if err := store.WriteJSON(dir, store.ResultsFile, r); err != nil {
		return err
	}
	for i, c := range r.Curves {
		if err := store.Write(dir, names[i], func(w io.Writer) error { return CSV(w, c) }); err != nil {
			return err
		}
	}
	if err := store.Write(dir, store.PageFile, page.write); err != nil {
		return err
	}
	return writePlots(dir, page.charts)
}

func removeStale(dir string, old, current []string) {
	for _, name := range old {
		if !slices.Contains(current, name) {
			store.RemoveOurs(dir, name)
		}
	}
}

// WriteProfile writes a profile and its page into a folder.
func WriteProfile(dir string, p *metrics.Profile) error {
	if err := store.WriteJSON(dir, store.ProfileFile, p); err != nil {
		return err
	}
	return writePage(dir, "profile.html", p)
}
