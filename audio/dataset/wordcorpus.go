package dataset

import (
	"fmt"
	"path"
)

// A wordCorpus is the base of a layout that has a folder for each word.
type wordCorpus struct {
	base
	// word is that of the last clip, whose sense is costly to work out.
	word  string
	sense sense
}

// useWord takes a clip from a corpus of single words, if the word suits the role.
func (l *wordCorpus) useWord(c Clip, word string) {
	if l.word != word {
		l.word = word
		l.sense = l.names.senseOf(word)
	}
	isKeyword := l.sense == keywordName || l.sense == positiveName && !mswcName.MatchString(path.Base(c.Path))
	named := inNamedFolder(c) && word == l.folderName(c.Path)
	switch role := l.opts.Role; {
	case role == Noise && !inNamedFolder(c):
		l.leave("words, not noise", 1)
	case role != Positives && isKeyword:
		l.leave(holdsKeyword, 1)
	case role != Positives:
		if l.suits(word) {
			l.use(c)
		}
	case isKeyword, named && (l.keyword.Empty() || l.names.mayRespell(word)):
		l.use(c)
	case named:
		l.fail(fmt.Errorf("%s holds the word %q, not %q: name the keyword's folder, or change --keyword", l.shown("."), word, l.opts.Keyword))
	case l.keyword.Empty():
		l.leave("no keyword was given to choose a word's folder", 1)
	default:
		l.leave("another word than the keyword", 1)
	}
}
