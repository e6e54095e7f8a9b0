package synth

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/piwwbench/piwwbench/internal/sphinx"
)

// A pronunciation has one byte for each phone: its place in sphinx.Phones.
type pronunciation string

// phoneKinds groups phones that are easily taken for each other.
var phoneKinds = []string{
	"AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW", "P T K", "B D G", "P B", "T D", "K G",
	"F TH S SH HH", "V DH Z ZH", "F V", "S Z", "CH JH SH", "M N NG", "L R W Y",
}

func parsePhones(text string) (pronunciation, error) {
	var p []byte
	for field := range strings.FieldsSeq(text) {
		phone, err := sphinx.Phone(field)
		if err != nil {
			return "", err
		}
		p = append(p, byte(slices.Index(sphinx.Phones, phone)))
	}
	return pronunciation(p), nil
}

func (p pronunciation) String() string {
	var names []string
	for _, phone := range []byte(p) {
		names = append(names, sphinx.Phones[phone])
	}
	return strings.Join(names, " ")
}

// A dictionary has each word's pronunciations, the usual one first.
type dictionary map[string][]pronunciation

func readDictionary(path string) (dictionary, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	d := dictionary{}
	for line := range strings.Lines(string(text)) {
		entry, phones, _ := strings.Cut(line, " ")
		p, err := parsePhones(phones)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		// A further pronunciation is listed as "word(2)".
		word, _, _ := strings.Cut(entry, "(")
		d[word] = append(d[word], p)
	}
	return d, nil
}

// say returns the ways to pronounce some words, the usual one first. It is empty if a word is unknown.
func (d dictionary) say(words []string) []pronunciation {
	const enough = 256
	ways := []pronunciation{""}
	for _, word := range words {
		var longer []pronunciation
		for _, start := range ways {
			for _, p := range d[word] {
				longer = append(longer, start+p)
			}
		}
		ways = longer[:min(len(longer), enough)]
	}
	return ways
}

// pieces writes a word as the fewest that the dictionary has, such as "snowboy" as "snow boy". It is nil if there is no way.
func (d dictionary) pieces(word string) []string {
	if d[word] != nil {
		return []string{word}
	}
	// best[i] makes up word[:i]. A single letter would be read as its name.
	best := make([][]string, len(word)+1)
	best[0] = []string{}
	for end := 2; end <= len(word); end++ {
		for start := range end - 1 {
			piece := word[start:end]
			if best[start] != nil && d[piece] != nil && (best[end] == nil || len(best[start])+1 < len(best[end])) {
				best[end] = append(slices.Clone(best[start]), piece)
			}
		}
	}
	return best[len(word)]
}
