package synth

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/piwwbench/piwwbench/audio/dataset"
	"github.com/piwwbench/piwwbench/internal/plain"
	"github.com/piwwbench/piwwbench/metrics/store"
)

const manifestName = "manifest.csv"

var columns = []string{"path", "text", "is_keyword", "speaker", "pace", dataset.FollowedByColumn, dataset.PhraseColumn, dataset.SyntheticColumn}

// checkFolder refuses a folder that holds something else, since a manifest would replace the user's own or hide their audio.
func checkFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name()[0] != '.' }) {
		return nil
	}
	text, _ := os.ReadFile(filepath.Join(dir, manifestName)) // without one, the folder is not ours
	rows, err := csv.NewReader(plain.NewReader(bytes.NewReader(text))).ReadAll()
	foreign := func(row []string) bool { return !dataset.IsSynthetic(row[0]) }
	if err != nil || len(rows) == 0 || !slices.Equal(rows[0], columns) || slices.ContainsFunc(rows[1:], foreign) {
		return fmt.Errorf("%s holds files or rows that \"data synth\" did not write: give --out a new folder", dir)
	}
	return nil
}

func writeManifest(dir string, readings []reading) error {
	rows := [][]string{columns}
	for _, r := range readings {
		for _, c := range r.clips {
			var followedBy string
			if c.hasCommand {
				followedBy = "a command"
			}
			rows = append(rows, []string{
				c.path, plain.Cell(c.line), strconv.FormatBool(c.role == dataset.Positives), plain.Cell(r.speakerName()),
				fmt.Sprintf("%.2f", float64(r.pace)/100), followedBy, plain.Cell(c.phrase), "yes",
			})
		}
	}
	return store.Write(dir, manifestName, func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
}
