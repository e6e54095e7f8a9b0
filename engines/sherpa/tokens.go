package sherpa

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/piwwbench/piwwbench/engines"
)

const (
	// wordStart is how SentencePiece marks the first token of a word.
	wordStart = "▁"
	// longestPhrase is in bytes.
	longestPhrase = 200
)

// A vocabulary maps a model's tokens to their numbers. The library ends the
// process on a token that is not among them, so every spelling is checked here.
type vocabulary map[string]int

// parseTokens reads tokens.txt as the library does: a token and its number on each line.
func parseTokens(text string) (vocabulary, error) {
	v := vocabulary{}
	var number int
	for line := range strings.Lines(text) {
		number++
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		id, err := strconv.Atoi(fields[len(fields)-1])
		if err != nil || id < 0 || len(fields) > 2 || !utf8.ValidString(line) {
			return nil, fmt.Errorf("line %d is not a token and its number, such as \"▁THE 5\"", number)
		}
		// A number alone stands for the space, and number 0 for no token at all.
		if len(fields) == 2 && id > 0 {
			v[fields[0]] = id
		}
	}
	return v, nil
}

// check returns a spelling that the user gave, if the model has all its tokens.
func (v vocabulary) check(spelling string) (string, error) {
	tokens := strings.Fields(spelling)
	if len(tokens) == 0 {
		return "", fmt.Errorf("%w: spelling= has no token", engines.ErrOption)
	}
	for _, token := range tokens {
		if v[token] == 0 {
			return "", fmt.Errorf("%w: spelling=%s: %q is not one of the model's tokens", engines.ErrOption, spelling, token)
		}
	}
	return strings.Join(tokens, " "), nil
}

// spell splits a phrase into tokens, in whichever case the model writes.
func (v vocabulary) spell(phrase string) (string, error) {
	words := strings.Fields(strings.ReplaceAll(phrase, "’", "'"))
	if len(words) == 0 || len(phrase) > longestPhrase {
		return "", fmt.Errorf("%w: the phrase must have from 1 to %d bytes of text", engines.ErrOption, longestPhrase)
	}
	var tokens []string
	for _, word := range words {
		split := v.split(wordStart + strings.ToUpper(word))
		if split == nil {
			split = v.split(wordStart + strings.ToLower(word))
		}
		if split == nil {
			return "", fmt.Errorf(`%w: the model's tokens cannot spell %q; write it as it sounds, in plain letters, as in "sherpa:phrase=are two dee two", `+
				`or give the tokens, as in "sherpa:spelling=▁A LE X A"`, engines.ErrNoModel, word)
		}
		tokens = append(tokens, split...)
	}
	return strings.Join(tokens, " "), nil
}

// split returns the likeliest tokens that make up a word, or nil. SentencePiece numbers
// its tokens by frequency, so by Zipf's law the number stands in for the probability,
// which tokens.txt lacks.
func (v vocabulary) split(word string) []string {
	type way struct {
		tokens []string
		cost   float64
	}
	// best[i] spells word[i:].
	best := make([]way, len(word)+1)
	for i := len(word) - 1; i >= 0; i-- {
		best[i].cost = math.Inf(1)
		for j := i + 1; j <= len(word); j++ {
			token := word[i:j]
			if v[token] == 0 || token[0] == '<' {
				continue
			}
			if cost := 2 + math.Log(float64(v[token])) + best[j].cost; cost < best[i].cost {
				best[i] = way{append([]string{token}, best[j].tokens...), cost}
			}
		}
	}
	return best[0].tokens
}
