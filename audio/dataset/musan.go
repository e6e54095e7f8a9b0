package dataset

import (
	"path"
	"regexp"
	"slices"
)

// musanName is KIND-SOURCE-NUMBER.
var musanName = regexp.MustCompile(`^(music|noise|speech)-(?:fma|fma-wa|fma-western-art|hd|hd-classical|jamendo|rfm|free-sound|sound-bible|librivox|us-gov)-\d+$`)

// musan is the corpus of music, speech and noise.
type musan struct{ base }

func (l *musan) takeFile(c Clip) bool {
	m := musanName.FindStringSubmatch(stem(c.Path))
	if m == nil {
		return false
	}
	l.recognise("MUSAN")
	if l.opts.Role == Positives {
		l.leave(notKeywordCorpus, 1)
		return true
	}
	if m[1] == "speech" {
		// Speech that the user named is meant as babble.
		named := l.given != "" || slices.Contains([]string{"speech", "librivox", "us-gov"}, path.Base(l.d.Root))
		if l.opts.Role == Noise && !named {
			l.leave("speech, not noise", 1)
			return true
		}
		l.untranscribed["MUSAN speech"]++
	}
	l.use(l.withScene(c, m[1]))
	return true
}
