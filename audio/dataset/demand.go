package dataset

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// The scene must be known, because the chapters of a book are named like channels too.
	sceneName   = regexp.MustCompile(`^(DKITCHEN|DLIVING|DWASHING|NFIELD|NPARK|NRIVER|OHALLWAY|OMEETING|OOFFICE|PCAFETER|PRESTO|PSTATION|SCAFE|SPSQUARE|STRAFFIC|TBUS|TCAR|TMETRO)(?:[_-](?:16|48)K)?$`)
	channelName = regexp.MustCompile(`^(?i:ch)\d\d$`)
)

// demand keeps one file for each scene: the lowest channel, and of two rates
// the smaller file, which needs no resampling.
func (f *finder) demand(c Clip) bool {
	if !channelName.MatchString(stem(c.Path)) {
		return false
	}
	m := sceneName.FindStringSubmatch(strings.ToUpper(f.folderName(c.Path)))
	if m == nil { // a folder for each rate may lie between
		m = sceneName.FindStringSubmatch(strings.ToUpper(f.folderName(path.Dir(c.Path) + "/../" + path.Base(c.Path))))
	}
	if m == nil {
		return false
	}
	f.layouts["DEMAND"] = true
	if f.opts.Role == Positives {
		f.leave(notKeywordCorpus, 1)
		return true
	}
	if best, ok := f.scenes[m[1]]; ok {
		f.leave("another channel or rate of the same scene", 1)
		if cmp.Or(strings.Compare(stem(best.Path)[2:], stem(c.Path)[2:]), cmp.Compare(best.Size, c.Size)) <= 0 {
			return true
		}
	}
	f.scenes[m[1]] = c
	return true
}

func (f *finder) useScenes() {
	for _, scene := range slices.Sorted(maps.Keys(f.scenes)) {
		f.use(f.withScene(f.scenes[scene], scene))
	}
}
