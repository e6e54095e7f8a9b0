package native

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
)

// Holds reports whether a folder has a library of this soname.
func Holds(dir, soname string) bool {
	_, err := os.Lstat(filepath.Join(dir, soname))
	return err == nil
}

// OpenIn loads a library from a folder that the system's loader does not search.
// What the library needs is taken from that folder too when it is there.
func OpenIn(dir, soname string) (*Library, error) { return openIn(dir, soname, map[string]bool{}) }

// openIn loads the dependencies first: the loader then knows them by their sonames.
func openIn(dir, soname string, seen map[string]bool) (*Library, error) {
	seen[soname] = true
	path := filepath.Join(dir, soname)
	needed, err := dependencies(path)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	for _, name := range needed {
		if !seen[name] && Holds(dir, name) {
			if _, err := openIn(dir, name, seen); err != nil {
				return nil, err
			}
		}
	}
	return Open(path)
}

func dependencies(path string) ([]string, error) {
	f, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ImportedLibraries()
}
