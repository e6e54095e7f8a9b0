package dataset

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/piwwbench/piwwbench/audio/dataset/internal/words"
)

// A sense is what the name of a folder, or a label, says about the audio under it.
type sense int

const (
	// unknownName may be a speaker or a word.
	unknownName sense = iota
	// keywordName is the keyword itself, as in "Alexa" or "alexa_test".
	keywordName
	// mentionsKeyword says more than that, as in "alexa far" or "false negatives".
	mentionsKeyword
	// positiveName is such as "positive_train" or "wake-word".
	positiveName
	// negativeName is such as "negatives", "not-wake-word" or "not alexa".
	negativeName
	// backgroundName, such as "noise", is a negative beside the keyword, and else may be a condition.
	backgroundName
	// otherWordName is a well-known wake word or command.
	otherWordName
	// conditionName is a speaker, room, distance, date or split.
	conditionName
)

func (s sense) isKeyword() bool { return s == keywordName || s == mentionsKeyword || s == positiveName }

const (
	wakeWord     = `(?:wake(?:up)?word|wake|hotword|keyword|kw|ww|wuw|trigger(?:word)?)`
	negativeWord = `(?:negatives?|adversarial|nearmiss(?:es)?|confusables?|false(?:alarms?|positives?|wakes?|accepts?|activations?|triggers?))`
)

// These are matched against a name's words in lower case, without fillers, numbers or spaces.
var (
	positivePattern   = regexp.MustCompile(`^(?:(?:true)?positives?|` + wakeWord + `)$`)
	negativePattern   = regexp.MustCompile(`^(?:(?:true|hard|adversarial)?` + negativeWord + `|(?:not?|non)(?:` + wakeWord + `s?|target))$`)
	backgroundPattern = regexp.MustCompile(`^(?:unknown|unk|silence|background|bg|backgroundnoises?|noises?|speech|others?|otherwords|filler|garbage|freetext|none|rirs?|mitrirs|ambient)$`)
	// Words that also name people, directions, numbers or switches are left out, since folders of positives have such names.
	otherWordPattern = regexp.MustCompile(`^(?:alexa|jarvis|computer|smartmirror|snowboy|viewglass|mycroft|porcupine|picovoice|bumblebee|` +
		`blueberry|americano|grapefruit|grasshopper|terminator|cortana|bixby|hello|yes|no|stop|go|` +
		`(?:ok|hi)(?:google|nabu|computer|jarvis|galaxy|xiaowen|miya|lexin|esp))$`)
	// notKeywordPattern is what stands beside the keyword in the name of audio without it.
	notKeywordPattern = regexp.MustCompile(`^(?:not?|non|without|(?:sounds?)?like|(?:similar|close)(?:to)?|soundalikes?|background|neg|(?:hard)?` + negativeWord + `|not` + wakeWord + `)$`)
)

var (
	fillers = strings.Fields(`train training test testing dev val valid validation eval set sample samples clip clips audio wav wavs
		data dataset recordings examples generated synthetic augmented real my`)
	greetings  = strings.Fields(`hey hi ok hello`)
	conditions = strings.Fields(`near far close distant field quiet loud soft whisper whispered shout shouted normal fast slow clean noisy
		reverb music tv kitchen bedroom bathroom living room livingroom office hall hallway garage car outdoor outside indoor street home
		speaker speakers person user session day take takes batch mic phone laptop headset male female man woman men women child children kid kids adult
		more extra new old misc left right front back good`)
)

// A vocabulary reads names in the light of one keyword.
type vocabulary struct {
	keyword *words.Set
	// joined is the keyword as [joined] gives it.
	joined string
}

func newVocabulary(keyword string) vocabulary {
	return vocabulary{keyword: words.NewSet(keyword), joined: joined(nameWords(keyword))}
}

// nameWords are the words of a name. Wake words are spelled with "OK" and with "okay".
func nameWords(name string) []string {
	list := strings.Fields(words.Normal(name))
	for i, word := range list {
		if word == "okay" {
			list[i] = "ok"
		}
	}
	return list
}

// joined makes "hey snips", "hey_snips" and "HeySnips" equal.
func joined(list []string) string { return strings.Join(list, "") }

// essence drops the fillers and the numbers.
func essence(list []string) (kept []string) {
	for _, word := range list {
		if word = strings.TrimRightFunc(word, unicode.IsDigit); word != "" && !slices.Contains(fillers, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

// cutKeyword returns the other words of a name that holds the keyword, which a number may follow.
func (v vocabulary) cutKeyword(list []string) (rest []string, found bool) {
	for from := range list {
		var text string
		for to := from; to < len(list) && len(text) < len(v.joined); to++ {
			text += list[to]
			if tail, ok := strings.CutPrefix(text, v.joined); ok && strings.TrimRightFunc(tail, unicode.IsDigit) == "" {
				return slices.Concat(list[:from], list[to+1:]), true
			}
		}
	}
	return nil, false
}

func (v vocabulary) senseOf(name string) sense {
	list := nameWords(name)
	if rest, found := v.cutKeyword(list); found {
		switch others := joined(essence(rest)); {
		case others == "", positivePattern.MatchString(others):
			return keywordName
		case notKeywordPattern.MatchString(others):
			return negativeName
		default:
			return mentionsKeyword
		}
	}
	core := essence(list)
	// With a number, "pos" is a position and "neg" a sign.
	switch text := joined(core); {
	case positivePattern.MatchString(text), text == "pos" && !hasDigit(name):
		return positiveName
	case negativePattern.MatchString(text), text == "neg" && !hasDigit(name), name == "_unknown_", name == "_silence_":
		return negativeName
	case len(core) > 1 && !hasDigit(name) && (core[0] == "positive" || core[0] == "positives"):
		return positiveName
	case len(core) > 1 && !hasDigit(name) && (core[0] == "negative" || core[0] == "negatives"):
		return negativeName
	case text == "falsenegatives":
		return mentionsKeyword
	case backgroundPattern.MatchString(text):
		return backgroundName
	case otherWordPattern.MatchString(text), len(core) > 1 && core[0] == "hey":
		return otherWordName
	case len(core) == 0, hasDigit(name), slices.ContainsFunc(core, func(w string) bool { return slices.Contains(conditions, w) }):
		return conditionName
	default:
		return unknownName
	}
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// mayRespell reports whether a text that lacks the keyword may be another way to write it:
// with a letter or two changed, without its greeting, or in another script.
func (v vocabulary) mayRespell(text string) bool {
	other := joined(nameWords(text))
	isLatin := func(text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Latin, r) })
	}
	if isLatin(other) != isLatin(v.joined) {
		return true
	}
	if slices.ContainsFunc(greetings, func(g string) bool { return g+other == v.joined }) {
		return true
	}
	most := len([]rune(v.joined)) / 4
	return len(other) <= 2*len(v.joined) && levenshtein.ComputeDistance(other, v.joined) <= most
}
