package disk

import (
	"errors"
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

// onDisk is the system's folder for large temporary files. /tmp is memory on Debian 13.
const onDisk = "/var/tmp"

// TempFile returns a file without a name, which even a crash cannot leave behind. It is in
// $TMPDIR if that is set, and otherwise in /var/tmp, or in /tmp where /var/tmp is read-only.
func TempFile() (*os.File, error) {
	if os.Getenv("TMPDIR") == "" {
		if f, err := fileIn(onDisk); err == nil {
			return f, nil
		}
	}
	return fileIn(os.TempDir())
}

func fileIn(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, "piwwbench-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
