package synth

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/piwwbench/piwwbench/internal/sphinx"
)

const (
	// rarest is the base-10 logarithm of the probability under which a word is too obscure to be said at home.
	rarest = -6.6
	// rarityWeight makes a phrase that is ten times as rare count as this many phones further off.
	rarityWeight = 0.15
	// beam is how many phrases the search keeps for each start of the keyword, and choices how many words for each stretch of it.
	beam, choices = 150, 40
	// mostUses is how many near misses may share a word that the keyword lacks, so that they differ.
	mostUses = 2
	// mostPhones keeps the search to a few seconds.
	mostPhones = 40
)

// A target is the keyword, as near misses are measured against it.
type target struct {
	words []string
	// sounds are all the ways to say it, of which the search uses the first. It may be empty.
	sounds []pronunciation
	dict   dictionary
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '\''
	})
}

// newTarget takes the keyword's phones if the user gave them, and else looks it up, in pieces if need be.
func newTarget(keyword, phones string, d dictionary) (target, error) {
	t := target{words: wordsOf(keyword), dict: d}
	if phones != "" {
		p, err := parsePhones(phones)
		if err != nil {
			return t, fmt.Errorf("--phones: %w", err)
		}
		t.sounds = append([]pronunciation{p}, d.say(t.words)...)
		return t, nil
	}
	var pieces []string
	for _, word := range t.words {
		split := d.pieces(word)
		if split == nil {
			return t, nil
		}
		pieces = append(pieces, split...)
	}
	t.sounds = d.say(pieces)
	return t, nil
}

// isIn reports whether a phrase holds the keyword, in its letters or in any way of saying it. An engine is right to wake on those.
func (t target) isIn(phrase string) bool {
	words := wordsOf(phrase)
	if strings.Contains(strings.Join(words, ""), strings.Join(t.words, "")) {
		return true
	}
	return slices.ContainsFunc(t.dict.say(words), func(p pronunciation) bool {
		return slices.ContainsFunc(t.sounds, func(sound pronunciation) bool { return strings.Contains(string(p), string(sound)) })
	})
}

// A candidate is some words, and how far they are from a stretch of the keyword. Rarity adds to the cost.
type candidate struct {
	words []string
	cost  float64
}

// cheapest sorts candidates, and keeps the first n that differ.
func cheapest(list []candidate, n int) []candidate {
	slices.SortFunc(list, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.cost, b.cost), slices.Compare(a.words, b.words)) })
	seen := map[string]bool{}
	list = slices.DeleteFunc(list, func(c candidate) bool {
		text := strings.Join(c.words, " ")
		again := seen[text]
		seen[text] = true
		return again
	})
	return list[:min(len(list), n)]
}

// nearMisses returns up to n phrases that sound like the keyword. chance is that of [sphinx.Language].
func (t target) nearMisses(n int, chance func(before, word string) float64) (phrases []string) {
	near := t.wordsNear(chance)
	whole := len(t.sounds[0])
	// The kinds take turns, since any one would crowd out the others.
	kinds := [][]candidate{t.parts(), near[0][whole], t.phrasesNear(near, chance)}
	kinds = append(kinds, t.swaps(near)...)
	uses := map[string]int{}
	said := map[pronunciation]bool{}
	for rank := 0; len(phrases) < n && rank < 2*beam; rank++ {
		for _, kind := range kinds {
			if rank >= len(kind) || len(phrases) == n {
				continue
			}
			words := kind[rank].words
			text := strings.Join(words, " ")
			sounds := t.dict.say(words)
			worn := slices.ContainsFunc(words, func(w string) bool {
				return uses[w] >= mostUses && (!slices.Contains(t.words, w) || uses[w] >= n/4)
			})
			if worn || t.isIn(text) || len(sounds) > 0 && said[sounds[0]] {
				continue
			}
			for _, sound := range sounds {
				said[sound] = true
			}
			for _, word := range words {
				uses[word]++
			}
			phrases = append(phrases, text)
		}
	}
	return phrases
}

// parts are the keyword without its first word, and without its last.
func (t target) parts() []candidate {
	if len(t.words) < 2 {
		return nil
	}
	return []candidate{{words: t.words[1:]}, {words: t.words[:len(t.words)-1]}}
}

// swaps has a list for each word of a longer keyword: the keyword with something like that word in its place.
func (t target) swaps(near [][][]candidate) (lists [][]candidate) {
	sounds := t.dict.say(t.words)
	if len(t.words) < 2 || len(sounds) == 0 || sounds[0] != t.sounds[0] {
		return nil // where each word lies in the sound is unknown
	}
	var start int
	for i, word := range t.words {
		end := start + len(t.dict[word][0])
		var list []candidate
		for _, other := range near[start][end] {
			list = append(list, candidate{words: slices.Concat(t.words[:i], other.words, t.words[i+1:])})
		}
		lists = append(lists, list)
		start = end
	}
	return lists
}

// wordsNear returns, at [i][j], the common words that sound most like phones i to j of the keyword.
func (t target) wordsNear(chance func(before, word string) float64) [][][]candidate {
	sound := t.sounds[0]
	near := make([][][]candidate, len(sound))
	for i := range near {
		near[i] = make([][]candidate, len(sound)+1)
	}
	for _, word := range slices.Sorted(maps.Keys(t.dict)) {
		common := chance("", word)
		if common < rarest || !isPlainWord(word) {
			continue
		}
		for i := range near {
			for length, distance := range distances(t.dict[word][0], sound[i:]) {
				// A word that needs more changes than this has little left of the stretch.
				if length > 0 && distance <= 0.45*float64(length) {
					near[i][i+length] = append(near[i][i+length], candidate{[]string{word}, distance - rarityWeight*common})
				}
			}
		}
	}
	for i := range near {
		for j := range near[i] {
			near[i][j] = cheapest(near[i][j], beam)
		}
	}
	return near
}

// isPlainWord refuses what Piper would spell out, and the murmurs that can complete any word's sound.
func isPlainWord(word string) bool {
	if len(word) < 2 {
		return word == "a" || word == "i"
	}
	return !strings.ContainsAny(word, ".-") && word[0] != '\'' && !slices.Contains([]string{"uh", "suh", "um", "ah", "eh", "er"}, word)
}

// phrasesNear joins words from left to right, into phrases of at most one more word than the keyword.
func (t target) phrasesNear(near [][][]candidate, chance func(before, word string) float64) []candidate {
	whole := len(t.sounds[0])
	// upTo[j] sound like the first j phones.
	upTo := make([][]candidate, whole+1)
	for j := 1; j <= whole; j++ {
		if j < whole {
			upTo[j] = slices.Clone(near[0][j])
		}
		for i := 1; i < j; i++ {
			for _, next := range near[i][j][:min(len(near[i][j]), choices)] {
				word := next.words[0]
				for _, start := range upTo[i] {
					if len(start.words) > len(t.words) || len(start.words) == len(t.words) && j < whole {
						continue
					}
					fit := chance(start.words[len(start.words)-1], word) - chance("", word)
					upTo[j] = append(upTo[j], candidate{append(slices.Clone(start.words), word), start.cost + next.cost - rarityWeight*fit})
				}
			}
		}
		if j < whole {
			upTo[j] = cheapest(upTo[j], beam)
		}
	}
	return cheapest(upTo[whole], 2*beam)
}

// swapCost is that of hearing one phone for another. Adding or dropping one costs 1.
var swapCost = func() [][]float64 {
	costs := make([][]float64, len(sphinx.Phones))
	for a, first := range sphinx.Phones {
		for _, second := range sphinx.Phones {
			cost := 1.0
			for _, kind := range phoneKinds {
				if members := strings.Fields(kind); slices.Contains(members, first) && slices.Contains(members, second) {
					cost = 0.5
				}
			}
			costs[a] = append(costs[a], cost)
		}
		costs[a][a] = 0
	}
	return costs
}()

// distances returns the edit distance from a word to each prefix of a sound, by the prefix's length.
func distances(word, sound pronunciation) []float64 {
	row := make([]float64, len(sound)+1)
	for j := range row {
		row[j] = float64(j)
	}
	for i := range len(word) {
		diagonal := row[0]
		row[0]++
		for j := range len(sound) {
			cost := min(diagonal+swapCost[word[i]][sound[j]], row[j]+1, row[j+1]+1)
			diagonal = row[j+1]
			row[j+1] = cost
		}
	}
	return row
}
