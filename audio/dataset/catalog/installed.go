package catalog

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/internal/disk"
)

// receiptName is hidden, so that it is never taken for a part of the dataset.
const receiptName = ".piwwbench.json"

// A Copy is an installed dataset. Its folder holds this as a receipt.
type Copy struct {
	Dir     string `json:"-"`
	Name    string `json:"name"`
	Licence string `json:"licence"`
	Credit  string `json:"credit"`
	Files   int    `json:"files"`
	// Verified is false if something in it did not have its pinned checksum.
	Verified bool `json:"verified"`
}

func (e Entry) copyIn(parent string) (c Copy, ok bool) {
	c.Dir = filepath.Join(parent, e.Name)
	text, err := os.ReadFile(filepath.Join(c.Dir, receiptName))
	ok = err == nil && json.Unmarshal(text, &c) == nil && c.Name == e.Name
	return c, ok
}

// whole notices files that were deleted since, which would change a benchmark's figures.
func (c Copy) whole() error {
	var files int
	err := fs.WalkDir(os.DirFS(c.Dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && name != receiptName {
			files++
		}
		return err
	})
	if err == nil && files < c.Files {
		return fmt.Errorf("%s has only %d of its %d files: remove it to get it again", c.Dir, files, c.Files)
	}
	return err
}

// Copies lists where the dataset is installed: under the home, or wherever Get has put it.
func (e Entry) Copies(homeDir string) (copies []Copy) {
	for _, parent := range append([]string{disk.DatasetsDir(homeDir)}, otherPlaces(homeDir)...) {
		if c, ok := e.copyIn(parent); ok {
			copies = append(copies, c)
		}
	}
	return copies
}

func placesFile(homeDir string) string {
	return filepath.Join(disk.DatasetsDir(homeDir), ".places.json")
}

func otherPlaces(homeDir string) (places []string) {
	if text, err := os.ReadFile(placesFile(homeDir)); err != nil || json.Unmarshal(text, &places) != nil {
		return nil
	}
	return places
}

func rememberPlace(homeDir, parent string) error {
	places := otherPlaces(homeDir)
	if parent == disk.DatasetsDir(homeDir) || slices.Contains(places, parent) {
		return nil
	}
	text, err := json.Marshal(append(places, parent))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(disk.DatasetsDir(homeDir), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(placesFile(homeDir), text, 0o644)
}
