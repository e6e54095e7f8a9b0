package bench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/piwwbench/piwwbench/metrics"
)

// inventoryFile is there in an acoustic run.
const inventoryFile = takesFolder + "/index.json"

// An inventory lists a run's takes. One is listed before its file is written,
// so that even an interrupted run can tell its own files from the user's.
type inventory struct {
	Format int `json:"format"`
	// Takes are in the order of their recording.
	Takes []take `json:"takes,omitempty"`

	dir string
}

// readInventory gives an empty one for a run without a room, and for a folder that has none.
func readInventory(dir, room string) (*inventory, error) {
	inv := &inventory{dir: dir}
	if room == "" {
		return inv, nil
	}
	path := filepath.Join(dir, inventoryFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return inv, nil
	}
	if err != nil {
		return nil, err
	}
	if err = json.Unmarshal(text, inv); err == nil {
		err = metrics.CheckFormat(inv.Format)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a run's list of its recordings, so move it away: %w", path, err)
	}
	return inv, nil
}

func (inv *inventory) save() error {
	inv.Format = metrics.Format
	text, err := json.MarshalIndent(inv, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(inv.dir, takesFolder), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(inv.dir, inventoryFile), append(text, '\n'), 0o644, renameio.WithTempDir(inv.dir))
}

// has reports whether the run's folder holds a file.
func (inv *inventory) has(name string) bool {
	_, err := os.Lstat(filepath.Join(inv.dir, name))
	return err == nil
}
