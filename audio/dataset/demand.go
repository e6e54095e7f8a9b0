package dataset

import (
	"cmp"
	"maps"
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
type demand struct {
	base
	scenes map[string]Clip
}

func (l *demand) takeFile(c Clip) bool {
	if !channelName.MatchString(stem(c.Path)) {
		return false
	}
	m := sceneName.FindStringSubmatch(strings.ToUpper(l.folderName(c.Path)))
	if m == nil { // a folder for each rate may lie between
		m = sceneName.FindStringSubmatch(strings.ToUpper(l.folderAbove(c.Path)))
	}
	if m == nil {
		return false
	}
	l.recognise("DEMAND")
	if l.opts.Role == Positives {
		l.leave(notKeywordCorpus, 1)
		return true
	}
	if best, ok := l.scenes[m[1]]; ok {
		l.leave("another channel or rate of the same scene", 1)
		if cmp.Or(strings.Compare(stem(best.Path)[2:], stem(c.Path)[2:]), cmp.Compare(best.Size, c.Size)) <= 0 {
			return true
		}
	}
	l.scenes[m[1]] = c
	return true
}

func (l *demand) finish() {
	for _, scene := range slices.Sorted(maps.Keys(l.scenes)) {
		l.use(l.withScene(l.scenes[scene], scene))
	}
}
