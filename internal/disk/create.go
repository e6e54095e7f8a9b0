package disk

import (
	"io"
	"os"
	"path/filepath"
)

// Create writes a new file, and the folders above it. It fails if the file exists,
// and leaves nothing of one that it could not finish. It syncs, because a Pi
// loses power more often than it shuts down.
func Create(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := io.Copy(f, content); err != nil {
		_ = os.Remove(path)
		return err
	}
	return f.Sync()
}

// Copy is Create with the content of another file.
func Copy(to, from string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	return Create(to, f)
}
