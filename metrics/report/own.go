package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/piwwbench/piwwbench/metrics"
)

// This file keeps a user's files from being replaced or removed. A file in an output
// folder is ours only if the results or the summary that the folder holds account for it.

const summaryTableFile = "summary.csv"

// HeardPrefix starts the names of the clips that are from a microphone.
const HeardPrefix = ClipsFolder + "/heard-"

// isClip reports whether a name within a run's folder has the form of a clip's.
func isClip(name string) bool {
	return clipFile.MatchString(strings.Replace(name, HeardPrefix, ClipsFolder+"/", 1))
}

// ClipsOf lists the clips that results play.
func ClipsOf(r *metrics.Results) []string {
	var names []string
	for _, c := range r.Curves {
		if c.Detail == nil {
			continue
		}
		for _, e := range slices.Concat(c.Detail.Missed, c.Detail.FalseAlarms, c.Detail.Accepted) {
			if isClip(e.Audio) {
				names = append(names, e.Audio)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// filesFor lists what is written for results, apart from clips.
func filesFor(r *metrics.Results) []string {
	if r.Shard != nil {
		return []string{ResultsFile}
	}
	return slices.Concat([]string{ResultsFile, PageFile}, drawnFiles(r))
}

// CheckFolder says, before any work is done, whether [WriteFolder] would have to refuse
// dir for the results of these engines in these conditions.
func CheckFolder(dir string, engines, conditions []string) error {
	var curves []metrics.Curve
	charts := []chart{{kind: "cpu"}, {kind: "snr"}, {kind: "delay"}}
	for _, condition := range conditions {
		charts = append(charts, chart{kind: "roc", condition: condition}, chart{kind: "misses", condition: condition})
		for _, engine := range engines {
			curves = append(curves, metrics.Curve{Engine: engine, Condition: condition})
		}
	}
	return checkRunFiles(dir, slices.Concat([]string{ResultsFile, PageFile}, csvNames(curves), plotFiles(charts)))
}

func checkRunFiles(dir string, names []string) error {
	old, err := ReadFolder(dir)
	if err == nil {
		return CheckReplaceable(dir, names, filesFor(old))
	}
	// A run whose results were damaged or deleted is mended by running it again.
	if exists(dir, ManifestFile) && (exists(dir, ResultsFile) || exists(dir, PageFile)) {
		return CheckReplaceable(dir, names, names)
	}
	return CheckReplaceable(dir, names, nil)
}

// checkSummaryFolder refuses a folder in which [WriteSummary] would replace a file that no summary wrote.
func checkSummaryFolder(dir string, s *metrics.Summary) error {
	files := func(s *metrics.Summary) []string {
		return append([]string{SummaryFile, summaryTableFile, PageFile}, plotFiles(summaryCharts(s))...)
	}
	var ours []string
	if old := new(metrics.Summary); read(dir, SummaryFile, old, &old.Format) == nil {
		ours = files(old)
	}
	return CheckReplaceable(dir, files(s), ours)
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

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
