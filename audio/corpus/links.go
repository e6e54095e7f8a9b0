package corpus

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// largeFolder is the number of files after which reading their folder is cheaper than asking about each.
const largeFolder = 100_000

// A resolver follows links. It remembers the last folder, since listings are sorted.
type resolver struct {
	dir, resolved string
	files         int
	// links is nil until the folder has been read.
	links map[string]bool
}

func (r *resolver) resolve(name string) string {
	dir, base := filepath.Split(name)
	if dir != r.dir {
		resolved, _ := filepath.EvalSymlinks(dir)
		*r = resolver{dir: dir, resolved: strings.TrimSuffix(cmp.Or(resolved, dir), "/") + "/"}
	}
	if r.files++; r.files == largeFolder {
		r.links = linksIn(dir)
	}
	switch {
	case r.links[base], r.links == nil && isLink(name):
		file, _ := filepath.EvalSymlinks(name)
		return cmp.Or(file, name)
	case r.resolved == dir:
		return name
	}
	return r.resolved + base
}

func isLink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// linksIn returns nil if the folder cannot be read, or has too many links to hold.
func linksIn(dir string) map[string]bool {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	links := map[string]bool{}
	for err == nil && len(links) < largeFolder {
		var entries []fs.DirEntry
		entries, err = f.ReadDir(1000)
		for _, e := range entries {
			if e.Type()&fs.ModeSymlink != 0 {
				links[e.Name()] = true
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil
	}
	return links
}
