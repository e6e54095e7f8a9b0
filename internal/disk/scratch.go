package disk

import (
	"errors"
	"os"
)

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
