package report

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// FilesOf lists the files that a benchmark, a profile or a check wrote into a folder, apart from
// a benchmark's firings and recordings. There are none unless the folder holds a run that this
// release reads. No link is listed or followed. The files that say what the others are come
// last, so that a deletion which is interrupted can be taken up again.
func FilesOf(dir string) []string {
	names := ownNames(dir)
	if len(names) == 0 {
		return nil
	}
	present := regularFiles(dir)
	var files []string
	for _, file := range present {
		if whole := finalName(file); whole != file && (isClip(whole) || slices.Contains(names, whole)) {
			files = append(files, file)
		}
	}
	for _, name := range names {
		if slices.Contains(present, name) {
			files = append(files, name)
		}
	}
	return files
}

// ownNames lists what a run of the folder's kind writes.
func ownNames(dir string) []string {
	isOurs := func(name string) bool {
		_, err := store.ReadJSON[struct{}](dir, name)
		return err == nil
	}
	switch {
	case isOurs(store.ManifestFile):
		// Clips are written before the results that name them.
		names := slices.DeleteFunc(regularFiles(dir), func(name string) bool { return !isClip(name) })
		if r, err := store.ReadResults(dir); err == nil {
			names = slices.Concat(ClipsOf(r), drawnFiles(r))
		}
		return append(names, store.ComparisonFile, store.PageFile, store.ResultsFile, store.ManifestFile)
	case isOurs(store.ProfileFile):
		return []string{store.PageFile, store.ProfileFile}
	case isOurs(store.CheckFile):
		return []string{store.PageFile, store.JUnitFile, store.CheckFile}
	}
	return nil
}

func drawnFiles(r *metrics.Results) []string {
	return slices.Concat(csvNames(r.Curves), plotFiles(chartsOf(r)))
}

// regularFiles lists those in a run's folder and in its two subfolders.
func regularFiles(dir string) (files []string) {
	for _, folder := range []string{".", store.ClipsFolder, store.PlotsFolder} {
		if info, err := os.Lstat(filepath.Join(dir, folder)); err != nil || !info.IsDir() {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(dir, folder)) // what cannot be listed is left out
		for _, e := range entries {
			if e.Type().IsRegular() {
				files = append(files, path.Join(folder, e.Name()))
			}
		}
	}
	return files
}

// finalName is what a file was to be called, if it is one that a power cut left
// half written: a dot, the name and a number. Any other file keeps its name.
func finalName(file string) string {
	folder, name := path.Split(file)
	stem := strings.TrimRight(name, "0123456789")
	if stem == name || !strings.HasPrefix(stem, ".") {
		return file
	}
	return folder + stem[1:]
}
