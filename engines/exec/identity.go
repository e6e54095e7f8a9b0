package exec

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/engines"
	"github.com/piwwbench/piwwbench/internal/disk"
)

// maxFolderBytes is what a Pi can hash well within the time that an engine has to load.
const maxFolderBytes = 256 << 20

// inDir resolves a path as a program that runs in dir does.
func inDir(dir, path string) string { return disk.Within(dir, disk.ExpandHome(path)) }

// pathsIn returns the parts of an argument that name a file or a folder: all of it, the
// value of a flag, an item of a list, a string in JSON, or a word of a shell's command.
func pathsIn(dir, arg string) []string {
	_, value, _ := strings.Cut(arg, "=")
	parts := strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune("=,:;@\"'{}[]() \t\r\n", r) })
	parts = append(parts, arg, value)
	if len(arg) > 2 && arg[0] == '-' {
		parts = append(parts, arg[2:]) // as in -mmodel.onnx
	}
	return slices.DeleteFunc(parts, func(part string) bool {
		info, err := os.Stat(inDir(dir, part))
		// Slashes alone are punctuation.
		return strings.Trim(part, "/") == "" || err != nil || !info.Mode().IsRegular() && !info.IsDir()
	})
}

// withExtension returns the files that an argument names without their extension, as many programs take a model.
func withExtension(dir, arg string) (files []string) {
	name := arg[strings.LastIndexByte(arg, '=')+1:]
	folder, stem := filepath.Split(name)
	entries, _ := os.ReadDir(inDir(dir, cmp.Or(folder, "."))) // most arguments are no path
	for _, e := range entries {
		if stem != "" && !e.IsDir() && strings.HasPrefix(e.Name(), stem+".") {
			files = append(files, folder+e.Name())
		}
	}
	return files
}

// namedIn returns the files that the manifests and configurations among paths name.
func namedIn(dir string, paths []string) (files []string) {
	const largest = 64 << 10
	for _, path := range paths {
		info, err := os.Stat(inDir(dir, path))
		if err != nil || info.Size() > largest || !slices.Contains([]string{".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf"}, filepath.Ext(path)) {
			continue
		}
		text, _ := os.ReadFile(inDir(dir, path)) // hashing it meets the same error
		// A relative path may start at the file's folder, or at the plug-in's.
		for _, from := range []string{filepath.Dir(path), "."} {
			for _, named := range pathsIn(inDir(dir, from), string(text)) {
				named = inDir(from, named)
				if info, err := os.Stat(inDir(dir, named)); err == nil && !info.IsDir() {
					files = append(files, named)
				}
			}
		}
	}
	return files
}

// sources are the files and folders that a plug-in may load, by their role in Info.Files.
type sources map[string]source

type source struct {
	path string
	// before is from before the plug-in started. It is nil for what the hello listed.
	before disk.Snapshot
}

// argumentSources must be called before the plug-in starts, so that what it writes can be told from what it loads.
func argumentSources(dir string, args []string) sources {
	found := sources{}
	for _, arg := range args {
		parts := pathsIn(dir, arg)
		for _, part := range slices.Concat(parts, withExtension(dir, arg), namedIn(dir, parts)) {
			if path := inDir(dir, part); !disk.IsLog(path) {
				before, _ := disk.TakeSnapshot(path) // identify meets the same error
				found["argument "+part] = source{path, before}
			}
		}
	}
	return found
}

// identify fills in what tells one version of the plug-in and its model from another.
func (all sources) identify(info *engines.Info) error {
	info.Files = map[string]string{}
	for _, role := range slices.Sorted(maps.Keys(all)) {
		s := all[role]
		now, err := disk.TakeSnapshot(s.path)
		if err != nil || s.before != nil && s.before.Changed(now) != "" {
			// It is too large to know, or the plug-in writes to it.
			info.Unidentified = true
			continue
		}
		info.Paths = append(info.Paths, s.path)
		switch stat, statErr := os.Stat(s.path); {
		case statErr != nil || !stat.IsDir():
			info.Files[role], err = disk.Digest(s.path)
		case now.Bytes() > maxFolderBytes:
			info.Unidentified = true
		default:
			info.Files[role], err = now.Hash(s.path)
		}
		if err != nil {
			return fmt.Errorf("hashing the plug-in's files: %w", err)
		}
	}
	return nil
}
