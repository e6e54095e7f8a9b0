package dataset

import (
	"path"
	"regexp"
	"slices"
)

// musanName is KIND-SOURCE-NUMBER.
var musanName = regexp.MustCompile(`^(music|noise|speech)-(?:fma|fma-wa|fma-western-art|hd|hd-classical|jamendo|rfm|free-sound|sound-bible|librivox|us-gov)-\d+$`)

func (f *finder) musan(c Clip) bool {
	m := musanName.FindStringSubmatch(stem(c.Path))
	if m == nil {
		return false
	}
	f.layouts["MUSAN"] = true
	if f.opts.Role == Positives {
		f.leave(notKeywordCorpus, 1)
		return true
	}
	if m[1] == "speech" {
		// Speech that the user named is meant as babble.
		named := f.given != "" || slices.Contains([]string{"speech", "librivox", "us-gov"}, path.Base(f.d.Root))
		if f.opts.Role == Noise && !named {
			f.leave("speech, not noise", 1)
			return true
		}
		f.untranscribed["MUSAN speech"]++
	}
	f.use(f.withScene(c, m[1]))
	return true
}
