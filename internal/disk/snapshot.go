package disk

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// maxEntries bounds a snapshot, since a folder that is named may be a whole disk.
const maxEntries = 10_000

// errTooLarge is the error for folders with more than maxEntries files and folders.
var errTooLarge = fmt.Errorf("it holds over %d files", maxEntries)

// A Snapshot is the state of some files, by path. It tells cheaply whether a model has changed.
type Snapshot map[string]fs.FileInfo

// TakeSnapshot looks at files, and at the files in and below folders. It passes over paths
// that do not exist, and in folders over what is no model and changes by itself:
// hidden files, logs, Python's caches, and the folders of benchmarks.
func TakeSnapshot(paths ...string) (Snapshot, error) {
	s := Snapshot{}
	for _, path := range paths {
		entries := 0
		if err := s.add(path, &entries); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return s, nil
}

func (s Snapshot) add(path string, count *int) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().IsRegular():
		s[path] = info
		return nil
	case !info.IsDir():
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	below := *count > 0
	if below && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "firings.jsonl" }) {
		return nil
	}
	if *count += len(entries); *count > maxEntries {
		return errTooLarge
	}
	for _, e := range entries {
		if name := e.Name(); strings.HasPrefix(name, ".") || name == "__pycache__" || IsLog(name) {
			continue
		}
		if err := s.add(filepath.Join(path, e.Name()), count); err != nil {
			return err
		}
	}
	return nil
}

// IsLog reports whether a file is named as a log is.
func IsLog(name string) bool {
	return filepath.Ext(name) == ".log" || filepath.Base(name) == "nohup.out"
}

// Changed returns a file that has been written, replaced, added or removed in a later snapshot, or "".
// Output is no change: a table that is new or has grown, or an empty file that has been filled.
func (s Snapshot) Changed(later Snapshot) string {
	for _, path := range slices.Sorted(maps.Keys(s)) {
		was, now := s[path], later[path]
		if now != nil && os.SameFile(was, now) && now.Size() > was.Size() && (was.Size() == 0 || isTable(path)) {
			continue
		}
		if now == nil || !os.SameFile(was, now) || now.Size() != was.Size() || !now.ModTime().Equal(was.ModTime()) {
			return path
		}
	}
	for _, path := range slices.Sorted(maps.Keys(later)) {
		if s[path] == nil && !isTable(path) {
			return path
		}
	}
	return ""
}

func isTable(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".jsonl"}, filepath.Ext(name))
}

// Bytes is the size of all the files.
func (s Snapshot) Bytes() (n int64) {
	for _, info := range s {
		n += info.Size()
	}
	return n
}

// Hash covers the contents of the files in a snapshot of a folder, and their names within it.
func (s Snapshot) Hash(folder string) (string, error) {
	h := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(s)) {
		sum, err := Digest(path)
		if err != nil {
			return "", err
		}
		name, _ := filepath.Rel(folder, path) // which lies below it
		fmt.Fprintf(h, "%q %s\n", name, sum)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}
