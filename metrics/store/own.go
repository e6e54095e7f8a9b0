package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// This file keeps a user's files from being replaced or removed.

// CheckReplaceable refuses to write the named files into dir if one is there that is not
// among ours, or if a link leads to one. piwwbench makes no links, so a link is never ours.
func CheckReplaceable(dir string, names, ours []string) error {
	for _, name := range names {
		if err := CheckSubfolder(dir, filepath.Dir(name)); err != nil {
			return err
		}
		info, err := lookAt(dir, name)
		if err != nil {
			return err
		}
		if info != nil && (!info.Mode().IsRegular() || !slices.Contains(ours, name)) {
			return fmt.Errorf("%s holds a %s that is not from an earlier run there, and it would be replaced: move it, or choose another folder", dir, name)
		}
	}
	return nil
}

// CheckSubfolder refuses a folder within dir that is, or lies behind, a link or a file.
func CheckSubfolder(dir, name string) error {
	for ; name != "."; name = filepath.Dir(name) {
		info, err := lookAt(dir, name)
		if err != nil {
			return err
		}
		if info != nil && !info.IsDir() {
			return fmt.Errorf("%s is a link or a file, where a folder for the output has to be: move it, or choose another folder", filepath.Join(dir, name))
		}
	}
	return nil
}

// lookAt returns nil for what is not there.
func lookAt(dir, name string) (fs.FileInfo, error) {
	info, err := os.Lstat(filepath.Join(dir, name))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	return info, err
}

// RemoveOurs removes files that piwwbench wrote into dir, but no link that has taken the place of one, and nothing behind a link.
func RemoveOurs(dir string, names ...string) {
	for _, name := range names {
		if CheckReplaceable(dir, []string{name}, []string{name}) == nil {
			_ = os.Remove(filepath.Join(dir, name)) // one that stays does no harm
		}
	}
}

// CheckRunFolder refuses a folder that holds no run, but has files of the names that a run's are known by.
func CheckRunFolder(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, ManifestFile)); err == nil {
		return nil
	}
	for _, name := range []string{ResultsFile, PageFile} {
		if Exists(dir, name) {
			return fmt.Errorf("%s holds a %s but no %s, so it is not a run that can go on: choose another folder", dir, name, ManifestFile)
		}
	}
	// An empty journal is from a run that stopped before its manifest.
	return CheckReplaceable(dir, []string{ManifestFile, JournalFile}, []string{JournalFile})
}
