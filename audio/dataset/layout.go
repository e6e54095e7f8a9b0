package dataset

import (
	"fmt"
	"io/fs"
	"path"

	"github.com/piwwbench/piwwbench/audio/capture"
)

// layouts are asked in this order, and the first that takes a folder or a file
// has it. To add one, write a type that embeds [base], and put it here.
func layouts(b base) []layout {
	return []layout{
		&captures{base: b, byFolder: map[string]*capture.Contents{}},
		&manifests{base: b}, // what the user wrote overrules what names suggest
		&measuredRoom{b},
		&commonVoice{base: b},
		&namedTable{b},
		&audacity{b, map[string]labelFile{}},
		&videos{base: b},
		&speechCommands{wordCorpus{base: b}},
		&mswc{wordCorpus{base: b}, map[string]bool{}},
		&musan{b},
		&demand{b, map[string]Clip{}},
		&sideTables{base: b, byFolder: map[string]*folderTables{}},
		&libriSpeech{base: b},
		b.plain, // takes whatever is left
	}
}

// A layout is a way to arrange audio on disk, such as a public corpus has. Each
// listing has its own value, which may remember things from one file to the next.
//
// A layout that recognises audio says so with [finder.recognise]. It then gives
// each clip to [finder.use], or counts it with [finder.leave].
type layout interface {
	// takeAll reports whether the layout has listed the whole of what the user
	// named, such as a table, so that there is nothing to walk.
	takeAll() bool
	// takeFolder sees a folder before its files, and returns the entries that are
	// still to be visited. If it has taken the folder, no later layout sees it.
	takeFolder(dir string, entries []fs.DirEntry) (rest []fs.DirEntry, taken bool)
	// takeFile reports whether the layout has decided on a file.
	takeFile(Clip) bool
	// finish uses the clips that were held back until every file had been seen.
	finish()
	// addLengths fills in the lengths that the layout knows, before a subset is chosen.
	addLengths([]candidate)
	// addSpeakers fills in the speakers that were too costly to look up for every file.
	addSpeakers(kept []Clip)
}

// base is a layout that takes nothing, so that others need only the methods that they use.
type base struct{ *finder }

func (base) takeAll() bool          { return false }
func (base) takeFile(Clip) bool     { return false }
func (base) finish()                {}
func (base) addLengths([]candidate) {}
func (base) addSpeakers([]Clip)     {}

func (base) takeFolder(_ string, entries []fs.DirEntry) ([]fs.DirEntry, bool) {
	return entries, false
}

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
