package dataset

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	// commandName is SPEAKER_nohash_TAKE. The folder is the word.
	commandName = regexp.MustCompile(`^(.+)_nohash_\d+$`)
	// unknownCommandName is WORD_SPEAKER_nohash_TAKE, in the test set's folder _unknown_. Its files end in .wav twice.
	unknownCommandName = regexp.MustCompile(`^([a-z]+)_(.+)_nohash_\d+(?:\.wav)?$`)
	commandWords       = strings.Fields(`backward bed bird cat dog down eight five follow forward four go happy house learn left marvin
		nine no off on one right seven sheila six stop three tree two up visual wow yes zero`)
)

func (f *finder) speechCommands(c Clip) bool {
	var speaker string
	word := f.folderName(c.Path)
	isNoise := word == "_background_noise_"
	if m := unknownCommandName.FindStringSubmatch(stem(c.Path)); m != nil && word == "_unknown_" {
		word = m[1]
		speaker = m[2]
	} else if m := commandName.FindStringSubmatch(stem(c.Path)); m != nil {
		speaker = m[1]
	} else if !isNoise {
		return false
	}
	f.layouts["Speech Commands"] = true
	switch {
	case isNoise && (f.opts.Role == Noise || inNamedFolder(c) && f.opts.Role != Positives):
		f.use(f.withScene(c, stem(c.Path)))
	case isNoise:
		f.leave("noise, not words", 1)
	case f.opts.Role == Positives && inNamedFolder(c) && !slices.Contains(commandWords, word):
		// The user's own takes, named as the corpus names its files.
		f.use(f.withSpeaker(c, speaker))
	default:
		f.useWord(f.withSpeaker(c, speaker), word)
	}
	return true
}

func inNamedFolder(c Clip) bool { return path.Dir(c.Path) == "." }

// useWord takes a clip from a corpus of single words, if the word suits the role.
func (f *finder) useWord(c Clip, word string) {
	if f.word.text != word {
		f.word.text = word
		f.word.sense = f.names.senseOf(word)
	}
	isKeyword := f.word.sense == keywordName || f.word.sense == positiveName && !mswcName.MatchString(path.Base(c.Path))
	named := inNamedFolder(c) && word == f.folderName(c.Path)
	switch role := f.opts.Role; {
	case role == Noise && !inNamedFolder(c):
		f.leave("words, not noise", 1)
	case role != Positives && isKeyword:
		f.leave(holdsKeyword, 1)
	case role != Positives:
		if f.suits(word) {
			f.use(c)
		}
	case isKeyword, named && (f.keyword.Empty() || f.names.mayRespell(word)):
		f.use(c)
	case named:
		f.fail(fmt.Errorf("%s holds the word %q, not %q: name the keyword's folder, or change --keyword", f.shown("."), word, f.opts.Keyword))
	case f.keyword.Empty():
		f.leave("no keyword was given to choose a word's folder", 1)
	default:
		f.leave("another word than the keyword", 1)
	}
}
