package disk

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// Digest returns the hash of the files' contents, end to end, in hexadecimal.
func Digest(paths ...string) (string, error) {
	h := sha256.New()
	for _, path := range paths {
		// A pipe or a device would never end.
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s is not a regular file", path)
		}
		f, err := os.Open(path)
		if err != nil {
			return "", err
		}
		_, err = io.Copy(h, f)
		_ = f.Close()
		if err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// Digests returns the hash of each file under the same key as its path.
func Digests(paths map[string]string) (map[string]string, error) {
	sums := make(map[string]string, len(paths))
	for key, path := range paths {
		sum, err := Digest(path)
		if err != nil {
			return nil, err
		}
		sums[key] = sum
	}
	return sums, nil
}
