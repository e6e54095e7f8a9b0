// Package disk is the ground under all that piwwbench keeps in files. The home is the folder that
// engines and datasets are installed under. A digest is a SHA-256, a snapshot tells cheaply
// whether files have changed, and a lock keeps a second process out of a folder.
package disk

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Home is $PIWWBENCH_HOME, or else piwwbench in the XDG data folder.
func Home() string {
	if dir := ExpandHome(os.Getenv("PIWWBENCH_HOME")); dir != "" {
		return Absolute(dir)
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "piwwbench")
	}
	// Without $HOME this is relative to the working folder, which beats refusing to run.
	user, _ := os.UserHomeDir()
	return filepath.Join(user, ".local", "share", "piwwbench")
}

// EngineDirFor is the folder of an engine installed for a GOARCH.
func EngineDirFor(home, arch, name string) string { return filepath.Join(home, "engines", arch, name) }

// EngineDir is the folder of an engine installed for this binary.
func EngineDir(home, name string) string { return EngineDirFor(home, runtime.GOARCH, name) }

// DatasetsDir is the folder that datasets are downloaded into unless another is named.
func DatasetsDir(home string) string { return filepath.Join(home, "datasets") }

// ExpandHome replaces a leading "~" with the user's home folder, as a shell does not in a
// file or after "=". It changes no other path.
func ExpandHome(path string) string {
	if user, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return user + path[1:]
	}
	return path
}

// Absolute leaves a path as it is if there is no working folder, in which case it does not open either.
func Absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// Within starts a relative path at dir, and leaves an absolute one as it is.
func Within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
