package dataset

import (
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

// speechCommands is Google's corpus of single words.
type speechCommands struct{ wordCorpus }

func (l *speechCommands) takeFile(c Clip) bool {
	var speaker string
	word := l.folderName(c.Path)
	isNoise := word == "_background_noise_"
	if m := unknownCommandName.FindStringSubmatch(stem(c.Path)); m != nil && word == "_unknown_" {
		word = m[1]
		speaker = m[2]
	} else if m := commandName.FindStringSubmatch(stem(c.Path)); m != nil {
		speaker = m[1]
	} else if !isNoise {
		return false
	}
	l.recognise("Speech Commands")
	switch {
	case isNoise && (l.opts.Role == Noise || inNamedFolder(c) && l.opts.Role != Positives):
		l.use(l.withScene(c, stem(c.Path)))
	case isNoise:
		l.leave("noise, not words", 1)
	case l.opts.Role == Positives && inNamedFolder(c) && !slices.Contains(commandWords, word):
		// The user's own takes, named as the corpus names its files.
		l.use(l.withSpeaker(c, speaker))
	default:
		l.useWord(l.withSpeaker(c, speaker), word)
	}
	return true
}

func inNamedFolder(c Clip) bool { return path.Dir(c.Path) == "." }
