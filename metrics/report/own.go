package report

import (
	"regexp"
	"slices"

	"github.com/piwwbench/piwwbench/metrics"
	"github.com/piwwbench/piwwbench/metrics/store"
)

// A file in an output folder is ours only if the results or the summary that the folder holds account for it.

const summaryTableFile = "summary.csv"

// HeardPrefix starts the names of the clips that are from a microphone.
const HeardPrefix = store.ClipsFolder + "/heard-"

// isClip reports whether a name within a run's folder has the form of a clip's.
var isClip = regexp.MustCompile(`^(` + store.ClipsFolder + `/|` + HeardPrefix + `)[0-9a-f]{16}\.wav$`).MatchString

// ClipsOf lists the clips that results play.
func ClipsOf(r *metrics.Results) []string {
	var names []string
	for _, c := range r.Curves {
		for _, e := range slices.Concat(c.Detail.Events()...) {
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
		return []string{store.ResultsFile}
	}
	return slices.Concat([]string{store.ResultsFile, store.PageFile}, drawnFiles(r))
}

// CheckFolder says, before any work is done, whether [WriteFolder] would have to refuse
// dir for the results of these engines in these conditions.
func CheckFolder(dir string, engines, conditions []string) error {
	var curves []metrics.Curve
	charts := []chart{{kind: "advice"}, {kind: "conditions"}, {kind: "clarity"}, {kind: "cpu"}, {kind: "snr"}, {kind: "delay"}}
	for _, condition := range conditions {
		charts = append(charts, chart{kind: "roc", condition: condition}, chart{kind: "misses", condition: condition})
		for _, engine := range engines {
			curves = append(curves, metrics.Curve{Engine: engine, Condition: condition})
		}
	}
	return checkRunFiles(dir, slices.Concat([]string{store.ResultsFile, store.PageFile}, csvNames(curves), plotFiles(charts)))
}

func checkRunFiles(dir string, names []string) error {
	old, err := store.ReadResults(dir)
	if err == nil {
		return store.CheckReplaceable(dir, names, filesFor(old))
	}
	// A run whose results were damaged or deleted is mended by running it again.
	if store.Exists(dir, store.ManifestFile) && (store.Exists(dir, store.ResultsFile) || store.Exists(dir, store.PageFile)) {
		return store.CheckReplaceable(dir, names, names)
	}
	return store.CheckReplaceable(dir, names, nil)
}

// summaryFiles lists what is written for a summary.
func summaryFiles(s *metrics.Summary) []string {
	return append([]string{store.SummaryFile, summaryTableFile, store.PageFile}, plotFiles(summaryCharts(s))...)
}
